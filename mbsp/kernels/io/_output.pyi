from collections.abc import Mapping

class Escapes:
    """Replacements of up to 8 bytes for characters below U+00A0, U+2028 and U+2029."""

    def __init__(self, replacements: Mapping[str, str]) -> None: ...
