"""Arguments that are either a text or the name of a file."""

import os

from mbsp.io.documents import Reading, read_documents
from mbsp.io.kinds import KINDS, suffix_of

_SUFFIXES = {".conll", *(suffix for kind in KINDS.values() for suffix in kind.suffixes.split())}


def text_or_file(argument: str, encoding: str) -> str:
    """The argument, or the documents that it names with a blank line between them.

    A mistyped file name is an error, not a one-word text.
    """
    is_name = len(argument.split()) == 1 and (suffix_of(argument) in _SUFFIXES or argument.endswith(".gz"))
    if argument == "-" or is_name or os.path.isfile(argument):  # noqa: PTH113  (It takes a text of any length.)
        return "\n\n".join(document.text for document in read_documents(argument, Reading(encoding=encoding)))
    return argument
