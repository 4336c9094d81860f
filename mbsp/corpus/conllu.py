"""CoNLL-U. Chunks, relations and attachments follow from the dependencies, unless MISC states them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from mbsp.corpus import dependencies
from mbsp.corpus.columns import choose_splitter, split_spaces
from mbsp.corpus.sheet import BLANKS, Sheet
from mbsp.data.corpus import Example
from mbsp.errors import InputError

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
TAG_COLUMNS = {"xpos": XPOS, "upos": UPOS}
UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SPACE SYM VERB X".split()
)
MISC_ROLES = {role: role for role in ("chunk", "relation", "anchor")} | dict.fromkeys(
    ("ner", "ne", "name"), "entity"
)
NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # a multiword token or an empty node


def looks_like_conllu(lines: Sequence[str]) -> bool:
    split = choose_splitter(lines)
    rows = [cells for line in lines if (cells := split(line)) and not cells[0].startswith("#")]
    return 2 * sum(len(cells) == MISC + 1 and cells[ID][:1].isdigit() for cells in rows) >= max(len(rows), 1)


def read_conllu(name: str, lines: Sequence[str], tag_column: str | None) -> list[Example]:
    sheet = _words(name, lines)
    columns = {"word": sheet.column(FORM), "lemma": sheet.column(LEMMA)} | _misc_columns(sheet)
    if tag_column is None:
        tag_column = "xpos" if 2 * sheet.column(XPOS).count("_") < len(sheet.rows) else "upos"
    columns["tag"] = sheet.column(TAG_COLUMNS[tag_column])
    examples = sheet.examples(columns)
    # Other schemes in the same ten columns, such as CoNLL-X, have labels that mean other things.
    universal = 2 * sum(cells[UPOS].upper() in UNIVERSAL_TAGS for cells in sheet.rows) > len(sheet.rows)
    if universal and "chunk" not in columns:
        for example, (start, end) in zip(examples, pairwise(sheet.bounds), strict=True):
            if tree := _tree(sheet, start, end):
                example.labels["chunk"] = dependencies.chunks(tree)
                example.links["relation"] = dependencies.relations(tree)
                example.links["attachment"] = dependencies.attachments(tree)
    return examples


def _words(name: str, lines: Sequence[str]) -> Sheet:
    sheet, split = Sheet(name), choose_splitter(lines)
    for number, line in enumerate(lines, 1):
        cells = split(line.lstrip())
        if not cells or cells[ID].startswith("-DOCSTART-"):
            sheet.end_sentence()
        if not cells or cells[ID].startswith(("#", "-DOCSTART-")) or cells[ID].upper() == "ID":
            continue
        if len(cells) != MISC + 1 and len(spaced := split_spaces(line)) == MISC + 1:
            cells = spaced
        if NOT_A_WORD.fullmatch(cells[ID]):
            continue
        if len(cells) != MISC + 1:
            raise InputError(
                f"{name}:{number}: CoNLL-U has 10 columns between tabs, but this line has {len(cells)}."
            )
        if cells[ID] == "1":
            sheet.end_sentence()
        if cells[ID] != str(expected := len(sheet.rows) - sheet.bounds[-1] + 1):
            raise InputError(f"{name}:{number}: expected word number {expected} but found {cells[ID]!r}.")
        sheet.add(number, cells)
    sheet.end_sentence()
    return sheet


def _misc_columns(sheet: Sheet) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for row, cells in enumerate(sheet.rows):
        for entry in cells[MISC].split("|"):
            key, _, value = entry.partition("=")
            if value and (role := MISC_ROLES.get(key.lower())):
                if role not in columns:
                    columns[role] = ["O"] * len(sheet.rows)
                columns[role][row] = value
    return columns


def _tree(sheet: Sheet, start: int, end: int) -> dependencies.Tree | None:
    """None for a sentence that is not wholly parsed."""
    rows = sheet.rows[start:end]
    if any(cells[HEAD] in BLANKS or cells[DEPREL] in BLANKS for cells in rows):
        return None
    for row, cells in enumerate(rows, start):
        if not cells[HEAD].isdecimal() or int(cells[HEAD]) > len(rows):
            raise sheet.error(
                row, f"the head {cells[HEAD]!r} is not one of this sentence's {len(rows)} words."
            )
    heads = [int(cells[HEAD]) - 1 for cells in rows]
    ancestors = [*heads, -1]
    for _ in range(len(heads).bit_length()):
        ancestors = [ancestors[ancestor] for ancestor in ancestors]
    if max(ancestors) >= 0:
        raise sheet.error(start + max(ancestors), "the heads of this word lead back to it, not to the root.")
    return dependencies.Tree(
        [cells[UPOS].upper() for cells in rows],
        [cells[XPOS] for cells in rows],
        [cells[FORM if cells[LEMMA] in BLANKS else LEMMA] for cells in rows],
        heads,
        [cells[DEPREL].lower() for cells in rows],
    )
