"""Adverbial functions, senses, roles and PP attachment on NLTK's corpora, beside most-frequent baselines."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import click
import numpy as np
from common import print_table
from mbsp.models.recipe import framenet, propbank, semantic, semcor
from nltk.corpus import ppattach, treebank

import mbsp
from mbsp.classify.estimator import MemoryBasedClassifier
from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus, Example
from mbsp.data.strings import Column
from mbsp.learn.labeling.features import Feature, Frame
from mbsp.learn.labeling.settings import LabelerSettings, Pass
from mbsp.learn.labeling.training import train_labeler
from mbsp.stages.units import Units
from mbsp.training.evaluation.scores import Item, item_scores

RETRAINED = ("functions", "senses", "roles")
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


def every_fifth(files: Sequence[File]) -> tuple[list[File], list[File]]:
    """The files for training, and those held out."""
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


def functions(ready: list[Any]) -> Any:
    news, held_news = map(semantic.treebank_examples, every_fifth(treebank.fileids()))
    texts, held_texts = map(framenet.examples, every_fifth(framenet.running_texts()))
    verbs, held_verbs = map(framenet.examples, every_fifth(framenet.verb_entries()))
    # FrameNet files a sentence under each of its annotated verbs.
    seen = {tuple(example.words) for example in texts + verbs}
    everyday = [example for example in held_texts + held_verbs if tuple(example.words) not in seen]
    stage = semantic.train_functions(ready, news + texts + verbs)
    for title, training, held in (("Treebank", news, held_news), ("FrameNet", texts + verbs, everyday)):
        train, test = (Instances.of(stage, ready, examples) for examples in (training, held))
        annotated = test.corpus.links["function"].ints["head"]
        counted = np.isin(Units.of(test.batch).heads[test.frame.anchors["head"]], annotated)
        counted |= title == "Treebank"
        systems = {"commonest for the first word": most_frequent(train, test, "bond first.lower")}
        systems["mbsp"] = test.guesses(stage)
        scores = {name: test.link_scores("function", labels, counted) for name, labels in systems.items()}
        print_links(title, "TMP LOC DIR MNR PRP EXT CLR LGS", scores)
    return stage


def senses(ready: list[Any]) -> None:
    """Only the senses that SemCor itself gives are scored, not those of pronouns and years."""
    files = every_fifth(semcor.files())
    stage = semantic.train_senses(ready, files[0])
    train, test = (Instances.of(stage, ready, semcor.examples(f, pronouns_and_years=False)) for f in files)
    for part in (train, test):
        part.known = part.answers != ""
    usual = most_frequent(train, test, "tag")
    first = np.array([listed.partition("|")[0] for listed in test.values("senses")])
    systems = {
        "commonest for the tag": usual,
        "WordNet's first sense, or else the tag's": np.where(first == "", usual, first),
        "commonest for the tag and noun": most_frequent(train, test, "tag senses lemma.lower"),
        "mbsp": test.guesses(stage),
    }
    rows = (
        [name, f"{100 * np.mean((labels == test.answers)[test.known]):.1f}"]
        for name, labels in systems.items()
    )
    print_table([f"SemCor, {test.known.sum():,} noun chunks", "Accuracy"], rows)


def roles(ready: list[Any]) -> None:
    files = every_fifth(treebank.fileids())
    stage = semantic.train_roles(ready, files[0])
    train, test = (Instances.of(stage, ready, propbank.examples(part)) for part in files)
    systems = {
        "commonest for the relation": most_frequent(train, test, "relation"),
        "commonest for the relation, slot and verb": most_frequent(train, test, "relation slot predicate"),
        "mbsp": test.guesses(stage),
    }
    scores = {name: test.link_scores("role", labels, test.known) for name, labels in systems.items()}
    print_links("PropBank", "ARG0 ARG1 ARG2 TMP LOC MNR", scores)


def quadruples(ready: list[Any], split: str) -> tuple[Frame, Column]:
    """The four words, with the lemmas and word classes that the English model gives them."""
    cases = ppattach.attachments(split)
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
def main() -> None:
    ready = [stage for stage in mbsp.load().stages if stage.name not in RETRAINED]
    attachment(ready)
    ready.append(functions(ready))
    senses(ready)
    roles(ready)


if __name__ == "__main__":
    main()
