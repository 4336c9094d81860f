"""Measure adapting and teaching. See docs/correcting.md."""

import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import click
from common import data_option, print_table, run_mbsp

import mbsp
from mbsp.data.corpus import Example
from mbsp.io.lessons import write_lessons

MEASURES = ("tag_accuracy", "lemma_accuracy", "chunk_f1", "relation_f1")


def scores(sentences: list[Example], model: mbsp.Pipeline) -> list[float]:
    found = mbsp.evaluate(sentences, model)
    return [found[measure] for measure in MEASURES if measure in found]


def is_right(sentence: Example, model: mbsp.Pipeline) -> bool:
    """No label differs and no link is missed or added."""
    found = mbsp.evaluate([sentence], model)
    return all(found[key] == 100 for key in MEASURES[:2]) and not any(
        found.get(f"{layer}_confusions") for layer in ("chunk", "relation")
    )


def adapting(data: Path, split: str, general: list[Example], base: mbsp.Pipeline) -> Iterator[list[object]]:
    train, test = (
        list(mbsp.read_corpus(data / "genia-pos" / f"{name}.conll.gz")) for name in ("train", split)
    )
    yield [0, *scores(test, base), scores(general, base)[0], ""]
    for size in (20, 200, 2000):
        started = time.process_time()
        model = mbsp.adapt(base, corpus=train[:size])
        seconds = time.process_time() - started
        yield [f"{size:,}", *scores(test, model), scores(general, model)[0], f"{seconds:.1f}"]


def teaching(data: Path, general: list[Example], base: mbsp.Pipeline) -> Iterator[list[object]]:
    yield ["nothing", "", *scores(general, base), ""]
    for split in ("dev", "train"):
        sentences = islice(mbsp.read_corpus(data / "ud-english-ewt" / f"{split}.conllu.gz"), 0, None, 5)
        wrong = list(islice((replace(s, source="") for s in sentences if not is_right(s, base)), 100))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "lessons.jsonl"
            write_lessons(path, wrong)
            model = mbsp.load(lessons=path)
            started = time.perf_counter()
            run_mbsp("teach", "--lessons", path, "The/DT old/JJ man/VBP the/DT boats/NNS ./.")
            seconds = time.perf_counter() - started
        right = f"{sum(is_right(sentence, model) for sentence in wrong)} of {len(wrong)}"
        yield [f"EWT {split}", right, *scores(general, model), f"{seconds:.2f}"]


@click.command()
@data_option
@click.option("--split", type=click.Choice(["dev", "test"]), default="test", help="GENIA's.")
def main(data: Path, split: str) -> None:
    base, general = (
        mbsp.load(lessons=False),
        list(mbsp.read_corpus(data / "ud-english-gum" / "dev.conllu.gz")),
    )
    print_table(
        ["GENIA sentences", f"GENIA {split} tags", "GUM dev tags", "Seconds"],
        adapting(data, split, general, base),
    )
    header = ["Lessons from", "Right", "GUM dev tags", "Lemmas", "Chunks", "Relations", "One more lesson, s"]
    print_table(header, teaching(data, general, base))


if __name__ == "__main__":
    main()
