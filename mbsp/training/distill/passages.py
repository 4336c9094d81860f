"""Cut documents into the short passages that a teacher labels."""

import re
from collections.abc import Iterable, Iterator

from mbsp.io.documents import Document

Passage = str | tuple[str, ...]  # running text, or the words of one sentence

LONGEST_PASSAGE = 4000  # characters
NO_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\ud800-\udfff]")  # control codes, and halves of characters
BLANK_LINE = re.compile(r"\n\s*\n")
# Where to cut a longer paragraph, from the best place to the worst.
CUTS = tuple(
    map(re.compile, (r"(?s).*[.!?]\s*\n", r"(?s).*(\w{4}[.!?]\s|[。！？।])", r"(?s).*\s", r"(?s).*"))
)


def passages_of(documents: Iterable[Document]) -> Iterator[Passage]:
    """The paragraphs of each document, or its sentences if it is tokenized."""
    for document in documents:
        text = re.sub(r"\r\n?", "\n", NO_TEXT.sub(" ", document.text))
        if document.tokenized:
            yield from (tuple(words) for line in text.split("\n") if (words := line.split()))
        else:
            for paragraph in BLANK_LINE.split(text):
                yield from filter(None, map(str.strip, _pieces(paragraph)))


def _pieces(paragraph: str) -> Iterator[str]:
    start = 0
    while len(paragraph) - start > LONGEST_PASSAGE:
        places = (cut.match(paragraph, start, start + LONGEST_PASSAGE) for cut in CUTS)
        end = next(filter(None, places)).end()
        yield paragraph[start:end]
        start = end
    yield paragraph[start:]
