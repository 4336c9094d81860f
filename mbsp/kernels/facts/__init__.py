"""The kernels that make facts, and that tell whether a clause holds."""
