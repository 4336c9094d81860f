"""What the stages that link two units have in common."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from mbsp.data.batch import Batch, Table
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Ints, Strings
from mbsp.learn.labeling.features import Frame
from mbsp.stages.learned import Answers, LearnedStage, framed
from mbsp.stages.units import Units


class PairStage(LearnedStage):
    """Its instances are pairs of units: a focus, and the head that it may depend on."""

    needs: ClassVar[tuple[str, ...]] = ("tag", "chunk")
    order: ClassVar[tuple[str, str]] = ("head", "")  # of the instances, by anchor

    @classmethod
    def table_of(cls, batch: Batch) -> Mapping[str, Column]:
        return Units.of(batch)

    def instances(self, batch: Batch) -> Frame:
        frame = super().instances(batch)
        return self.with_links(batch, frame, *self.lessons.links_in(batch)) if self.lessons else frame

    def with_links(self, batch: Batch, frame: Frame, heads: Ints, dependents: Ints) -> Frame:
        """Also ask about these pairs of tokens, however far apart they are, if they lie in two chunks."""
        if not len(heads):
            return frame
        units = Units.of(batch)
        ends = {"head": units.of_token[heads], "": units.of_token[dependents]}
        chunked = (units.last_chunks[ends["head"]] >= 0) & (units.last_chunks[ends[""]] >= 0)
        apart = chunked & (ends["head"] != ends[""])
        major, minor = (np.append(frame.anchors[name], ends[name][apart]) for name in self.order)
        keys = np.unique(major.astype(np.int64) << 32 | minor)
        anchors = dict(zip(self.order, ((keys >> 32).astype(np.int32), keys.astype(np.int32)), strict=True))
        return framed(self.own_framer, batch, units, anchors)

    @classmethod
    def answers(cls, batch: Batch, frame: Frame, corpus: Corpus) -> Answers:
        answers = linked(Units.of(batch), frame, corpus.links[cls.layer])
        return answers, corpus.annotated[cls.layer][frame.sentences()]


def linked(units: Units, frame: Frame, links: Table) -> Column:
    """The type of the link between each instance's two units, or ""."""
    size = np.int64(len(units.symbols))
    keys = units.of_token[links.ints["head"]] * size + units.of_token[links.ints["dependent"]]
    keys, firsts = np.unique(np.append(keys, size * size), return_index=True)
    wanted = frame.anchors["head"] * size + frame.anchors[""]
    places, types = np.searchsorted(keys, wanted), links.labels["type"]
    codes = np.append(types.codes + 1, 0)[firsts[places]] * (keys[places] == wanted)
    return Column(codes.astype(np.int32), Strings.of(["", *types.names]))
