"""Search for patterns of words, tags, chunks and entities."""

from mbsp.apps.search.pattern import Match, Pattern
from mbsp.apps.search.syntax import PatternError

__all__ = ["Match", "Pattern", "PatternError"]
