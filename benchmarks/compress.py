"""Score `mbsp compress` against human compressions, beside keeping the first words. See docs/compress.md."""

import json
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import click
from common import data_option, print_table, read_jsonl, run_mbsp, split_option

from mbsp.apps.compress import Compressor

CORPORA = ("clarke-written", "clarke-broadcast")

Row = dict[str, Any]


def token_f1(kept: Sequence[str], row: Row) -> float:
    """Over bags of tokens, averaged over the human compressions."""
    humans = [compression["tokens"] for compression in row["compressions"]]
    return mean(200 * (Counter(kept) & Counter(human)).total() / (len(kept) + len(human)) for human in humans)


def human_length(row: Row) -> float:
    return mean(len(compression["tokens"]) for compression in row["compressions"])


def scores(rows: Sequence[Row], rates: Sequence[float], results: Sequence[Row]) -> list[str]:
    outputs = [result["text"].split() for result in results]
    ours = [token_f1(kept, row) for kept, row in zip(outputs, rows, strict=True)]
    first = [
        token_f1(row["tokens"][: max(int(rate * len(row["tokens"]) + 0.5), 1)], row)
        for rate, row in zip(rates, rows, strict=True)
    ]
    gains = [our - their for our, their in zip(ours, first, strict=True)]
    return [
        f"{sum(map(len, outputs)) / sum(len(row['tokens']) for row in rows):.1%}",
        f"{mean(ours):.1f}",
        f"{mean(first):.1f}",
        f"{mean(gains):+.1f} ± {1.96 * stdev(gains) / len(gains) ** 0.5:.1f}",
        f"{mean(not result['fits'] for result in results):.1%}",
    ]


def measure(data: Path, corpus: str, split: str) -> Iterator[list[object]]:
    rows, compressor = read_jsonl(data, corpus, split), Compressor()
    lines = [" ".join(row["tokens"]) for row in rows]
    rate = round(sum(map(human_length, rows)) / sum(len(row["tokens"]) for row in rows), 3)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sentences.txt")
        path.write_text("\n".join(lines), encoding="utf-8")
        printed = run_mbsp("compress", path, "--tokenized", "--rate", rate, "--json")
    results = list(map(json.loads, printed.splitlines()))
    yield [corpus, len(rows), f"the corpus's, {rate:.1%}", *scores(rows, [rate] * len(rows), results)]
    rates = [min(human_length(row) / len(row["tokens"]), 1) for row in rows]
    results = [
        vars(compressor.compress(line, rate=own, tokenized=True)[0])
        for line, own in zip(lines, rates, strict=True)
    ]
    yield [corpus, len(rows), "each sentence's", *scores(rows, rates, results)]


@click.command()
@data_option
@split_option
def main(data: Path, split: str) -> None:
    print_table(
        ["Corpus", "Sentences", "Human rate", "Kept", "F1", "First words' F1", "Gain", "Limit not met"],
        (row for corpus in CORPORA for row in measure(data, corpus, split)),
    )
    text = "\n".join(" ".join(row["tokens"]) for corpus in CORPORA for row in read_jsonl(data, corpus, split))
    compressor, start = Compressor(), time.process_time()
    compressor.compress(text, tokenized=True)
    print(f"{len(text.split()) / (time.process_time() - start):,.0f} tokens a CPU second")


if __name__ == "__main__":
    main()
