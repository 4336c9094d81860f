"""Overlays: what can be laid over a trained stage without its corpus. A domain, a user's list, or lessons."""

import importlib
from typing import Any

from mbsp.stages.overlays.overlay import Overlay

# The kinds that a model file can hold. They are imported only for a model that has them.
_SAVED = {"domain": ("domain", "Domain"), "terms": ("lists", "Terms"), "lexicon": ("lists", "WordTags")}
_LAYERS = {"terms": "entity", "lexicon": "tag"}  # Their kernels take each token to be an instance.


def overlay_from_state(state: dict[str, Any], stage: Any) -> Overlay:
    """The saved overlay that lies over a LearnedStage."""
    module, name = _SAVED[state["kind"]]
    if _LAYERS.get(state["kind"], stage.layer) != stage.layer:
        raise ValueError(f"a list cannot lie over the stage {stage.name}")
    return getattr(importlib.import_module(f"{__name__}.{module}"), name).from_state(state, stage)
