"""Where a mention stands in its clause. Only kernels use it."""
