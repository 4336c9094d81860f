from mbsp.kernels.cascade._block import Block, Step

class ResolvingStep(Step):
    """Runs the step that writes facts, and puts names in them. It hands on its memory under `name`."""

    def __init__(self, block: Block, name: str, facts: Step) -> None: ...
