"""A memory-based shallow parser for text mining."""
