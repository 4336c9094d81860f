"""The text of a PDF. It has only lines, so paragraphs are inferred from where and how large those are."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from statistics import median_low
from typing import Any, NamedTuple

from mbsp.errors import InputError
from mbsp.io.readers import Document, Input

WIDE_GAP = 1.3  # times the usual distance between lines
SHORT_LINE, FULL_LINE = 0.7, 0.95  # of the usual width
OTHER_SIZE, HEADING_SIZE = 1.1, 1.35  # ratios between the letters of two lines

_BREAK_HYPHEN = "\ufffe"  # PDFium's mark for a hyphen at the end of a line
_LINE = re.compile(rf"\S[^\r\n{_BREAK_HYPHEN}]*{_BREAK_HYPHEN}?")
_BROKEN_WORD = re.compile(rf"(?<!\w)(\w+){_BREAK_HYPHEN} (\w+)")


class _Line(NamedTuple):
    text: str
    width: float
    bottom: float
    size: float


def read_pdf(source: Input) -> Iterator[list[Document]]:
    """All the pages as one text, without page numbers and running heads."""
    pdfium = source.library("pypdfium2")
    with source.read_as("a PDF"), closing(pdfium.PdfDocument(source.data())) as pdf:
        pages = [_lines(page) for page in pdf]
    lines = [line for page in _without_margins(pages) for line in page]
    if not lines:
        raise InputError(f"{source.name}: this PDF has no text. If it is a scan, run OCR on it first.")
    yield [source.document(_mended(_joined(lines)))]


def _lines(page: Any) -> list[_Line]:
    lines = []
    with closing(page), closing(page.get_textpage()) as characters:
        text, last = characters.get_text_range().replace("\x02", _BREAK_HYPHEN), characters.count_chars() - 1
        for found in _LINE.finditer(text):
            words = found[0].rstrip()
            left, bottom, _, top = characters.get_charbox(min(found.start(), last), loose=True)
            right = characters.get_charbox(min(found.start() + len(words) - 1, last), loose=True)[2]
            lines.append(_Line(words, right - left, bottom, top - bottom))
    return lines


def _without_margins(pages: list[list[_Line]]) -> list[list[_Line]]:
    """Drop a page's first or last line if it is a number, or if many pages have it but for a number."""

    def pattern(line: _Line) -> str:
        return re.sub(r"\d+", "0", line.text)

    for end in (0, -1):
        # On a page with hardly any lines, a repeated one is the text itself.
        full = [page for page in pages if len(page) > 2]
        counts = Counter(pattern(page[end]) for page in full)
        for page in full:
            shape = pattern(page[end])
            # The head of a chapter is on fewer pages, but has their numbers at one end.
            least = 2 if re.fullmatch(r"0 .*|.* 0", shape) else max(len(pages) // 2, 2)
            is_running = counts[shape] > least and shape[-1] not in ".!?"
            if is_running or re.fullmatch(r"(?i)(?:page )?[- ]*0(?: of 0|/0)?[- ]*", shape):
                del page[end]
    return pages


def _joined(lines: Sequence[_Line]) -> str:
    gaps = [above.bottom - below.bottom for above, below in pairwise(lines)]
    usual_gap = median_low([gap for gap in gaps if gap > 0] or [0])
    usual_width = sorted(line.width for line in lines)[len(lines) * 3 // 4]
    parts = [lines[0].text]
    for (above, below), gap in zip(pairwise(lines), gaps, strict=True):
        goes_on = below.text[0].islower() or above.text.endswith((_BREAK_HYPHEN, ","))
        is_resized = max(above.size, below.size) > OTHER_SIZE * min(above.size, below.size)
        # A full line may merely start in another font than the next.
        is_short = above.width < (FULL_LINE if is_resized else SHORT_LINE) * usual_width
        is_apart = gap > WIDE_GAP * usual_gap or is_short or above.size > HEADING_SIZE * below.size
        parts += [" " if goes_on else "\n\n" if is_apart else "\n", below.text]
    return "".join(parts)


def _mended(text: str) -> str:
    """Join a word that the end of a line broke. It keeps its hyphen if the text spells it so elsewhere."""
    hyphenated = set(re.findall(r"(?<!\w)\w+-\w+", text.lower()))

    def whole(found: re.Match[str]) -> str:
        spelled = f"{found[1]}-{found[2]}"
        return spelled if spelled.lower() in hyphenated or not found[2][0].islower() else found[1] + found[2]

    return _BROKEN_WORD.sub(whole, text).replace(_BREAK_HYPHEN, "-")
