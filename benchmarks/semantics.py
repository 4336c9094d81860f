"""Adverbial functions, senses, roles and PP attachment on NLTK's corpora, beside most-frequent baselines."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any, Self, TypeVar

import click
import numpy as np
from common import corpus_file, data_option, nltk_corpus, print_table
from mbsp.models.recipe import semantic
from mbsp.models.recipe.propbank import read_rolesets
from semantics_data import role_examples, semcor_files, sense_examples

import mbsp
from mbsp.classify.estimator import MemoryBasedClassifier
from mbsp.corpus.trees import example_of
from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus, Example
from mbsp.data.strings import Column
from mbsp.learn.labeling.features import Feature, Frame
from mbsp.learn.labeling.settings import LabelerSettings, Pass
from mbsp.learn.labeling.training import train_labeler
from mbsp.stages.units import Units
from mbsp.training.evaluation.scores import Item, item_scores

QUADRUPLE = {"verb": 1, "object": 3, "preposition": 4, "noun": 6}  # places in "They ate the X with the Y"
ATTACHMENT_DESCENTS = (
    "preposition verb_lemma object_lemma noun_lemma",
    "preposition object_lemma noun_lemma",
    "preposition noun_lemma verb_lemma",
    "verb_lemma object_lemma",
    "object_lemma",
    "preposition verb_lemma noun_class",
    "preposition verb_lemma object_class",
    "preposition object_class noun_class",
    "preposition noun_class object_lemma",
    "preposition object.shape noun.shape",
    "preposition object_lemma.suffix3",
    "preposition noun_lemma.suffix3",
    "preposition verb",
)
File = TypeVar("File")


def before(model: mbsp.Pipeline, name: str) -> list[Any]:
    return list(takewhile(lambda stage: stage.name != name, model.stages))


def every_fifth(files: Sequence[File]) -> tuple[list[File], list[File]]:
    """The files that the baselines learn from, and those for testing."""
    return [file for number, file in enumerate(files) if number % 5 != 4], list(files[4::5])


@dataclass
class Instances:
    """What a stage is asked about in a corpus, and the right answers."""

    corpus: Corpus
    batch: Batch
    frame: Frame
    answers: np.ndarray
    known: np.ndarray

    @classmethod
    def of(cls, stage: Any, ready: Sequence[Any], examples: Iterable[Example]) -> Self:
        corpus = Corpus.of(examples)
        frame = stage.instances(batch := semantic.parsed(corpus, ready))
        answers, known = stage.answers(batch, frame, corpus)
        return cls(corpus, batch, frame, np.array(answers.tolist()), known)

    def guesses(self, stage: Any) -> np.ndarray:
        return np.array(stage.guess(self.batch, self.frame).column().tolist())

    def values(self, name: str) -> list[str]:
        feature = Feature.parse(name)
        column = self.frame.column(feature)
        codes = column.codes if name in self.frame.own else column.codes[self.frame.anchors[feature.anchor]]
        return np.array(feature.names(column).items, dtype=object)[codes].tolist()

    def keys(self, features: str) -> list[tuple[str, ...]]:
        return list(zip(*map(self.values, features.split()), strict=True))

    def link_scores(self, layer: str, labels: np.ndarray, counted: np.ndarray) -> dict[str, Any]:
        """A link joins the very verb to the unit that holds the dependent. All the corpus's links count."""
        units, links, anchors = Units.of(self.batch), self.corpus.links[layer], self.frame.anchors

        def items(verbs: np.ndarray, dependents: np.ndarray, types: list[str]) -> set[Item]:
            rows = zip(verbs.tolist(), dependents.tolist(), types, strict=True)
            return {((verb, dependent), kind) for verb, dependent, kind in rows if kind}

        gold = links.ints["head"], units.of_token[links.ints["dependent"]], links.labels["type"].tolist()
        found = units.heads[anchors["head"]][counted], anchors[""][counted], labels[counted].tolist()
        return item_scores("link", items(*gold), items(*found))


def most_frequent(train: Instances, test: Instances, features: str) -> np.ndarray:
    """The commonest answer for these features' values, dropping the last feature while they are new."""
    counts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for key, answer, known in zip(train.keys(features), train.answers.tolist(), train.known, strict=True):
        for size in range(len(key) + 1 if known else 0):
            counts[key[:size]][answer] += 1
    best = {key: answers.most_common(1)[0][0] for key, answers in counts.items()}
    starts = ([key[:size] for size in range(len(key), -1, -1)] for key in test.keys(features))
    return np.array([next(best[start] for start in keys if start in best) for keys in starts])


def print_links(title: str, types: str, systems: dict[str, dict[str, Any]]) -> None:
    def cells(scores: dict[str, Any]) -> Iterator[float]:
        yield from (scores[f"link_{measure}"] for measure in ("precision", "recall", "f1"))
        yield from (scores["link_types"][kind]["f1"] for kind in types.split())

    count = sum(kind["gold"] for kind in systems["mbsp"]["link_types"].values())
    rows = ([name, *(f"{cell:.1f}" for cell in cells(scores))] for name, scores in systems.items())
    print_table([f"{title}, {count:,} links", "Precision", "Recall", "F1", *types.split()], rows)


def letters(words: Iterable[str]) -> str:
    return "".join(filter(str.isalpha, "".join(words)))


def functions(model: mbsp.Pipeline, quoted: set[str]) -> None:
    treebank, stage, ready = nltk_corpus("treebank"), model["functions"], before(model, "functions")
    parts = (map(example_of, treebank.parsed_sents(files)) for files in every_fifth(treebank.fileids()))
    train, test = (
        Instances.of(stage, ready, (e for e in part if letters(e.words) not in quoted)) for part in parts
    )
    systems = {
        "commonest for the first word": most_frequent(train, test, "bond first.lower"),
        "mbsp": test.guesses(stage),
    }
    scores = {name: test.link_scores("function", labels, test.known) for name, labels in systems.items()}
    print_links("Treebank", "TMP LOC DIR MNR PRP EXT CLR LGS", scores)


def senses(model: mbsp.Pipeline) -> None:
    """Only the nouns to which SemCor gives a sense are scored."""
    stage, files = model["senses"], every_fifth(semcor_files())[1]
    test = Instances.of(stage, before(model, "senses"), sense_examples(files))
    known = test.answers != ""
    systems = {
        "WordNet's commonest sense": np.array([listed.partition("|")[0] for listed in test.values("senses")]),
        "mbsp": test.guesses(stage),
    }
    rows = (
        [name, f"{100 * np.mean((labels == test.answers)[known]):.1f}"] for name, labels in systems.items()
    )
    print_table([f"SemCor, {known.sum():,} noun chunks", "Accuracy"], rows)


def roles(model: mbsp.Pipeline, quoted: set[str]) -> None:
    stage, ready = model["roles"], before(model, "roles")
    parts = map(role_examples, every_fifth(nltk_corpus("treebank").fileids()))
    train, test = (
        Instances.of(stage, ready, (e for e in part if letters(e.words) not in quoted)) for part in parts
    )
    systems = {
        "commonest for the relation": most_frequent(train, test, "relation"),
        "mbsp": test.guesses(stage),
    }
    scores = {name: test.link_scores("role", labels, test.known) for name, labels in systems.items()}
    print_links("PropBank", "ARG0 ARG1 ARG2 TMP LOC MNR", scores)


def quadruples(ready: list[Any], split: str) -> tuple[Frame, Column]:
    """The four words, with the lemmas and word classes that the English model gives them."""
    cases = nltk_corpus("ppattach").attachments(split)
    corpus = Corpus.of(Example(["They", c.verb, "the", c.noun1, c.prep, "the", c.noun2]) for c in cases)
    tokens, columns = semantic.parsed(corpus, ready).tokens.labels, {}
    for name, place in QUADRUPLE.items():
        rows = corpus.sentence_bounds[:-1] + place
        tags, supersenses = (tokens[column].take(rows).tolist() for column in ("tag", "supersense"))
        columns[name] = corpus.words.take(rows)
        columns[f"{name}_lemma"] = tokens["lemma"].take(rows).renamed(str.lower)
        columns[f"{name}_class"] = Column.of(np.where(np.isin(tags, ["NN", "NNS"]), supersenses, tags))
    frame = Frame.over(columns, np.arange(len(cases) + 1, dtype=np.int32))
    return frame, Column.of(case.attachment for case in cases)


def attachment(ready: list[Any]) -> None:
    (train, answers), *others = (quadruples(ready, split) for split in ("training", "devset", "test"))

    def searched(*names: str) -> list[Sequence[str]]:
        def words(frame: Frame) -> np.ndarray:
            return np.transpose([frame.columns[name].tolist() for name in names])

        learner = MemoryBasedClassifier(metric="overlap").fit(words(train), answers.tolist())
        return [learner.predict(words(frame)).tolist() for frame, _ in others]

    settings = LabelerSettings((Pass(descents=ATTACHMENT_DESCENTS),), least_count=1)
    known, sources = np.ones(len(train), dtype=np.bool_), np.zeros(len(train), dtype=np.int32)
    labeler, _ = train_labeler(settings, train, answers, known, sources)
    systems: dict[str, Sequence[Sequence[str]]] = {
        "commonest for the preposition": searched("preposition"),
        "IB1 with TiMBL's defaults, on the four words": searched(*QUADRUPLE),
        "back-off tries, with lemmas and word classes": [labeler(f).column().tolist() for f, _ in others],
    }

    def accuracies(guesses: Sequence[Sequence[str]]) -> Iterator[str]:
        for found, (_, wanted) in zip(guesses, others, strict=True):
            yield f"{100 * np.mean(np.array(found) == wanted.tolist()):.1f}"

    print_table(["ppattach", "Dev", "Test"], ([name, *accuracies(found)] for name, found in systems.items()))


@click.command(help=__doc__)
@data_option
def main(data: Path) -> None:
    model, frames = mbsp.load(), corpus_file(data, "propbank-frames", "frames.tar.gz")
    # The frame files, which the model learned from, quote some of the Treebank's sentences.
    quoted = {letters(example.words) for roleset in read_rolesets(frames) for example in roleset.examples}
    attachment(before(model, "chunker"))
    functions(model, quoted)
    senses(model)
    roles(model, quoted)


if __name__ == "__main__":
    main()
