"""Libraries that only some features need."""

import importlib
from types import ModuleType

from mbsp.errors import MbspError


def require(module: str, extra: str) -> ModuleType:
    """Import a module, or say how to install the extra that has it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MbspError(
            f'this needs {error.name}. In your clone of mbsp, run: pip install ".[{extra}]"'
        ) from None
