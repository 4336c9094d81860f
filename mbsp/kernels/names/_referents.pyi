"""What a text has named so far. Only kernels use it."""
