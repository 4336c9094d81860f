"""The stage that names the part that each phrase plays for its verb: giver, thing given, time ..."""

from collections.abc import Mapping

import numpy as np

from mbsp.data.batch import Batch, Table
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column
from mbsp.kernels.cascade import _meanings
from mbsp.learn.labeling.features import Frame
from mbsp.stages import pairs
from mbsp.stages.dictionary import DictionaryStage
from mbsp.stages.learned import Answers
from mbsp.stages.units import Units

SUBJECT, PASSIVE_SUBJECT, OBJECT = _meanings.SLOTS
USES, ALL_LABELS = _meanings.USES, _meanings.ALL_LABELS


class RoleLabeler(DictionaryStage):
    """Gives each pair of a verb and a phrase near it a label like ARG0 or TMP, and that label a name.

    dictionary key               value
    (particle, verb)             the phrasal verb, as a predicate
    (predicate, one of `USES`)   another predicate, for the sense that it has in that use
    (predicate, slot)            the label that it usually has there; a slot is a preposition or SUBJECT ...
    (predicate, ALL_LABELS)      its numbered labels
    (predicate or "", label)     the label's name, for this predicate or for any
    """

    kind, layer, provides = "roles", "role", ("role",)
    needs = ("tag", "lemma", "chunk", "relations", "anchor")
    framer = _meanings.RoleFramer

    @classmethod
    def table_of(cls, batch: Batch) -> Mapping[str, Column]:
        return Units.of(batch)

    @classmethod
    def answers(cls, batch: Batch, frame: Frame, corpus: Corpus) -> Answers:
        """A verb without any link was passed over. One that was not has a link to itself."""
        units, links = Units.of(batch), corpus.links[cls.layer]
        annotated = np.isin(units.heads[frame.anchors["head"]], links.ints["head"])
        own = np.flatnonzero(np.isin(links.ints["head"], units.heads))  # not "wants" in [wants to buy]
        links = Table(
            {end: tokens[own] for end, tokens in links.ints.items()}, {"type": links.labels["type"].take(own)}
        )
        return pairs.linked(units, frame, links), annotated
