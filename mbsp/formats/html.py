"""The drawing: words with their tags, coloured chunks and entities, and an arc for each relation.

The browser measures the words and breaks the lines, and no script is needed.
"""

from functools import cache
from pathlib import Path

from mbsp.formats.fields import MARKUP
from mbsp.kernels.cascade._block import Block
from mbsp.kernels.io._writing import Writer

FOOTER = "</div>\n</body>\n</html>\n"


def writer(block: Block) -> Writer:
    """Draws a block's sentences."""
    from mbsp.kernels.io._drawing import DrawingWriter  # The other formats start sooner without these.
    from mbsp.tags import LABELS

    meanings = {kind: {label: info.description for label, info in LABELS[kind].items()} for kind in LABELS}
    return DrawingWriter(block, meanings, MARKUP)


@cache
def style() -> str:
    """The style sheet. Its rules apply only within an element of the class `mbsp`."""
    return Path(__file__).with_name("drawing.css").read_text("utf-8")


def header() -> str:
    """The start of a page that stands alone."""
    return (
        '<!DOCTYPE html>\n<html>\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="color-scheme" content="light dark">\n<title>mbsp</title>\n'
        f'<style>\n{style()}</style>\n</head>\n<body>\n<div class="mbsp">\n'
    )


def fragment(sentences: str) -> str:
    """Drawn sentences, ready to stand inside another page."""
    return f'<style>\n{style()}</style>\n<div class="mbsp">\n{sentences}</div>\n'
