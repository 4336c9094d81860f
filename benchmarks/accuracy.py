"""Score the English model and spaCy from raw text, and measure calibration. See docs/figures/accuracy.md."""

import gzip
from bisect import bisect_left
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

import click
import conllu
import numpy as np
from analyses import Analyser, Analysis, Link, Span, by_mbsp, by_spacy
from common import corpus_file, data_option, load_spacy, print_table, spacy_option

import mbsp
from mbsp.data.corpus import Corpus
from mbsp.data.spans import read_spans
from mbsp.training.evaluation import scores

Outcomes = list[tuple[float, bool]]  # each answer's confidence, and whether it was right

ROLES = {"nsubj": "SBJ", "expl": "SBJ", "obj": "OBJ"}
NAMES = {"PER": "PERSON", "ORG": "ORG", "LOC": "LOC"}
NAME_SETS = (("uner-en-pud", "test"), ("wikigold", "dev"), ("uner-en-ewt", "dev"), ("fire-names", "dev"))
CONTENT = ("NOUN", "VERB", "ADJ", "AUX")
BINS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1.01)


def f1(outcomes: Outcomes, wanted: int) -> float:
    return 100 * scores.f1(sum(right for _, right in outcomes), len(outcomes), wanted)


def accuracy(outcomes: Outcomes) -> float:
    return f1(outcomes, len(outcomes))


@dataclass
class Treebank:
    """A UD file as raw text, with a paragraph for each sentence, and as running text."""

    text: str = ""
    running: str = ""
    running_ends: set[int] = field(default_factory=set)
    words: dict[Span, Any] = field(default_factory=dict)
    links: dict[tuple[int, int, str], bool] = field(default_factory=dict)  # True if it must be found

    @classmethod
    def read(cls, path: Path) -> Self:
        treebank = cls()
        with gzip.open(path, "rt", encoding="utf-8") as file:
            for sentence in conllu.parse_incr(file):
                treebank.add(sentence)
        return treebank

    def add(self, sentence: Any) -> None:
        text, words = sentence.metadata["text"], [word for word in sentence if isinstance(word["id"], int)]
        starts, done = {}, 0
        for word in words:
            if (start := text.find(word["form"], done)) >= 0:
                done, starts[word["id"]] = start + len(word["form"]), len(self.text) + start
                if word["upos"] not in ("PUNCT", "SYM", "X"):
                    self.words[len(self.text) + start, len(self.text) + done] = word
        # In UD the predicate heads a copular clause; here its subject belongs to the copula.
        verbs = {word["id"]: word["id"] for word in words if word["upos"] in ("VERB", "AUX")}
        verbs |= {word["head"]: word["id"] for word in words if word["deprel"] == "cop"}
        for word in words:
            for label, head in [*(word["deps"] or ()), (word["deprel"], word["head"])]:
                if (role := ROLES.get(label.partition(":")[0])) and head in verbs:
                    link = starts.get(verbs[head], -1), starts.get(word["id"], -1), role
                    self.links[link] = (role, head) == (
                        ROLES.get(word["deprel"].partition(":")[0]),
                        word["head"],
                    )
        self.text += text + "\n\n"
        opens = any(key.startswith(("newpar", "newdoc")) for key in sentence.metadata)
        self.running += ("\n\n" if opens else " ") + text
        self.running_ends.add(len(self.running))

    def tags(self, found: Analysis) -> Outcomes:
        """The Treebank's versions differ on prepositional "to", so both TO and IN count."""
        pairs = ((word, found.words[span]) for span, word in self.words.items() if span in found.words)
        return [
            (
                ours.confidence,
                ours.tag == word["xpos"]
                or {word["form"].lower(), ours.tag, word["xpos"]} == {"to", "TO", "IN"},
            )
            for word, ours in pairs
        ]

    def lemmas(self, found: Analysis) -> Outcomes:
        return [
            (1.0, found.words[span].lemma.lower() == word["lemma"].lower())
            for span, word in self.words.items()
            if span in found.words and word["upos"] in CONTENT
        ]

    def relations(self, found: Sequence[Link], role: str) -> Outcomes:
        """A link is right if its chunks hold the two words. One that only enhanced UD has is not counted."""
        gold, used, outcomes = sorted(link for link in self.links if link[2] == role), set(), []
        for _, verb, argument, confidence in (link for link in found if link.type == role):
            near = gold[bisect_left(gold, (verb[0],)) : bisect_left(gold, (verb[1],))]
            held = [link for link in near if argument[0] <= link[1] < argument[1]]
            new = [link for link in held if self.links[link] and link not in used]
            used.update(new[:1])
            outcomes += [(confidence, bool(new))] * (bool(new) or not held)
        return outcomes

    def scores(self, analyse: Analyser) -> list[float]:
        found, ends = analyse(self.text), analyse(self.running).sentence_ends
        links = (
            f1(
                self.relations(found.links, role),
                sum(must for link, must in self.links.items() if link[2] == role),
            )
            for role in ("SBJ", "OBJ")
        )
        sentences = f1([(1.0, end in self.running_ends) for end in ends], len(self.running_ends))
        return [accuracy(self.tags(found)), accuracy(self.lemmas(found)), *links, sentences]


def gold_spans(path: Path, layer: str) -> tuple[list[list[str]], set[tuple[str, int, int]]]:
    """A corpus's sentences, and its spans as offsets in the words joined by single characters."""
    examples = list(mbsp.read_corpus(path))
    corpus = Corpus.of(examples)
    spans = read_spans(corpus.labels[layer], corpus.sentence_bounds)
    offsets = np.cumsum([0, *(len(word) + 1 for word in corpus.words.tolist())])
    places = offsets[spans.ints["start"]].tolist(), (offsets[spans.ints["end"]] - 1).tolist()
    return [example.words for example in examples], set(
        zip(spans.labels["type"].tolist(), *places, strict=True)
    )


def names(path: Path, analyse: Analyser) -> tuple[Outcomes, int]:
    """People, organisations and places. Schemes differ on a leading "the" and a final "'s", so both go."""
    sentences, spans = gold_spans(path, "entity")
    flat = "\n".join(map(" ".join, sentences))
    text = flat.replace("\n", "\n\n")
    breaks = np.cumsum([0, *(char == "\n" for char in flat)]).tolist()

    def core(kind: str, start: int, end: int) -> tuple[str, int, int]:
        name = text[start:end]
        return kind, start + 4 * name.lower().startswith("the "), end - 3 * name.endswith((" 's", " ’s"))

    wanted: Set[object] = {core(NAMES[k], s + breaks[s], e + breaks[e]) for k, s, e in spans if k in NAMES}
    found = analyse(text).entities.items()
    return [(sure, core(*span) in wanted) for span, sure in found if span[0] in NAMES.values()], len(wanted)


def calibration(data: Path, model: mbsp.Pipeline, gum: Treebank) -> Iterator[list[str]]:
    analyse = partial(by_mbsp, model)
    found, (sentences, spans) = (
        analyse(gum.text),
        gold_spans(corpus_file(data, "conll2000", "test.txt.gz"), "chunk"),
    )
    chunks: Any = model.parse_words(sentences).chunks
    layers = {
        "tags, GUM dev": gum.tags(found),
        "chunks, CoNLL-2000 test": [(c.confidence, (c.type, c.start, c.end) in spans) for c in chunks],
        "subjects and objects, GUM dev": [
            *gum.relations(found.links, "SBJ"),
            *gum.relations(found.links, "OBJ"),
        ],
        "names, WikiGold test": names(corpus_file(data, "wikigold", "test.conll.gz"), analyse)[0],
    }
    for name, outcomes in layers.items():
        confidence, right = np.array(outcomes).T
        error = np.abs(np.bincount(np.digitize(confidence, BINS), right - confidence)).sum() / len(right)
        bands = (
            right[(low <= confidence) & (confidence < high)]
            for low, high in ((0, 0.7), (0.7, 0.95), (0.95, 2))
        )
        yield [
            name,
            *(f"{100 * x:.1f}" for x in (confidence.mean(), right.mean(), error, *(b.mean() for b in bands))),
        ]


@click.command()
@data_option
@spacy_option
def main(data: Path, spacy_model: str) -> None:
    model = mbsp.load()
    systems: dict[str, Analyser] = {
        "mbsp": partial(by_mbsp, model),
        "mbsp --fast": partial(by_mbsp, model.fast()),
        "spaCy small": partial(by_spacy, load_spacy(spacy_model)),
    }
    ewt, gum = (
        Treebank.read(corpus_file(data, f"ud-english-{name}", "dev.conllu.gz")) for name in ("ewt", "gum")
    )

    def row(name: str, analyse: Analyser) -> list[str]:
        pairs = zip(ewt.scores(analyse), gum.scores(analyse), strict=True)
        return [name, *(f"{first:.1f} / {second:.1f}" for first, second in pairs)]

    def names_row(name: str, analyse: Analyser) -> list[str]:
        files = (corpus_file(data, corpus, f"{split}.conll.gz") for corpus, split in NAME_SETS)
        return [name, *(f"{f1(*names(file, analyse)):.1f}" for file in files)]

    header = ["", "Tags", "Lemmas", "Subjects", "Objects", "Sentences"]
    print_table(header, (row(*system) for system in systems.items()))
    print_table(["", *map(" ".join, NAME_SETS)], (names_row(*system) for system in systems.items()))
    header = ["", "Mean confidence", "Right", "Calibration error", "Right under 0.7", "0.7 to 0.95", "Above"]
    print_table(header, calibration(data, model, gum))


if __name__ == "__main__":
    main()
