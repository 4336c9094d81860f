"""Taggers, entity taggers and chunkers at default settings, beside MBT, CRFsuite and NLTK's perceptron."""

import string
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import training_peers as peers
from common import MBSP, Timing, corpus_file, data_option, nltk_corpus, print_table, timed, timed_command
from training_peers import Labels, Tagger

import mbsp
from mbsp.data.corpus import Corpus, Example
from mbsp.data.spans import read_spans
from mbsp.data.strings import Column
from mbsp.tokenizer import from_words
from mbsp.training.evaluation.scores import agreement, item_scores, span_items

Sentences = Sequence[Example]
Row = list[object]

TAGGED = {
    "Dutch (LassySmall)": ("ud-dutch-lassysmall", "{}.conllu.gz", None),
    "Czech (CLTT), positional tags": ("ud-czech-cltt", "{}.conllu.gz", "xpos"),
    "Czech (CLTT), universal tags": ("ud-czech-cltt", "{}.conllu.gz", "upos"),
    "GENIA": ("genia-pos", "{}.conll.gz", None),
}
COPIES = 10


def read(corpus: Any, **reading: Any) -> list[Example]:
    return list(mbsp.read_corpus(corpus, **reading))


def score(layer: str, test: Sentences, labels: Labels) -> str:
    gold, found = Corpus.of(test), Column.of(label for sentence in labels for label in sentence)
    if layer == "tag":
        return f"{100 * agreement(gold.labels[layer], found).mean():.2f}"
    every = np.ones(len(found), dtype=np.bool_)
    spans = (
        span_items(read_spans(tags, gold.sentence_bounds), every) for tags in (gold.labels[layer], found)
    )
    return f"{item_scores(layer, *spans)[f'{layer}_f1']:.2f}"


def labeller(model: mbsp.Pipeline, layer: str) -> Tagger:
    """Lists in and lists out, as with the peers. A chunker is given the corpus's tags."""

    def label(examples: Sentences) -> Labels:
        batch = from_words([example.words for example in examples])
        if layer == "chunk":
            batch.tokens.labels["tag"] = Column.of(tag for each in examples for tag in each.labels["tag"])
            model["chunker"](batch)
        else:
            model.run(batch)
        labels, bounds = batch.tokens.labels[layer].tolist(), batch.sentence_bounds.tolist()
        return [labels[start:end] for start, end in zip(bounds, bounds[1:], strict=False)]

    return label


def words_per_second(tagger: Tagger, text: Sentences) -> float:
    return sum(len(example.words) for example in text) / timed(tagger, text, repeats=3).cpu


@dataclass
class Benchmark:
    data: Path
    folder: Path
    with_peers: bool

    def learners(self, layer: str, train: Sentences) -> dict[str, Callable[[], Tagger]]:
        stages = "tagger" if layer == "tag" else "tagger,entities"
        method = peers.PASSIVE_AGGRESSIVE if layer == "tag" else peers.LBFGS
        learners: dict[str, Callable[[], Tagger]] = {
            "mbsp": lambda: labeller(mbsp.train(train, stages=stages), layer)
        }
        if self.with_peers:
            learners |= {
                "MBT, default": partial(peers.mbt, train, layer, peers.MBT_DEFAULT, self.folder),
                "MBT, rich": partial(peers.mbt, train, layer, peers.MBT_RICH, self.folder),
                "CRFsuite": partial(peers.crfsuite, train, layer, peers.word_features, method, self.folder),
            }
        return learners

    def compare(self, layer: str, corpora: Iterator[tuple[str, Sentences, Sentences]]) -> None:
        def row(name: str, train: Sentences, test: Sentences) -> Row:
            cells: Row = [name, f"{sum(len(example.words) for example in train):,}"]
            for learn in self.learners(layer, train).values():
                trained = timed(learn)
                cells.append(f"{score(layer, test, trained.result(test))} ({trained.cpu:.1f} s)")
            return cells

        print_table(["Corpus", "Words", *self.learners(layer, [])], (row(*corpus) for corpus in corpora))

    def conll2000(self, split: str) -> Path:
        return corpus_file(self.data, "conll2000", f"{split}.txt.gz")

    def train_command(self, corpus: Path) -> Timing[str]:
        return timed_command(*MBSP, "train", corpus, "-o", self.folder / "model")

    def growth(self) -> None:
        """Each copy has its letters shifted along the alphabet, so that the vocabulary grows as well."""
        sentences, path, rows = read(self.conll2000("train")), self.folder / "copies", []
        for copies in (1, COPIES):
            with path.open("w", encoding="utf-8") as file:
                for shift in range(copies):
                    letters = string.ascii_lowercase[shift:] + string.ascii_lowercase[:shift]
                    table = str.maketrans(string.ascii_letters, letters + letters.upper())
                    for example in sentences:
                        words = (word.translate(table) for word in example.words)
                        lines = zip(words, example.labels["tag"], example.labels["chunk"], strict=True)
                        print("\n".join(map(" ".join, lines)), end="\n\n", file=file)
            training = self.train_command(path)
            size = copies * sum(len(example.words) for example in sentences)
            rows.append([f"{size:,}", f"{training.cpu:.1f}", f"{training.megabytes:,.0f}"])
        print_table(["Words", "Seconds", "Peak MB"], rows)

    def taggers(self) -> None:
        def corpora() -> Iterator[tuple[str, Sentences, Sentences]]:
            for name, (corpus, file, column) in TAGGED.items():
                train, test = (
                    read(corpus_file(self.data, corpus, file.format(s)), tag_column=column)
                    for s in ("train", "test")
                )
                yield name, train, test
            yield "Treebank sample", *treebank_split()

        self.compare("tag", corpora())

    def entities(self) -> None:
        conll2002 = nltk_corpus("conll2002")
        languages = {"Spanish": "esp", "Dutch": "ned"}
        corpora = (
            (name, read(conll2002.iob_sents(f"{code}.train")), read(conll2002.iob_sents(f"{code}.testb")))
            for name, code in languages.items()
        )
        self.compare("entity", corpora)

    def chunks(self) -> None:
        train, test = read(self.conll2000("train")), read(self.conll2000("test"))
        command = self.train_command(self.conll2000("train"))
        chunker = labeller(mbsp.load(self.folder / "model"), "chunk")
        trained = {"mbsp, with its tagger": Timing(chunker, command.cpu, command.wall)}
        if self.with_peers:
            learn = partial(peers.crfsuite, train, "chunk", peers.chunk_features, peers.LBFGS, self.folder)
            trained["CRFsuite"] = timed(learn)
        print_speeds("Chunker", "F1", "chunk", trained, test, test)

    def tagging(self) -> None:
        train, test = treebank_split()
        trained = {"mbsp": timed(self.learners("tag", train)["mbsp"])}
        if self.with_peers:
            trained["NLTK's perceptron"] = timed(partial(peers.perceptron, train))
        print_speeds("Tagger", "Accuracy", "tag", trained, test, read(self.conll2000("test")))


def treebank_split() -> tuple[Sentences, Sentences]:
    treebank = nltk_corpus("treebank")
    files = treebank.fileids()
    held_out = files[4::5]
    train = [name for name in files if name not in held_out]
    return read(treebank.tagged_sents(train)), read(treebank.tagged_sents(held_out))


def print_speeds(
    title: str,
    measure: str,
    layer: str,
    trained: dict[str, Timing[Tagger]],
    test: Sentences,
    text: Sentences,
) -> None:
    rows = (
        [
            name,
            score(layer, test, training.result(test)),
            f"{training.cpu:.1f}",
            f"{round(words_per_second(training.result, text), -3):,.0f}",
        ]
        for name, training in trained.items()
    )
    print_table([title, measure, "Seconds to train", "Words a second"], rows)


PARTS = ("growth", "taggers", "entities", "chunks", "tagging")


@click.command(help=__doc__)
@data_option
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, help="[default: all]")
@click.option("--peers/--no-peers", "with_peers", default=True, help="The peers take most of the time.")
def main(data: Path, parts: tuple[str, ...], with_peers: bool) -> None:
    with TemporaryDirectory() as folder:
        benchmark = Benchmark(data, Path(folder), with_peers)
        for part in (part for part in PARTS if part in (parts or PARTS)):
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
