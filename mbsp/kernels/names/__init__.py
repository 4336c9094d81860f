"""Kernels that follow names through a text."""
