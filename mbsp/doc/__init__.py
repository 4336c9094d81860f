"""A parsed text as Python objects."""
