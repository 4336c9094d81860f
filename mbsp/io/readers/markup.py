"""The text that a reader sees in HTML and Markdown, with a blank line after each heading, item and cell."""

import re
from collections.abc import Iterator
from functools import cache
from html.parser import HTMLParser
from typing import Any

from mbsp.io.readers import Document, Input

_BLOCKS = frozenset(
    """
    address article aside blockquote body button caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol p pre section summary
    table td th tr ul
    """.split()
)
_UNSEEN = frozenset("iframe math noscript pre rt script select style svg template textarea title xml".split())
_WITHOUT_END = frozenset("area base br col embed hr img input link meta source track wbr".split())
_ENDED_BY_SIBLING = frozenset("dd dt li p rt td th tr".split())
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.I)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n[\w-]+ ?[:=].*?\n\1[ \t]*(?:\n|\Z)", re.S)
_CHECK_BOX_OR_FOOTNOTE = re.compile(r"(?<=[-*+] )\[[ xX]\] |\[\^[\w-]{1,30}\]:?")


def read_html(source: Input) -> Iterator[list[Document]]:
    """A web page."""
    with source.read_as("HTML"):
        yield [source.document(text_of_html(source.markup()))]


def read_markdown(source: Input) -> Iterator[list[Document]]:
    """CommonMark, with GitHub's tables."""
    text = _CHECK_BOX_OR_FOOTNOTE.sub("", _FRONT_MATTER.sub("", re.sub(r"\r\n?", "\n", source.markup())))
    with source.read_as("Markdown"):
        yield [source.document(text_of_html(_markdown().render(text)))]


def text_of_html(html: str) -> str:
    """The visible text, without scripts and code blocks."""
    page = _Page()
    # A last tag ends the text. `close` would take quadratic time over tags that are never closed.
    page.feed(html.replace("<![", "<!-[") + "<p>")
    page.end_paragraph()
    return "\n\n".join(page.paragraphs)


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.paragraphs: list[str] = []
        self._parts: list[str] = []
        self._unseen, self._depth = "", 0  # the element that is being skipped, and how many of it are open

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._depth:
            self._depth += tag == self._unseen and tag not in _ENDED_BY_SIBLING
            return
        if tag in _BLOCKS:
            self.end_paragraph()
        elif tag == "br":
            self._parts.append("\n")
        if tag in _UNSEEN or (attrs and _is_hidden(tag, dict(attrs))):
            self._unseen, self._depth = tag, 1

    def handle_endtag(self, tag: str) -> None:
        if self._depth:
            self._depth -= tag == self._unseen or (self._unseen, tag) == ("rt", "ruby")
        elif tag in _BLOCKS:
            self.end_paragraph()

    def handle_data(self, data: str) -> None:
        if not self._depth:
            self._parts.append(_SPACES.sub(" ", data))

    def end_paragraph(self) -> None:
        lines = (_SPACES.sub(" ", line).strip() for line in "".join(self._parts).split("\n"))
        if text := "\n".join(lines).strip():
            self.paragraphs.append(text)
        self._parts.clear()


def _is_hidden(tag: str, attributes: dict[str, str | None]) -> bool:
    """An element whose end tag may be left out is never skipped, lest the rest of the page go with it."""
    if tag in _WITHOUT_END or tag in _ENDED_BY_SIBLING or tag in ("html", "body"):
        return False
    is_footnote_mark = tag == "sup" and "ref" in (attributes.get("class") or "")
    return (
        is_footnote_mark
        or "hidden" in attributes
        or bool(_HIDING_STYLE.search(attributes.get("style") or ""))
    )
