"""Search features and learner settings together, and compare two systems."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mbsp.optimize.comparison import compare
    from mbsp.optimize.instances import optimize
    from mbsp.optimize.stage import compare_stages, optimize_stage

__all__ = ["compare", "compare_stages", "optimize", "optimize_stage"]
_MODULES = {"compare": "comparison", "optimize": "instances"}


def __getattr__(name: str) -> Any:
    """A search on an instance file should not wait for the cascade's imports."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES.get(name, 'stage')}"), name)
