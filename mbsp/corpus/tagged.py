"""One sentence a line: word/TAG text, and the slash lines that mbsp writes."""

import re
from collections import Counter
from collections.abc import Sequence

from mbsp.corpus.columns import BREAK, split_spaces
from mbsp.corpus.roles import SKIP, by_role, recognised_roles
from mbsp.corpus.sheet import Sheet
from mbsp.data.corpus import Example
from mbsp.errors import InputError

SEPARATORS = "/_|"
SLASH_ROLES = ("word", "tag", "chunk", SKIP, "relation", "anchor", "lemma", "entity")
COMMENT = re.compile(r"\s*(#(\s|$)|={4,}\s*$|\*x\*)")
MARKS = ("[", "]", "<utt>")  # the Treebank's noun groups, and MBT's sentence ends


def tokens_of(line: str) -> list[str]:
    if COMMENT.match(line) or BREAK.match(line):
        return []
    return [token for token in split_spaces(line) if token not in MARKS]


def separator_of(lines: Sequence[str]) -> str | None:
    """The character that joins labels to most words, if any does."""
    tokens = [token for line in lines for token in tokens_of(line)]
    counts = {separator: sum(separator in token[1:-1] for token in tokens) for separator in SEPARATORS}
    best = max(counts, key=counts.__getitem__)
    return best if 5 * counts[best] > 3 * len(tokens) else None


def read_tagged(name: str, lines: Sequence[str], roles: Sequence[str] | None) -> list[Example]:
    separator = separator_of(lines[:1000]) or "/"
    sentences = [tokens_of(line) for line in lines]
    widths = Counter(token.count(separator) + 1 for tokens in sentences for token in tokens)
    if not widths:
        return []
    # A few words have more fields, for a slash of their own, or fewer, by mistake.
    usual = [size for size, count in widths.items() if size > 1 and 3 * count >= max(widths.values())]
    width = len(roles) if roles else min(usual, default=2)
    # Where lines hold single words or noun groups, blank lines end the sentences.
    wrapped = max(map(len, sentences)) == 1 or any(line.startswith("[ ") for line in lines)
    sheet = Sheet(name)
    for number, (line, tokens) in enumerate(zip(lines, sentences, strict=True), 1):
        from_mbt = line.rstrip().endswith("<utt>")
        for token in tokens:
            cells = token.rsplit(separator, width - 1)
            if len(cells) < width or not all(cells) or (width > 6 and separator in cells[0]):
                raise InputError(
                    f"{name}:{number}: {token[:80]!r} should be {width} fields joined by {separator}, "
                    "like the other words. Inside a word, write a space as &#32; and a slash as &slash;."
                )
            if from_mbt:  # MBT doubles the slash after a word that it does not know.
                cells[0] = cells[0].removesuffix("/") or "/"
            sheet.add(number, cells)
        if not (wrapped and tokens) or from_mbt:
            sheet.end_sentence()
    sheet.end_sentence()
    if not sheet.rows:
        return []
    if roles or width < 7 or width > len(SLASH_ROLES):
        return sheet.examples(by_role(sheet, roles or recognised_roles(sheet)))
    # mbsp fills the field of a stage that it lacks with O, but writes entities only if it has them.
    columns = by_role(sheet, SLASH_ROLES[:width])
    return sheet.examples(
        {
            role: values
            for role, values in columns.items()
            if role in ("word", "entity") or set(values) != {"O"}
        }
    )
