class Texts:
    """Where a block's texts begin. Only kernels use it."""
