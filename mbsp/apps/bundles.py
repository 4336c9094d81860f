"""Short documents as one text, so that they can be parsed together."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice, tee

from mbsp.io.documents import Document
from mbsp.pipeline import text_groups

_SEPARATOR = "\n\n"  # A blank line always ends a sentence.
_LINE_END = re.compile(r"\r\n?+|\n")


class Bundle:
    """Some documents, and their texts with blank lines between them."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        self.text = _SEPARATOR.join(document.text for document in documents)
        self._starts = [0, *accumulate(len(document.text) + len(_SEPARATOR) for document in documents)]
        self._line_starts = [match.end() for match in _LINE_END.finditer(self.text)]

    def place(self, offset: int) -> tuple[Document, int]:
        """The document at an offset in `text`, and the line of its file: for a record, the record's first."""
        number = bisect_right(self._starts, offset) - 1
        document = self.documents[number]
        if document.id is not None:
            return document, document.line
        first, own = (bisect_right(self._line_starts, place) for place in (self._starts[number], offset))
        return document, document.line + own - first


def bundles(documents: Iterable[Document]) -> Iterator[Bundle]:
    """The documents in order, in bundles of a good size."""
    ahead, behind = tee(documents)
    for texts in text_groups(document.text for document in ahead):
        yield Bundle(list(islice(behind, len(texts))))
