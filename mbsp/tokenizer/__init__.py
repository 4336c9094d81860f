"""Text to a Batch of tokens and sentences, with exact offsets."""

from mbsp.kernels.text._splitter import Splitter
from mbsp.kernels.text._tokenize import MAX_SENTENCE_TOKENS
from mbsp.tokenizer.splitters import forms_of, splitter_of
from mbsp.tokenizer.streams import tokenize_in_parts, tokenize_stream
from mbsp.tokenizer.texts import tokenize, tokenize_many
from mbsp.tokenizer.words import from_words, join_words

__all__ = [
    "MAX_SENTENCE_TOKENS",
    "Splitter",
    "forms_of",
    "from_words",
    "join_words",
    "splitter_of",
    "tokenize",
    "tokenize_in_parts",
    "tokenize_many",
    "tokenize_stream",
]
