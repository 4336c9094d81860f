"""What an ontology needs to know of a model's language."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mbsp.apps.parsing import knows_english
from mbsp.data.batch import Batch
from mbsp.formats.upos import universal_tags
from mbsp.lang.profile import english_profile
from mbsp.pipeline import Pipeline
from mbsp.stages.tokens import is_one_of

Section = Mapping[str, Any]


def section_of(pipeline: Pipeline) -> Section:
    """The profile's section `ontology`. An English model that was saved without one gets today's."""
    return pipeline.profile.get("ontology") or (
        english_profile()["ontology"] if knows_english(pipeline) else {}
    )


def adjectives(batch: Batch, section: Section) -> NDArray[np.bool_]:
    """By the profile's tags, or else by the universal one."""
    if listed := section.get("tags", {}).get("adjective"):
        return is_one_of(batch.tokens.labels["tag"], *listed)
    return is_one_of(universal_tags(batch), "ADJ")
