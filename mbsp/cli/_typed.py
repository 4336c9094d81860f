"""Arguments that are either a text or the name of a file."""

import os
import re

from mbsp.io.files import read_text

FILE_NAME = re.compile(r"\S+\.(txt|gz|jsonl|json|conllu?|md|tsv)", re.I)


def text_or_file(argument: str, encoding: str) -> str:
    """A mistyped file name is an error, not a one-word text."""
    named = argument == "-" or os.path.isfile(argument) or FILE_NAME.fullmatch(argument)  # noqa: PTH113
    return read_text(argument, encoding) if named else argument
