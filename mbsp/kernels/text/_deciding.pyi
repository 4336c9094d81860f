from collections.abc import Sequence

from mbsp.learn.tries.backoff import Backoff

class Decider:
    def __init__(
        self,
        passes: Sequence[tuple[Sequence[tuple[str, int]], float, Backoff]],  # features, margin, tries
        reaches: dict[str, range],  # the columns in order, each with the offsets that it allows
        n_outcomes: int,
    ) -> None:
        """A pass is asked only if the best outcome so far leads by less than its margin, in nats."""
