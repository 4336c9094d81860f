"""The two tag columns of CoNLL-U, for Python."""

from mbsp.data.batch import Batch
from mbsp.data.strings import Column
from mbsp.kernels.io._universal import UniversalTags
from mbsp.stages.compiled import block_of


def universal_tags(batch: Batch) -> Column:
    """The model's universal tags, or those that follow from its Penn tags. Other tags give ""."""
    return UniversalTags(block_of(batch)).column()[0]


def own_tags(batch: Batch) -> Column | None:
    """The tags of the model's corpus, or None if those were universal."""
    labels = batch.tokens.labels
    return labels.get("xpos", None if UniversalTags(block_of(batch)).column()[1] else labels.get("tag"))
