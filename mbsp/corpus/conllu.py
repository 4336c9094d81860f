"""CoNLL-U. Chunks, relations and attachments follow from the dependencies, unless MISC states them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from mbsp.corpus import dependencies
from mbsp.corpus.clauses import clause_links
from mbsp.corpus.columns import choose_splitter, split_spaces
from mbsp.corpus.sheet import BLANKS, Sheet, plain_word
from mbsp.data.corpus import Example, Link, Token
from mbsp.errors import InputError

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
TAG_COLUMNS = {"xpos": XPOS, "upos": UPOS}
UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SPACE SYM VERB X".split()
)
MISC_ROLES = {role: role for role in ("chunk", "relation", "anchor")} | dict.fromkeys(
    ("ner", "ne", "name"), "entity"
)
NOT_A_WORD = re.compile(r"(\d+)([-.])(\d+)")  # a multiword token or an empty node
NEW_PARAGRAPH = re.compile(r"#\s*new(par|doc)\b")
TEXT = re.compile(r"#\s*text\s*=(.*)")


@dataclass
class Writing:
    """What the lines between the words say of how these were written, by the row of the next word."""

    multiwords: dict[int, tuple[int, list[str]]] = field(default_factory=dict)  # how many words; the cells
    texts: dict[int, str] = field(default_factory=dict)
    paragraphs: set[int] = field(default_factory=set)


def looks_like_conllu(lines: Sequence[str]) -> bool:
    split = choose_splitter(lines)
    rows = [cells for line in lines if (cells := split(line)) and not cells[0].startswith("#")]
    return 2 * sum(len(cells) == MISC + 1 and cells[ID][:1].isdigit() for cells in rows) >= max(len(rows), 1)


def read_conllu(name: str, lines: Sequence[str], tag_column: str | None) -> list[Example]:
    """`tag_column` is "xpos" or "upos"; by default XPOS if the file has it."""
    sheet, writing = _words(name, lines)
    columns = {"word": sheet.column(FORM), "lemma": sheet.column(LEMMA)} | _misc_columns(sheet)
    if tag_column is None:
        tag_column = "xpos" if 2 * sheet.column(XPOS).count("_") < len(sheet.rows) else "upos"
    columns["tag"] = sheet.column(TAG_COLUMNS[tag_column])
    examples = sheet.examples(columns)
    # Other schemes in the same ten columns, such as CoNLL-X, have labels that mean other things.
    universal = 2 * sum(cells[UPOS].upper() in UNIVERSAL_TAGS for cells in sheet.rows) > len(sheet.rows)
    has_features = not set(sheet.column(FEATS)) <= set(BLANKS)
    for example, (start, end) in zip(examples, pairwise(sheet.bounds), strict=True):
        example.tokens = _tokens(sheet, writing, start, example.words)
        if not universal:
            continue
        rows = sheet.rows[start:end]
        example.labels["pos"] = ["" if cells[UPOS] in BLANKS else cells[UPOS].upper() for cells in rows]
        if has_features:
            example.labels["morph"] = [cells[FEATS] or "_" for cells in rows]
        if "chunk" not in columns and (heads := _heads(sheet, start, end)):
            _add_syntax(example, rows, heads)
    if not any(link.type for example in examples for link in example.links.get("function", ())):
        for example in examples:
            example.links.pop("function", None)
    return examples


def _words(name: str, lines: Sequence[str]) -> tuple[Sheet, Writing]:
    sheet, writing, split = Sheet(name), Writing(), choose_splitter(lines)
    for number, line in enumerate(lines, 1):
        cells = split(line.lstrip())
        if NEW_PARAGRAPH.match(line):
            writing.paragraphs.add(len(sheet.rows))
        elif text := TEXT.match(line):
            writing.texts[len(sheet.rows)] = text[1].strip()
        if not cells or cells[ID].startswith("-DOCSTART-"):
            sheet.end_sentence()
        if not cells or cells[ID].startswith(("#", "-DOCSTART-")) or cells[ID].upper() == "ID":
            continue
        if len(cells) != MISC + 1 and len(spaced := split_spaces(line)) == MISC + 1:
            cells = spaced
        if numbers := NOT_A_WORD.fullmatch(cells[ID]):
            if numbers[2] == "-" and len(cells) > FORM and cells[FORM]:
                writing.multiwords[len(sheet.rows)] = int(numbers[3]) - int(numbers[1]) + 1, cells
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
    return sheet, writing


def _tokens(sheet: Sheet, writing: Writing, start: int, words: list[str]) -> list[Token]:
    """The sentence's text says where spaces are, if it fits the tokens; otherwise SpaceAfter does."""
    tokens, row, end = [], start, start + len(words)
    while row < end:
        size, cells = writing.multiwords.get(row, (1, sheet.rows[row]))
        if not 0 < size <= end - row:
            raise sheet.error(row, f"the multiword token {cells[ID]} does not fit its sentence.")
        text = words[row - start] if size == 1 else plain_word(cells[FORM])
        tokens.append(Token(text, size, "" if "SpaceAfter=No" in cells[-1] else " "))
        row += size
    tokens = _spaced_as(writing.texts.get(start, ""), tokens)
    if end in writing.paragraphs:
        tokens[-1] = tokens[-1]._replace(after="\n\n")
    return tokens


def _spaced_as(text: str, tokens: list[Token]) -> list[Token]:
    spaced, place = [], 0
    for token in tokens:
        if not text.startswith(token.text, place):
            return tokens
        end = place = place + len(token.text)
        while text[place : place + 1].isspace():
            place += 1
        after = " " if place > end else ""
        spaced.append(token if after == token.after else token._replace(after=after))
    return [*spaced[:-1], tokens[-1]]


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


def _heads(sheet: Sheet, start: int, end: int) -> list[int] | None:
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
    return heads


def _add_syntax(example: Example, rows: list[list[str]], heads: list[int]) -> None:
    tree = dependencies.Tree(
        [cells[UPOS].upper() for cells in rows],
        [cells[XPOS] for cells in rows],
        [cells[FORM if cells[LEMMA] in BLANKS else LEMMA] for cells in rows],
        heads,
        [cells[DEPREL].lower() for cells in rows],
        [cells[FEATS] for cells in rows],
    )
    example.labels["chunk"] = dependencies.chunks(tree)
    example.links = {
        "relation": dependencies.relations(tree),
        "attachment": dependencies.attachments(tree),
        "function": dependencies.functions(tree),
        "link": clause_links(tree),
        "dependency": [
            Link(word if head < 0 else head, word, tree.deprels[word]) for word, head in enumerate(heads)
        ],
    }
