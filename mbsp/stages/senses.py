"""The stage that says what kind of thing each noun chunk names: PERSON, ARTIFACT, TIME ..."""

from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus
from mbsp.kernels.cascade._meanings import SenseFramer
from mbsp.learn.labeling.features import Frame
from mbsp.stages.dictionary import DictionaryStage
from mbsp.stages.learned import Answers
from mbsp.stages.tokens import in_tag_class


class SenseTagger(DictionaryStage):
    """Labels the head of each noun chunk.

    Its dictionary gives a noun's possible senses for ("", noun), and a compound's sense for (word, noun).
    """

    kind, layer, provides = "senses", "sense", ("sense",)
    needs = ("tag", "chunk")
    framer = SenseFramer

    @property
    def requires(self) -> tuple[str, ...]:
        read = {feature.column for feature in self.labeler.settings.features}
        links = ("relations", "anchor") if read & {"relation", "governor"} else ()
        return (*super().requires, *links)

    @classmethod
    def answers(cls, batch: Batch, frame: Frame, corpus: Corpus) -> Answers:
        """A noun without a sense was passed over, but a word like "it" or "some" really has none."""
        heads = frame.anchors[""]
        senses = corpus.labels[cls.layer].take(heads)
        settled = senses.map(bool) | ~in_tag_class(batch, "noun")[heads]
        return senses, settled & corpus.annotated[cls.layer][frame.sentences()]
