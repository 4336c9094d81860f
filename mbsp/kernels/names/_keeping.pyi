from mbsp.kernels.cascade._block import Block, Step

class KeepingStep(Step):
    """Gives names the types that they had earlier. It hands on its memory under `name`."""

    def __init__(self, block: Block, name: str) -> None: ...
