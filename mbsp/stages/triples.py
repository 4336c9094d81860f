"""Subject-verb-object triples, read off the relations."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch, Table
from mbsp.data.spans import span_of_each
from mbsp.data.strings import Ints, ranges
from mbsp.stages.phrases import last_in
from mbsp.stages.relations import pointers
from mbsp.stages.tokens import NOUN_TAGS, VERB_TAGS, is_one_of, with_prefix
from mbsp.stages.units import VERBS, Units

NEGATIONS = ("not", "n't", "nt", "never", "Not", "N'T", "NOT", "Never", "NEVER")
NEGATIVE_OPENERS = tuple(
    form
    for word in ("no", "nobody", "nothing", "none", "neither")
    for form in (word, word.title(), word.upper())
)


@dataclass(frozen=True)
class TripleFinder:
    """One triple for each subject, verb and object; every conjunct counts on its own."""

    kind = name = "triples"
    requires = ("tag", "chunk", "relations")
    provides = ("triples",)
    optional = False

    def __call__(self, batch: Batch) -> None:
        units, chunks = Units.of(batch), batch.chunks.ints
        words, word_bounds = head_words(batch)
        subjects, objects = (fillers(batch, kind, words, word_bounds) for kind in ("SBJ", "OBJ"))

        verb_units = np.flatnonzero(units.are(VERBS))
        verbs = units.last_chunks[verb_units]
        # A bare verb that opens its sentence is a command, whether or not it has an object.
        commands = units.are("B")[verb_units] & (
            np.diff(
                units.before("NWx" + VERBS)[np.stack([units.bounds[units.sequence[verb_units]], verb_units])],
                axis=0,
            )[0]
            == 0
        )
        wanted = commands | (np.diff(subjects[1])[verbs] > 0) | (np.diff(objects[1])[verbs] > 0)
        columns = {"unit": verb_units[wanted], "chunk": verbs[wanted]}
        for name, (tokens, bounds) in (
            ("verb", (words, word_bounds)),
            ("subject", subjects),
            ("object", objects),
        ):
            firsts, stops = bounds[columns["chunk"]], bounds[columns["chunk"] + 1]
            rows, places = ranges(firsts, np.maximum(stops, firsts + 1))
            columns = {key: column[rows] for key, column in columns.items()}
            columns[name] = np.where(
                places < stops[rows], np.append(tokens, np.int32(-1))[places], np.int32(-1)
            )

        verb_units, verbs = columns.pop("unit"), columns.pop("chunk")
        heads = np.append(chunks["head"], np.int32(-1))
        columns["passive"] = units.passive[verb_units].astype(np.int32)
        columns["negated"] = negated(batch, units, verb_units, columns).astype(np.int32)
        columns["agent"] = heads[argument(batch, "LGS")[verbs]]
        columns["time"], columns["place"] = argument(batch, "TMP")[verbs], argument(batch, "LOC")[verbs]
        if "antecedent" in chunks:
            antecedents = np.full(len(batch) + 1, -1, dtype=np.int32)
            antecedents[chunks["head"]] = heads[chunks["antecedent"]]
            columns["antecedent"] = np.maximum(
                antecedents[columns["subject"]], antecedents[columns["object"]]
            )
        batch.triples = Table(columns)

    def state(self) -> dict[str, Any]:
        return {}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls()


def head_words(batch: Batch) -> tuple[Ints, Ints]:
    """Each chunk's head and the words conjoined with it, as in [cats and dogs]; and each chunk's first."""
    tags, chunks = batch.tokens.labels["tag"], batch.chunks.ints
    chunk_of = span_of_each(batch.chunks, len(batch))
    is_head = np.zeros(len(batch), dtype=np.bool_)
    is_head[chunks["head"]] = True
    joints = is_one_of(tags, "CC", "CCONJ") & ~is_one_of(batch.tokens.labels["form"], "&")
    places = np.flatnonzero(
        (joints | is_one_of(tags, ","))[1:] & (chunk_of[:-1] == chunk_of[1:]) & (chunk_of[1:] >= 0)
    )
    owners = chunk_of[places]
    heads, last_joint = (
        chunks["head"][owners],
        last_in(joints, chunks["start"][owners], chunks["end"][owners]),
    )
    nouns, verbs = (
        with_prefix(tags, (*NOUN_TAGS, "PRP", "PRON")) & ~is_one_of(tags, "PRP$"),
        with_prefix(tags, VERB_TAGS),
    )
    # In "research and development costs" the two nouns only modify the head.
    modifiers = (
        (heads > last_joint + 1)
        & is_one_of(tags.take(places), "NN")
        & nouns[np.minimum(last_joint + 1, heads)]
    )
    alike = (nouns[places] & nouns[heads] & ~modifiers) | (verbs[places] & verbs[heads])
    is_head[places[alike & (places < last_joint) & (last_joint < heads)]] = True
    words = np.flatnonzero(is_head).astype(np.int32)
    return words, np.searchsorted(words, np.append(chunks["start"], len(batch))).astype(np.int32)


def fillers(batch: Batch, kind: str, words: Ints, word_bounds: Ints) -> tuple[Ints, Ints]:
    """The head words of all arguments of this kind, and where each verb chunk's begin among them."""
    chosen = is_one_of(batch.relations.labels["type"], kind)
    verbs, arguments = batch.relations.ints["verb"][chosen], batch.relations.ints["argument"][chosen]
    rows, places = ranges(word_bounds[arguments], word_bounds[arguments + 1])
    real = ~is_one_of(
        batch.tokens.labels["tag"].take(words[places]), "EX"
    )  # "There is a book" is about the book.
    return words[places[real]], np.searchsorted(verbs[rows[real]], np.arange(len(word_bounds))).astype(
        np.int32
    )


def argument(batch: Batch, kind: str) -> Ints:
    """For each verb chunk, its first argument of this kind or -1."""
    rows = np.flatnonzero(is_one_of(batch.relations.labels["type"], kind))
    verbs, firsts = np.unique(batch.relations.ints["verb"][rows], return_index=True)
    return pointers(batch, verbs, batch.relations.ints["argument"][rows[firsts]])


def negated(batch: Batch, units: Units, verbs: Ints, triples: dict[str, Ints]) -> NDArray[np.bool_]:
    """By "not" or "never" at the verb chunk or its inverted auxiliary, or by "no" on an argument."""
    forms = batch.tokens.labels["form"]
    denials = is_one_of(forms, *NEGATIONS)
    denials[:-1] &= ~is_one_of(forms, "only")[1:]
    before = np.append(0, np.cumsum(denials))
    sentences = units.sequence[verbs]
    opening, closing = batch.sentence_bounds[sentences], batch.sentence_bounds[sentences + 1]
    start, end = units.starts[verbs], np.append(units.starts, len(batch))[verbs + 1]
    inverted = np.roll(units.are("x"), 3)[verbs] & np.roll(units.are("N"), 1)[verbs]
    start = np.where(inverted, np.roll(units.starts, 3)[verbs], start - 1)
    # "is not ready" is negated, but "decided not to go" is not.
    copula = is_one_of(batch.tokens.labels.get("lemma", forms).take(triples["verb"]), "be", "have", "do")
    found = before[np.minimum(end + copula, closing)] > before[np.maximum(start, opening)]
    openers = np.append(is_one_of(forms.take(units.starts), *NEGATIVE_OPENERS)[units.of_token], False)
    return found | openers[triples["subject"]] | openers[triples["object"]]
