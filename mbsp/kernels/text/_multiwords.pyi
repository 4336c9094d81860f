from collections.abc import Sequence

from mbsp.data.strings import CodePoints, Ints, Strings
from mbsp.kernels.text._deciding import Decider
from mbsp.learn.hashtable import HashTable

PREFIX_SEED: int
SUFFIX_SEED: int
COLUMNS: dict[str, range]

class Expander:
    def __init__(
        self,
        affixes: HashTable,  # each start of an affix -> 0; a prefix with a suffix -> 1 + their first rule
        rules: Ints,  # (n_rules, 5), as `Rule` in the .pxd
        words: Strings,  # those of all rules; for a stem, what is added to it
        usage: HashTable,
        decider: Decider | None,  # None will do for `instances`
    ) -> None: ...
    def instances(
        self, chars: CodePoints, starts: Ints, ends: Ints, bounds: Ints, places: Sequence[tuple[str, int]]
    ) -> tuple[Ints, Ints, Ints]:
        """Return each candidate's token and rule, and the (n_features, n_candidates) values."""
