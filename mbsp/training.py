"""From annotated sentences to a cascade."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from mbsp.corpus.gold import Corpus
from mbsp.labeling.settings import LabelerSettings
from mbsp.stages import STAGES


def train_stages(
    corpus: Corpus,
    settings: Mapping[str, LabelerSettings],
    ready: Sequence[Any] = (),
    progress: Callable[[str], None] = lambda kind: None,
) -> Iterator[Any]:
    """Yield a stage for each layer that the corpus has, or else the `ready` stage of that kind.

    Each stage learns from the cross-validated output of those before it, which is what it will meet in use.
    """
    batch, given = corpus.batch(), {stage.kind: stage for stage in ready}
    for stage_type in STAGES:
        if stage_type.kind in given:
            given[stage_type.kind](batch)
            yield given[stage_type.kind]
        elif getattr(stage_type, "layer", None) in corpus.annotated:
            progress(stage_type.kind)
            yield stage_type.train(batch, corpus, settings.get(stage_type.kind))
