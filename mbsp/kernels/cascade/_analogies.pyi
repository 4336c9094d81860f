from mbsp.data.strings import Column
from mbsp.kernels.cascade._block import Block, Step
from mbsp.learn.analogies import Analogies

LONGEST_ENDING: int
MOST_ANSWERS: int

class FeatureStep(Step):
    """Writes `morph`, and `xpos` if there are own tags. Each answer of the analogies is a row of both."""

    def __init__(
        self,
        block: Block,
        analogies: Analogies,
        features: Column,
        own_tags: Column | None,
        prefixes: list[str],
    ) -> None: ...
