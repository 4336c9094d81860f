"""Threads and optional packages, for any layer to use."""
