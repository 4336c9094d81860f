from collections.abc import Mapping
from typing import Any

from mbsp.kernels.text._splitter import Splitter

MAX_SENTENCE_TOKENS: int

class Rules(Splitter):
    """The rule tokenizer, with the word lists of a profile's `tokens` section."""

    def __init__(self, section: Mapping[str, Any]) -> None: ...
