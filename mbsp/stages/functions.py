"""The stage that gives adverbials their function."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch, Table
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Ints, Strings
from mbsp.learn.labeling.features import Frame
from mbsp.learn.labeling.labeler import Guesses
from mbsp.stages import pairs
from mbsp.stages.dictionary import at
from mbsp.stages.learned import Answers
from mbsp.stages.relations import PairStage, add_relations, pointers
from mbsp.stages.tokens import is_one_of
from mbsp.stages.units import VERBS, Units

BONDS = Strings.of(["adverbial", "nominal"])
# "built a mill in 1850" says when it was built, even if the PNP was attached to the mill.
DESPITE_ATTACHMENT = ("TMP", "LOC", "LGS")


def attached_adverbials(units: Units) -> tuple[Ints, Ints]:
    """Pair each PNP or bare adverbial that depends on a verb with that verb."""
    chunks = units.batch.chunks.ints
    governors = np.maximum(chunks["anchor"], chunks["modifies"])
    dependents = np.flatnonzero(governors >= 0)
    heads, focuses = (units.of_token[chunks["head"][ends]] for ends in (governors[dependents], dependents))
    verbal = units.are(VERBS)[heads]
    return heads[verbal], focuses[verbal]


def subordinate_clauses(units: Units) -> tuple[Ints, Ints]:
    """Pair each subordinator with the verb before it or, if it has none, the verb after its own clause's."""
    subordinators = np.flatnonzero(units.are("S")).astype(np.int32)
    before, sentences = units.before(VERBS), units.sequence[subordinators]
    numbers = before[subordinators]
    numbers = np.where(numbers > before[units.bounds[sentences]], numbers - 1, numbers + 1)
    found = numbers < before[units.bounds[sentences + 1]]
    return np.flatnonzero(units.are(VERBS)).astype(np.int32)[numbers[found]], subordinators[found]


def is_nominal(units: Units, focuses: Ints) -> NDArray[np.bool_]:
    """Whether each unit is a PNP that is attached to something other than a verb."""
    chunks = units.batch.chunks.ints
    anchors = chunks["anchor"][units.first_chunks[focuses]]
    return (anchors >= 0) & ~units.are(VERBS)[units.of_token[chunks["head"][anchors]]]


def nominal_phrases(units: Units) -> tuple[Ints, Ints]:
    """Pair each such PNP with the verb before it."""
    phrases = np.flatnonzero(units.are("P")).astype(np.int32)
    phrases = phrases[is_nominal(units, phrases) & ~is_one_of(units["first"].take(phrases), "of")]
    before = units.before(VERBS)
    phrases = phrases[before[phrases] > before[units.bounds[units.sequence[phrases]]]]
    return np.flatnonzero(units.are(VERBS)).astype(np.int32)[before[phrases] - 1], phrases


def with_bonds(batch: Batch, frame: Frame) -> Frame:
    bonds = is_nominal(Units.of(batch), frame.anchors[""]).astype(np.int32)
    return replace(frame, own={**frame.own, "bond": Column(bonds, BONDS)})


class FunctionTagger(PairStage):
    """Says what each adverbial tells of its verb: time, place, direction, manner, a passive's agent ..."""

    kind, layer, provides = "functions", "function", ("function",)
    needs = ("tag", "chunk", "relations", "anchor")

    @classmethod
    def frame(cls, batch: Batch) -> Frame:
        units = Units.of(batch)
        found = attached_adverbials(units), subordinate_clauses(units), nominal_phrases(units)
        return with_bonds(batch, pairs.pair_frame(units, *map(np.concatenate, zip(*found, strict=True))))

    @classmethod
    def with_links(cls, batch: Batch, frame: Frame, heads: Ints, dependents: Ints) -> Frame:
        return with_bonds(batch, super().with_links(batch, frame, heads, dependents))

    @classmethod
    def answers(cls, batch: Batch, frame: Frame, corpus: Corpus) -> Answers:
        """An adverbial keeps its function even where it was attached to the wrong verb.

        Where verbs have links to themselves, the other verbs of their sentence were passed over.
        """
        links, units = corpus.links[cls.layer], Units.of(batch)
        heads, dependents = (units.of_token[links.ints[end]] for end in ("head", "dependent"))
        verbs, focuses, nominal = frame.anchors["head"], frame.anchors[""], frame.own["bond"].codes > 0
        numbers = np.full(len(units.symbols), -1)
        numbers[dependents] = np.arange(len(dependents))
        numbers = numbers[focuses]
        counts = ~nominal | is_one_of(at(links.labels["type"], numbers), *DESPITE_ATTACHMENT)
        types = at(links.labels["type"], np.where(counts, numbers, -1))

        marked = heads[links.ints["head"] == links.ints["dependent"]]
        complete = corpus.annotated[cls.layer].copy()
        complete[units.sequence[marked]] = False
        return types, complete[frame.sentences()] | np.where(nominal, np.isin(verbs, marked), numbers >= 0)

    def apply(self, batch: Batch, frame: Frame, guesses: Guesses) -> None:
        units, found = Units.of(batch), guesses.column().map(bool)
        types, focuses = guesses.column().take(found), frame.anchors[""][found]
        # As in the Treebank, the agent is the noun phrase, and any other function the whole PNP.
        arguments = np.where(is_one_of(types, "LGS"), units.last_chunks[focuses], units.first_chunks[focuses])
        codes = pointers(batch, arguments, types.codes) + 1
        batch.chunks.labels["function"] = Column(codes, Strings.of(["", *types.names]))
        ends = {"verb": units.last_chunks[frame.anchors["head"][found]], "argument": arguments}
        add_relations(batch, Table(ends, {"type": types}, {"confidence": guesses.confidence[found]}))
