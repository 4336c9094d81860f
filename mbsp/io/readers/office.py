"""Word documents."""

import zipfile
from collections.abc import Iterator
from typing import Any, BinaryIO

from mbsp.io.readers import MARKUP_COST, Document, Input

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CHARACTERS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# Formatting, text that tracked changes took out, and the second copy of a text box for old versions of Word.
_UNSEEN = {
    f"{_W}pPr",
    f"{_W}del",
    f"{_W}moveFrom",
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}


def read_docx(source: Input) -> Iterator[list[Document]]:
    """The paragraphs of the body, with those in tables and text boxes."""
    docx = source.library("docx")
    paragraphs: list[list[str]] = []
    with source.read_as("a Word document"), source.seekable() as file:
        check_unpacked_size(source, file, MARKUP_COST)
        _gather(docx.Document(file).element.body, paragraphs, [])
    texts = ("".join(parts).strip() for parts in paragraphs)
    yield [source.document("\n\n".join(filter(None, texts)))]


def check_unpacked_size(source: Input, file: BinaryIO, xml_cost: int = 1) -> None:
    """An Office file is a ZIP archive, and a small one can unpack to fill the memory."""
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
    source.check_size(sum(part.file_size for part in members if part.filename.endswith(".xml")), xml_cost)
    source.check_size(sum(part.file_size for part in members))


def _gather(element: Any, paragraphs: list[list[str]], parts: list[str]) -> None:
    for child in element:
        if child.tag == f"{_W}p":
            paragraphs.append([])
            _gather(child, paragraphs, paragraphs[-1])
        elif child.tag == f"{_W}t":
            parts.append(child.text or "")
        elif child.tag in _CHARACTERS:
            parts.append(_CHARACTERS[child.tag])
        elif child.tag not in _UNSEEN:
            _gather(child, paragraphs, parts)
