from mbsp.kernels.cascade._block import Step

class PhraseFinder(Step):
    """Gives chunks the columns `head` and `pnp`."""
