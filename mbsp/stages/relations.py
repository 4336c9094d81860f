"""The stages that link chunks: grammatical relations and PP attachment."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch, Table
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Ints, Strings
from mbsp.learn.labeling.features import Frame
from mbsp.learn.labeling.labeler import Guesses
from mbsp.stages import pairs
from mbsp.stages.learned import Answers, LearnedStage
from mbsp.stages.tokens import is_one_of
from mbsp.stages.units import VERBS, Units

LEAST_PROBABILITY = 0.42  # F1 is best a little below even odds.
ATTACHMENTS = Strings.of(["", "PP", "REL"])


class PairStage(LearnedStage):
    needs: ClassVar[tuple[str, ...]] = ("tag", "chunk")
    order: ClassVar[tuple[str, str]] = ("head", "")  # of the instances, by anchor

    def instances(self, batch: Batch) -> Frame:
        frame = self.frame(batch)
        return self.with_links(batch, frame, *self.lessons.links_in(batch)) if self.lessons else frame

    @classmethod
    def with_links(cls, batch: Batch, frame: Frame, heads: Ints, dependents: Ints) -> Frame:
        """Also ask about these pairs of tokens, however far apart they are, if they lie in two chunks."""
        if not len(heads):
            return frame
        units = Units.of(batch)
        ends = {"head": units.of_token[heads], "": units.of_token[dependents]}
        chunked = (units.last_chunks[ends["head"]] >= 0) & (units.last_chunks[ends[""]] >= 0)
        apart = chunked & (ends["head"] != ends[""])
        major, minor = (np.append(frame.anchors[name], ends[name][apart]) for name in cls.order)
        keys = np.unique(major.astype(np.int64) << 32 | minor)
        ends = dict(zip(cls.order, ((keys >> 32).astype(np.int32), keys.astype(np.int32)), strict=True))
        return pairs.pair_frame(units, ends["head"], ends[""])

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
        # Only a subject or a fronted object lies beyond another verb, and never far from an infinitive.
        far = left & units.are("NW")[focuses] & (crossed <= np.where(units.are("VBD")[verbs], 3, 1))
        near = (crossed == 0) & ~(left & units.are("J")[focuses])
        return pairs.pair_frame(units, verbs[near | far], focuses[near | far])

    def decisions(self, batch: Batch, frame: Frame, guesses: Guesses) -> Column:
        """A close second counts when the best guess is no link at all."""
        close = guesses.scores[np.arange(len(frame)), guesses.second] > np.log(LEAST_PROBABILITY)
        unlinked = is_one_of(guesses.column(), "")
        return Column(np.where(unlinked & close, guesses.second, guesses.best), guesses.labels)

    def apply(self, batch: Batch, frame: Frame, guesses: Guesses) -> None:
        units, types = Units.of(batch), self.decisions(batch, frame, guesses)
        found, confidence = types.map(bool), np.exp(guesses.scores[np.arange(len(types)), types.codes])
        verbs, arguments = units.last_chunks[frame.anchors["head"]], units.last_chunks[frame.anchors[""]]
        adverbial = found & is_one_of(types, "ADV")
        batch.chunks.ints["modifies"] = pointers(batch, arguments[adverbial], verbs[adverbial])
        found &= ~adverbial
        ends = {"verb": verbs[found], "argument": arguments[found]}
        batch.relations = Table(ends, {"type": types.take(found)}, {"confidence": confidence[found]})


class Attacher(PairStage):
    """Finds the chunk that each PNP attaches to, and the noun that each relative pronoun stands for."""

    kind, layer, provides = "attachment", "attachment", ("anchor",)
    order = ("", "head")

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

    def decisions(self, batch: Batch, frame: Frame, guesses: Guesses) -> Column:
        """Each focus takes its strongest head: a PNP unless it is ruled out, a pronoun if plausible."""
        focuses, strength = frame.anchors[""], pairs.strengths(guesses)
        phrases = Units.of(batch).are("P")[focuses]
        best = pairs.strongest(focuses, strength) == np.arange(len(focuses))
        found = best & (strength > np.where(phrases, 1e-4, 0.3))
        return Column(found * (2 - phrases.astype(np.int32)), ATTACHMENTS)

    def apply(self, batch: Batch, frame: Frame, guesses: Guesses) -> None:
        units, kinds = Units.of(batch), self.decisions(batch, frame, guesses)
        heads, focuses = units.last_chunks[frame.anchors["head"]], units.first_chunks[frame.anchors[""]]
        for name, kind in (("anchor", "PP"), ("antecedent", "REL")):
            rows = is_one_of(kinds, kind)
            batch.chunks.ints[name] = pointers(batch, focuses[rows], heads[rows])


def pointers(batch: Batch, chunks: Ints, targets: NDArray[np.integer]) -> Ints:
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
