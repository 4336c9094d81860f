"""The final stage that finds fields with the paper's scorers, and the list of all stages of extractors."""

from dataclasses import dataclass
from typing import Any, Self

from mbsp.data.batch import Batch
from mbsp.data.strings import Floats
from mbsp.extract.decoding import Decoder, normalized, set_entities
from mbsp.extract.layout import TEXT, GapMarker, bounds_at
from mbsp.extract.memory import MemoryExtractor
from mbsp.extract.rankers import LinearRanker, Ranker, SequenceRanker
from mbsp.extract.scorers import Scorer, scorer_from


@dataclass(frozen=True, eq=False)
class Extractor:
    """The best labels that the grammar allows (eq. 6)."""

    scorer: Scorer
    decoder: Decoder

    kind, name = "extract.fields", "extractor"
    provides, optional = ("entity",), False

    @property
    def requires(self) -> tuple[str, ...]:
        return ("word", "gap", *self.scorer.requires)

    def scores(self, batch: Batch) -> Floats:
        """[token, label]: log probabilities."""
        return normalized(self.scorer(batch, bounds_at(batch, TEXT)))

    def __call__(self, batch: Batch) -> None:
        set_entities(batch, self.decoder.spans(self.scores(batch), bounds_at(batch, TEXT)))

    def state(self) -> dict[str, Any]:
        return {"scorer": self.scorer.state(), "decoder": self.decoder.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        stage = cls(scorer_from(state["scorer"]), Decoder.from_state(state["decoder"]))
        if stage.scorer.n_labels != len(stage.decoder.names):
            raise ValueError("the scores do not fit the labels")
        return stage


FinalStage = Extractor | MemoryExtractor | Ranker
STAGES = (GapMarker, Extractor, MemoryExtractor, LinearRanker, SequenceRanker)
