"""Score `mbsp compress` against human compressions, and time it. See docs/figures/apps.md."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import click
from common import data_option, print_table, read_jsonl, split_option, timed
from texts import newsgroup_text

import mbsp
from mbsp.apps.compress import Compression, Compressor

CORPORA = ("clarke-written", "clarke-broadcast")
TIMED_WORDS = 200_000

Row = dict[str, Any]


def token_f1(kept: Sequence[str], row: Row) -> float:
    """Over bags of tokens, averaged over the human compressions."""
    humans = [compression["tokens"] for compression in row["compressions"]]
    return mean(200 * (Counter(kept) & Counter(human)).total() / (len(kept) + len(human)) for human in humans)


def human_length(row: Row) -> float:
    return mean(len(compression["tokens"]) for compression in row["compressions"])


def scores(rows: Sequence[Row], rates: Sequence[float], results: Sequence[Compression]) -> list[str]:
    outputs = [result.text.split() for result in results]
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
        f"{mean(not result.fits for result in results):.1%}",
    ]


def measure(data: Path, corpus: str, split: str, compressor: Compressor) -> Iterator[list[object]]:
    rows = read_jsonl(data, corpus, split)
    lines = [" ".join(row["tokens"]) for row in rows]
    rate = round(sum(map(human_length, rows)) / sum(len(row["tokens"]) for row in rows), 3)
    results = compressor.compress("\n".join(lines), rate=rate, tokenized=True)
    yield [corpus, len(rows), f"the corpus's, {rate:.1%}", *scores(rows, [rate] * len(rows), results)]
    rates = [min(human_length(row) / len(row["tokens"]), 1) for row in rows]
    results = [
        compressor.compress(line, rate=own, tokenized=True)[0] for line, own in zip(lines, rates, strict=True)
    ]
    yield [corpus, len(rows), "each sentence's", *scores(rows, rates, results)]


@click.command()
@data_option
@split_option
@click.option("--model", metavar="PATH", help="A model file, instead of the English model.")
def main(data: Path, split: str, model: str | None) -> None:
    compressor = Compressor(mbsp.load(model))
    print_table(
        ["Corpus", "Sentences", "Human rate", "Kept", "F1", "First words' F1", "Gain", "Limit not met"],
        (row for corpus in CORPORA for row in measure(data, corpus, split, compressor)),
    )
    news = [" ".join(row["tokens"]) for corpus in CORPORA for row in read_jsonl(data, corpus, "train")]
    texts = {
        "The corpora's training sentences": "\n\n".join(news),
        "20 Newsgroups": newsgroup_text(data, TIMED_WORDS),
        "One list with commas": "We sell " + "apples, pears, " * (TIMED_WORDS // 8) + "and plums.",
    }
    speeds = (
        (name, len(text.split()), timed(compressor.compress, text, repeats=2).cpu)
        for name, text in texts.items()
    )
    print_table(
        ["Text", "Words", "Words a CPU second"],
        ([name, f"{n:,}", f"{n / cpu:,.0f}"] for name, n, cpu in speeds),
    )


if __name__ == "__main__":
    main()
