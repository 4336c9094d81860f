"""Strings, hash tables and the tokenizer."""
