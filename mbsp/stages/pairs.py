"""What the stages that link two units have in common."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from mbsp.data.batch import Batch, Table
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Strings
from mbsp.learn.labeling.features import Frame
from mbsp.stages.learned import Answers, LearnedStage
from mbsp.stages.units import Units


class PairStage(LearnedStage):
    """Its instances are pairs of units: a focus, and the head that it may depend on."""

    needs: ClassVar[tuple[str, ...]] = ("tag", "chunk")
    order: ClassVar[tuple[str, str]] = ("head", "")  # of the instances, by anchor

    @classmethod
    def table_of(cls, batch: Batch) -> Mapping[str, Column]:
        return Units.of(batch)

    @classmethod
    def answers(cls, batch: Batch, frame: Frame, corpus: Corpus) -> Answers:
        answers = linked(Units.of(batch), frame, corpus.links[cls.layer])
        return answers, corpus.annotated[cls.layer][frame.sentences()]


def linked(units: Units, frame: Frame, links: Table) -> Column:
    """The type of the link between each instance's two units, or ""."""
    size = np.int64(len(units.symbols))
    keys = units.of_token[links.ints["head"]] * size + units.of_token[links.ints["dependent"]]
    keys, firsts = np.unique(np.append(keys, np.int64(size * size)), return_index=True)
    wanted = frame.anchors["head"] * size + frame.anchors[""]
    places, types = np.searchsorted(keys, wanted), links.labels["type"]
    codes = np.append(types.codes + 1, np.intp(0))[firsts[places]] * (keys[places] == wanted)
    return Column(codes.astype(np.int32), Strings.of(["", *types.names]))
