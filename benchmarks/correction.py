"""Measure adapting and teaching. See docs/figures/correcting.md."""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import click
from common import corpus_file, data_option, print_table, timed, timed_command

import mbsp
from mbsp.data.corpus import Example
from mbsp.io.lessons import LABEL_LAYERS, LINK_LAYERS, MOST_LESSONS, write_lessons

MEASURES = ("tag_accuracy", "lemma_accuracy", "chunk_f1", "relation_f1")


def sentences_of(data: Path, corpus: str, name: str) -> list[Example]:
    return list(mbsp.read_corpus(corpus_file(data, corpus, name)))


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
    train, test = (sentences_of(data, "genia-pos", f"{name}.conll.gz") for name in ("train", split))
    yield [0, *scores(test, base), scores(general, base)[0], ""]
    for size in (20, 200, 2000):
        run = timed(partial(mbsp.adapt, base, corpus=train[:size]))
        yield [f"{size:,}", *scores(test, run.result), scores(general, run.result)[0], f"{run.cpu:.1f}"]


def new_types(data: Path, split: str, general: list[Example], base: mbsp.Pipeline) -> list[object]:
    train, test = (sentences_of(data, "ncbi-disease", f"{name}.conll.gz") for name in ("train", split))
    model, words = mbsp.adapt(base, corpus=train), [sentence.words for sentence in general]
    old, new = (
        {(e.start, e.end, e.type) for e in each.parse_words(words).entities} for each in (base, model)
    )
    diseases = sum(kind.lower() == "disease" for *_, kind in new)
    return [mbsp.evaluate(test, model)["entity_f1"], diseases, f"{len(old - new)} of {len(old):,}"]


def teaching(treebank: list[Example], general: list[Example], base: mbsp.Pipeline) -> Iterator[list[object]]:
    yield [0, "", *scores(general, base)]
    wrong = list(islice((sentence for sentence in treebank[::5] if not is_right(sentence, base)), 100))
    model = base.taught(wrong)
    yield [len(wrong), sum(is_right(sentence, model) for sentence in wrong), *scores(general, model)]


def loading(treebank: list[Example], folder: Path) -> Iterator[list[object]]:
    text, path = folder / "text.txt", folder / "lessons.jsonl"
    text.write_text("One line.\nA second.\nA third line.\nThe last.\n")
    for title, count, layers in (
        ("None", 0, ()),
        (f"{MOST_LESSONS:,} with tags", MOST_LESSONS, ("tag",)),
        (f"{MOST_LESSONS:,} with all layers", MOST_LESSONS, (*LABEL_LAYERS, *LINK_LAYERS)),
    ):
        write_lessons(path, (with_layers(sentence, layers) for sentence in treebank[:count]))
        command = [
            sys.executable,
            "-m",
            "mbsp",
            "parse",
            str(text),
            *(["--lessons", str(path)] if count else []),
        ]
        run = min((timed_command(*command) for _ in range(3)), key=lambda run: run.cpu)
        yield [title, f"{run.cpu:.2f}", round(run.megabytes)]


def with_layers(sentence: Example, layers: tuple[str, ...]) -> Example:
    labels = {layer: values for layer, values in sentence.labels.items() if layer in layers}
    links = {layer: found for layer, found in sentence.links.items() if layer in layers}
    return replace(sentence, labels=labels, links=links)


@click.command()
@data_option
@click.option("--split", type=click.Choice(["dev", "test"]), default="test", help="Of GENIA and NCBI.")
def main(data: Path, split: str) -> None:
    base, general = mbsp.load(), sentences_of(data, "ud-english-gum", "dev.conllu.gz")
    treebank = sentences_of(data, "ud-english-ewt", "train.conllu.gz")
    header = ["GENIA sentences", f"GENIA {split} tags", "GUM dev tags", "Seconds"]
    print_table(header, adapting(data, split, general, base))
    header = [f"NCBI {split} F1", "Diseases marked in GUM", "Other entities changed in GUM"]
    print_table(header, [new_types(data, split, general, base)])
    header = ["Lessons", "Then right", "GUM dev tags", "Lemmas", "Chunks", "Relations"]
    print_table(header, teaching(treebank, general, base))
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Lessons", "CPU seconds", "Peak MB"], loading(treebank, Path(folder)))


if __name__ == "__main__":
    main()
