from mbsp.kernels.cascade._block import Block, Step

class FactStep(Step):
    """Writes the tables `facts` and `extras`, which mbsp/data/batch.py describes."""

    def __init__(self, block: Block) -> None: ...
