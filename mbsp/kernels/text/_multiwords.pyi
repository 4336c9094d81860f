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
        rules: Ints,  # (n_rules, 6), as `Rule` in the .pxd
        words: Strings,  # those of all rules; for a stem, what is added to it
        usage: HashTable,
        decider: Decider | None,  # None will do for `instances`
    ) -> None: ...
    def instances(
        self,
        chars: CodePoints,
        starts: Ints,  # of the tokens
        ends: Ints,
        firsts: Ints,  # of the sentences to look at, in tokens
        stops: Ints,
        places: Sequence[tuple[str, int]],
    ) -> Ints:
        """A column for each candidate: its token, its rule, and the value of each feature."""
