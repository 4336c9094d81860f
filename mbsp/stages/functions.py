"""The stage that gives adverbials their function."""

import numpy as np

from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus
from mbsp.kernels.cascade._relating import FunctionFramer
from mbsp.learn.labeling.features import Frame
from mbsp.stages.learned import Answers
from mbsp.stages.pairs import PairStage
from mbsp.stages.tokens import is_one_of
from mbsp.stages.units import Units

# "built a mill in 1850" says when it was built, even if the PNP was attached to the mill.
DESPITE_ATTACHMENT = ("TMP", "LOC", "LGS")


class FunctionTagger(PairStage):
    """Says what each adverbial tells of its verb: time, place, direction, manner, a passive's agent ..."""

    kind, layer, provides = "functions", "function", ("function",)
    needs = ("tag", "chunk", "relations", "anchor")
    framer = FunctionFramer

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
        counts = ~nominal | is_one_of(links.labels["type"].at(numbers), *DESPITE_ATTACHMENT)
        types = links.labels["type"].at(np.where(counts, numbers, -1))

        marked = heads[links.ints["head"] == links.ints["dependent"]]
        complete = corpus.annotated[cls.layer].copy()
        complete[units.sequence[marked]] = False
        return types, complete[frame.sentences()] | np.where(nominal, np.isin(verbs, marked), numbers >= 0)
