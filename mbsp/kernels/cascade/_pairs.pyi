from mbsp.kernels.cascade._framing import Framer

class PairFramer(Framer):
    """Each instance is a focus and the head that it may depend on, both units."""
