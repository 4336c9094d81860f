from mbsp.kernels.cascade._block import Step

class Writer(Step):
    """A step that writes its block's sentences in one format. `Plan.render` runs it."""
