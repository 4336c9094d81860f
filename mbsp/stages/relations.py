"""The stages that link chunks: grammatical relations and PP attachment."""

import numpy as np

from mbsp.batch import Batch, Table
from mbsp.corpus.gold import Corpus
from mbsp.labeling.features import Frame
from mbsp.labeling.labeler import Guesses
from mbsp.stages import pairs
from mbsp.stages.learned import Answers, LearnedStage
from mbsp.stages.tokens import is_one_of
from mbsp.stages.units import VERBS, Units
from mbsp.strings import Column, Ints

LEAST_PROBABILITY = 0.42  # F1 is best a little below even odds.


class PairStage(LearnedStage):
    needs = ("tag", "chunk")

    @classmethod
    def answers(cls, batch: Batch, frame: Frame, corpus: Corpus) -> Answers:
        answers = pairs.linked(Units.of(batch), frame, corpus.links[cls.layer])
        return answers, corpus.annotated[cls.layer][frame.sentences()]


class RelationFinder(PairStage):
    """Asks of each verb chunk and each chunk near it how the two are related, if at all."""

    kind, layer, provides = "relations", "relation", ("relations",)

    @classmethod
    def frame(cls, batch: Batch) -> Frame:
        units = Units.of(batch)
        verbs, focuses = pairs.around(units, np.flatnonzero(units.are(VERBS)).astype(np.int32), "NWJAw", 7, 5)
        crossed, left = pairs.count_between(units, VERBS, verbs, focuses), focuses < verbs
        # Only a subject or a fronted object lies beyond another verb, and an infinitive has none that far off.
        far = left & units.are("NW")[focuses] & (crossed <= np.where(units.are("VBD")[verbs], 3, 1))
        near = (crossed == 0) & ~(left & units.are("J")[focuses])
        return pairs.pair_frame(units, verbs[near | far], focuses[near | far])

    def apply(self, batch: Batch, frame: Frame, guesses: Guesses) -> None:
        units = Units.of(batch)
        # A close second counts when the best guess is no link at all.
        types = Column(
            np.where(is_one_of(guesses.column(), ""), guesses.second, guesses.best), guesses.labels
        )
        confidence = np.exp(guesses.scores[np.arange(len(types)), types.codes])
        found = types.map(bool) & ((confidence > LEAST_PROBABILITY) | (types.codes == guesses.best))
        verbs, arguments = units.last_chunks[frame.anchors["head"]], units.last_chunks[frame.anchors[""]]
        adverbial = found & is_one_of(types, "ADV")
        batch.chunks.ints["modifies"] = pointers(batch, arguments[adverbial], verbs[adverbial])
        found &= ~adverbial
        ends = {"verb": verbs[found], "argument": arguments[found]}
        batch.relations = Table(ends, {"type": types.take(found)}, {"confidence": confidence[found]})


class Attacher(PairStage):
    """Finds the chunk that each PNP attaches to, and the noun that each relative pronoun stands for."""

    kind, layer, provides = "attachment", "attachment", ("anchor",)

    @classmethod
    def frame(cls, batch: Batch) -> Frame:
        units = Units.of(batch)
        dependents = np.flatnonzero(units.are("PW")).astype(np.int32)
        focuses, heads = pairs.around(units, dependents, "NPJ" + VERBS, 5, 5)
        crossed, verbal = pairs.count_between(units, VERBS, heads, focuses), units.are(VERBS)[heads]
        behind = (heads < focuses) & (crossed <= verbal)
        # Only a phrase that opens its clause looks ahead, and only for a verb.
        opening = np.roll(~units.are("NPJr" + VERBS), 1)
        opening[units.bounds[:-1]] = True
        ahead = (heads > focuses) & verbal & (crossed <= 1) & opening[focuses]
        chosen = np.where(units.are("P")[focuses], behind | ahead, behind & ~verbal)
        return pairs.pair_frame(units, heads[chosen], focuses[chosen])

    def apply(self, batch: Batch, frame: Frame, guesses: Guesses) -> None:
        units, focuses, strength = Units.of(batch), frame.anchors[""], pairs.strengths(guesses)
        best = pairs.strongest(focuses, strength) == np.arange(len(focuses))
        heads, phrases = units.last_chunks[frame.anchors["head"]], units.are("P")[focuses]
        for name, rows in (("anchor", best & phrases), ("antecedent", best & ~phrases & (strength > 0.3))):
            batch.chunks.ints[name] = pointers(batch, units.first_chunks[focuses[rows]], heads[rows])


def pointers(batch: Batch, chunks: Ints, targets: Ints) -> Ints:
    column = np.full(len(batch.chunks.ints["start"]), -1, dtype=np.int32)
    column[chunks] = targets
    return column


def add_relations(batch: Batch, more: Table) -> None:
    old = batch.relations
    ints = {name: np.append(column, more.ints[name]) for name, column in old.ints.items()}
    order = np.argsort(ints["verb"].astype(np.int64) << 32 | ints["argument"], kind="stable")
    batch.relations = Table(
        {name: column[order] for name, column in ints.items()},
        {name: column.followed_by(more.labels[name]).take(order) for name, column in old.labels.items()},
        {name: np.append(column, more.scores[name])[order] for name, column in old.scores.items()},
    )
