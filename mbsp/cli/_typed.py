"""Arguments that are either a text or the name of a file."""

import os
from collections.abc import Iterator, Sequence

from mbsp.io.documents import Document, Reading, read_documents
from mbsp.io.kinds import KINDS, suffix_of

_SUFFIXES = {".conll", *(suffix for kind in KINDS.values() for suffix in kind.suffixes.split())}


def is_input(argument: str) -> bool:
    """Whether it names a file, a folder or standard input. A mistyped file name is not a one-word text."""
    is_name = len(argument.split()) == 1 and (suffix_of(argument) in _SUFFIXES or argument.endswith(".gz"))
    return argument == "-" or is_name or os.path.exists(argument)  # noqa: PTH110  (It takes any text.)


def text_or_documents(arguments: Sequence[str], reading: Reading) -> Iterator[Document]:
    """Each argument as a text, or else the documents that it names."""
    for argument in arguments:
        if is_input(argument):
            yield from read_documents(argument, reading)
        else:
            yield Document(None, argument, tokenized=reading.tokenized)
