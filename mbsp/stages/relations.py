"""The stages that link chunks: grammatical relations and attachment."""

from mbsp.kernels.cascade._relating import AttachmentFramer, RelationFramer
from mbsp.stages.pairs import PairStage


class RelationFinder(PairStage):
    """Asks of each verb chunk and each chunk near it how the two are related, if at all."""

    kind, layer, provides = "relations", "relation", ("relations",)
    framer = RelationFramer


class Attacher(PairStage):
    """Finds the chunk that each PNP attaches to, and the noun that each relative pronoun stands for."""

    kind, layer, provides = "attachment", "attachment", ("anchor",)
    framer = AttachmentFramer
    order = ("", "head")
