"""Score `mbsp compress` against human compressions, beside keeping the first words. See docs/compress.md."""

import json
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import click
from common import data_option, read_jsonl, run_mbsp, split_option

from mbsp.apps.compress import Compressor

Row = dict[str, Any]


def token_f1(kept: Sequence[str], row: Row) -> float:
    """Over bags of tokens, averaged over the human compressions."""
    humans = [compression["tokens"] for compression in row["compressions"]]
    return mean(200 * (Counter(kept) & Counter(human)).total() / (len(kept) + len(human)) for human in humans)


def human_length(row: Row) -> float:
    return mean(len(compression["tokens"]) for compression in row["compressions"])


def report(title: str, rows: Sequence[Row], rates: Sequence[float], results: Sequence[Row]) -> None:
    outputs = [result["text"].split() for result in results]
    ours = [token_f1(kept, row) for kept, row in zip(outputs, rows, strict=True)]
    share = sum(map(len, outputs)) / sum(len(row["tokens"]) for row in rows)
    unmet = mean(not result["fits"] for result in results)
    print(f"  {title}: F1 {mean(ours):.1f}, keeping {share:.1%}; limit not met for {unmet:.1%}")
    baselines = {
        "at that rate": [
            max(int(rate * len(row["tokens"]) + 0.5), 1) for rate, row in zip(rates, rows, strict=True)
        ],
        "as many as mbsp kept": list(map(len, outputs)),
    }
    for name, lengths in baselines.items():
        first = [token_f1(row["tokens"][:length], row) for row, length in zip(rows, lengths, strict=True)]
        gains = [our - their for our, their in zip(ours, first, strict=True)]
        margin = 1.96 * stdev(gains) / len(gains) ** 0.5
        print(f"    first words, {name}: F1 {mean(first):.1f}; gain {mean(gains):+.1f} ± {margin:.1f}")


@click.command()
@data_option
@split_option
def main(data: Path, split: str) -> None:
    compressor = Compressor()
    for corpus in ("clarke-written", "clarke-broadcast"):
        rows = read_jsonl(data, corpus, split)
        lines = [" ".join(row["tokens"]) for row in rows]
        rate = round(sum(map(human_length, rows)) / sum(len(row["tokens"]) for row in rows), 3)
        print(f"{corpus}: {len(rows)} sentences")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "sentences.txt")
            path.write_text("\n".join(lines), encoding="utf-8")
            printed = run_mbsp("compress", path, "--tokenized", "--rate", rate, "--json")
        report(
            f"the corpus's rate, {rate}",
            rows,
            [rate] * len(rows),
            list(map(json.loads, printed.splitlines())),
        )
        rates = [min(human_length(row) / len(row["tokens"]), 1) for row in rows]
        results = [
            vars(compressor.compress(line, rate=own, tokenized=True)[0])
            for line, own in zip(lines, rates, strict=True)
        ]
        report("each sentence's own rate", rows, rates, results)


if __name__ == "__main__":
    main()
