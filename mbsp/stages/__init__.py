"""The stages of the cascade. A model file names each by its kind, never by code to import."""

import importlib
from typing import Any

from mbsp.errors import ModelError
from mbsp.stages.facts import FactFinder, LinkFinder
from mbsp.stages.functions import FunctionTagger
from mbsp.stages.lemmatizer import Lemmatizer
from mbsp.stages.lexicon import Lexicon
from mbsp.stages.morphology import FeatureFinder, InflectionTagger, UniversalTagger
from mbsp.stages.names import NameKeeper
from mbsp.stages.relations import Attacher, RelationFinder
from mbsp.stages.roles import RoleLabeler
from mbsp.stages.senses import SenseTagger
from mbsp.stages.sequence import Chunker, EntityTagger, Tagger
from mbsp.stages.triples import TripleFinder

# In the order of the cascade.
STAGES: tuple[Any, ...] = (
    Lexicon, Tagger, InflectionTagger, FeatureFinder, Lemmatizer, Chunker, UniversalTagger,
    RelationFinder, Attacher, FunctionTagger, TripleFinder,
    EntityTagger, NameKeeper, LinkFinder, FactFinder, SenseTagger, RoleLabeler,
)  # fmt: skip


def stage_class(kind: str) -> Any:
    """A kind such as "extract.mbl" is found in the package that is built on this one, and only on demand."""
    extracting = str(kind).startswith("extract.")
    for stage in importlib.import_module("mbsp.extract.stages").STAGES if extracting else STAGES:
        if stage.kind == kind:
            return stage
    raise ModelError(f"the model has a stage of kind {kind!r}, which this version of mbsp does not know")
