"""The stage that gives adverbials their function."""

import numpy as np

from mbsp.batch import Batch, Table
from mbsp.corpus.gold import Corpus
from mbsp.labeling.features import Frame
from mbsp.labeling.labeler import Guesses
from mbsp.stages import pairs
from mbsp.stages.learned import Answers
from mbsp.stages.relations import PairStage, add_relations, pointers
from mbsp.stages.tokens import is_one_of
from mbsp.stages.units import VERBS, Units
from mbsp.strings import Column, Ints, Strings


def subordinate_clauses(units: Units) -> tuple[Ints, Ints]:
    """Pair each subordinator with the verb before it or, if it has none, the verb after its own clause's."""
    subordinators = np.flatnonzero(units.are("S")).astype(np.int32)
    before, sentences = units.before(VERBS), units.sequence[subordinators]
    numbers = before[subordinators]
    numbers = np.where(numbers > before[units.bounds[sentences]], numbers - 1, numbers + 1)
    found = numbers < before[units.bounds[sentences + 1]]
    return np.flatnonzero(units.are(VERBS)).astype(np.int32)[numbers[found]], subordinators[found]


class FunctionTagger(PairStage):
    """Says what each adverbial tells of its verb: time, place, direction, manner, a passive's agent ..."""

    kind, layer, provides = "functions", "function", ("function",)
    needs = ("tag", "chunk", "relations", "anchor")

    @classmethod
    def frame(cls, batch: Batch) -> Frame:
        units, chunks = Units.of(batch), batch.chunks.ints
        governors = np.maximum(chunks["anchor"], chunks["modifies"])
        dependents = np.flatnonzero(governors >= 0)
        heads, focuses = (
            units.of_token[chunks["head"][ends]] for ends in (governors[dependents], dependents)
        )
        verbal = units.are(VERBS)[heads]
        main_verbs, subordinators = subordinate_clauses(units)
        return pairs.pair_frame(
            units, np.append(heads[verbal], main_verbs), np.append(focuses[verbal], subordinators)
        )

    @classmethod
    def answers(cls, batch: Batch, frame: Frame, corpus: Corpus) -> Answers:
        """A phrase keeps its function even where it was attached to the wrong verb."""
        links, units = corpus.links[cls.layer], Units.of(batch)
        numbers = np.full(len(units.symbols), -1)
        numbers[units.of_token[links.ints["dependent"]]] = np.arange(len(links.labels["type"]))
        numbers = numbers[frame.anchors[""]]
        return links.labels["type"].take(np.maximum(numbers, 0)), numbers >= 0

    def apply(self, batch: Batch, frame: Frame, guesses: Guesses) -> None:
        units, found = Units.of(batch), guesses.column().map(bool)
        types, focuses = guesses.column().take(found), frame.anchors[""][found]
        # As in the Treebank, the agent is the noun phrase, and any other function the whole PNP.
        arguments = np.where(is_one_of(types, "LGS"), units.last_chunks[focuses], units.first_chunks[focuses])
        codes = pointers(batch, arguments, types.codes) + 1
        batch.chunks.labels["function"] = Column(codes, Strings.of(["", *types.names]))
        ends = {"verb": units.last_chunks[frame.anchors["head"][found]], "argument": arguments}
        add_relations(batch, Table(ends, {"type": types}, {"confidence": guesses.confidence[found]}))
