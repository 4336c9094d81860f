"""CoNLL-U as text that is already tokenized. Its labels are left aside."""

import re
from collections.abc import Iterator
from itertools import chain

from mbsp.errors import InputError
from mbsp.io.files import lines_of
from mbsp.io.readers import Document, Input, grouped

LONGEST_SENTENCE = 1000

_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:\s+id\s*=\s*(.*\S))?")
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # a multiword token or an empty node


def read_conllu(source: Input) -> Iterator[list[Document]]:
    """A document for each `# newdoc`, with a line for each sentence."""
    return grouped(_documents(source))


def _documents(source: Input) -> Iterator[Document]:
    sentences: list[list[str]] = []
    id, first_line = None, 1
    lines = chain.from_iterable(lines_of(source.blocks()))
    for number, line in enumerate(chain(lines, ["# newdoc"]), 1):
        if new := _NEW_DOCUMENT.match(line):
            if sentences:
                text = "\n".join(" ".join(words) for words in sentences)
                yield source.document(text, id, first_line)._replace(tokenized=True, words=sentences)
            sentences, id, first_line = [], new[1], number
        elif line.strip() and not line.startswith("#"):
            place, word, *_ = [*(line.split("\t") if "\t" in line else line.split()), ""]
            if _NOT_A_WORD.fullmatch(place):
                continue
            if not (place.isdecimal() and word.strip()):
                raise InputError(
                    f"{source.name}:{number}: a line of CoNLL-U starts with a number, a tab and a word."
                )
            if place == "1" or not sentences:
                sentences.append([])
            sentences[-1].append(word.strip())
            if len(sentences[-1]) > LONGEST_SENTENCE:
                raise InputError(
                    f"{source.name}:{number}: a sentence may have {LONGEST_SENTENCE:,} words at most."
                )
