"""A file's tokens as rows of cells, and the examples that its columns make once their roles are known."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from operator import itemgetter

import numpy as np

from mbsp.corpus import links
from mbsp.data.batch import Batch, Table
from mbsp.data.corpus import Example
from mbsp.data.spans import read_spans, write_spans
from mbsp.data.strings import Column
from mbsp.errors import InputError
from mbsp.stages.phrases import find_phrases

LABEL_ROLES = ("tag", "lemma", "chunk", "entity", "sense")
SPAN_ROLES = ("chunk", "entity")
BLANKS = ("", "_")
SPAN_TAG = re.compile(
    r"(?P<prefix>[BIESLUM])(?:[-_](?P<type>[^\W_].*))?|(?P<first>.+)-(?P<last>[BIESLU])", re.I
)
PREFIXES = {"L": "E", "U": "S", "M": "I"}  # BILOU and BMES, as BIOES
UNTYPED = "SPAN"
EMPTY_ELEMENT = "-NONE-"  # the Treebank's tag for a trace, which no text has
BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
# What the Treebank and mbsp's own writers put for characters that would break their formats.
ESCAPES = {"\\/": "/", "\\*": "*", "&slash;": "/"} | {
    f"&#{code};": chr(code) for code in (*range(33), 61, 124, *range(127, 160), 0x2028, 0x2029)
}
ESCAPE = re.compile(r"\\[/*]|&slash;|&#\d+;")


def unescaped(text: str) -> str:
    if "&" in text or "\\" in text:
        return ESCAPE.sub(lambda match: ESCAPES.get(match[0], match[0]), text)
    return text


def plain_word(word: str) -> str:
    """A word as it stands in running text."""
    return BRACKETS.get(word.upper()) or unescaped(word)


def span_tag(value: str, bare_types: bool = False) -> str | None:
    """A tag of any span scheme as BIOES, or None if it is none. With `bare_types`, PER means I-PER."""
    if value in BLANKS:
        return ""
    if value in ("O", "o", "0"):
        return "O"
    if not (match := SPAN_TAG.fullmatch(value)):
        return f"I-{value}" if bare_types else None
    prefix = (match["prefix"] or match["last"]).upper()
    return f"{PREFIXES.get(prefix, prefix)}-{unescaped(match['type'] or match['first'] or UNTYPED)}"


def converted(values: Sequence[str], convert: Callable[[str], str]) -> list[str]:
    table = {value: convert(value) for value in set(values)}
    return list(map(table.__getitem__, values))


@dataclass
class Sheet:
    name: str  # of the file, for messages
    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # each row's
    bounds: list[int] = field(default_factory=lambda: [0])  # each sentence's first row, and the end

    def add(self, line: int, cells: list[str]) -> None:
        if EMPTY_ELEMENT not in cells:
            self.rows.append(cells)
            self.lines.append(line)

    def add_sentence(self, line: int, rows: Iterable[list[str]]) -> None:
        for cells in rows:
            self.add(line, cells)
        self.end_sentence()

    def end_sentence(self) -> None:
        if self.bounds[-1] < len(self.rows):
            self.bounds.append(len(self.rows))

    def column(self, index: int) -> list[str]:
        return list(map(itemgetter(index), self.rows))

    def error(self, row: int, cause: str) -> InputError:
        return InputError(f"{self.name}:{self.lines[row]}: {cause}")

    def examples(self, columns: Mapping[str, list[str]]) -> list[Example]:
        """One for each sentence, from the values of each role. A column of blanks is no layer."""
        if not self.rows:
            return []
        if "" in columns["word"]:
            raise self.error(columns["word"].index(""), "the word is missing.")
        words = converted(columns["word"], plain_word)
        labels = {
            role: self._labels(role, columns[role], words)
            for role in LABEL_ROLES
            if not set(columns.get(role, ())) <= set(BLANKS)
        }
        examples = [
            Example(
                words[start:end],
                {role: part for role, values in labels.items() if any(part := values[start:end])},
            )
            for start, end in pairwise(self.bounds)
        ]
        if "chunk" in labels and columns.keys() & {"relation", "anchor"}:
            for example, found in zip(examples, self._links(columns, labels), strict=True):
                example.links = found
            links.drop_unused(examples)
        return examples

    def _labels(self, role: str, values: list[str], words: list[str]) -> list[str]:
        if role in SPAN_ROLES:
            return self._iob2(role, values)
        if role == "lemma":
            lemmas = converted(values, plain_word)
            return ["" if lemma == "_" != word else lemma for lemma, word in zip(lemmas, words, strict=True)]
        return converted(values, lambda value: "" if value in BLANKS else unescaped(value))

    def _iob2(self, role: str, values: list[str]) -> list[str]:
        distinct = set(values)
        bare_types = not any((span_tag(value) or "")[2:] not in ("", UNTYPED) for value in distinct)
        if wrong := {value for value in distinct if span_tag(value, bare_types) is None}:
            row = min(map(values.index, wrong))
            raise self.error(
                row, f"{values[row]!r} is no {role} tag. These are like B-X, I-X, E-X, S-X or O."
            )
        tags = converted(values, lambda value: span_tag(value, bare_types) or "")
        spans = read_spans(Column.of(tags), np.array(self.bounds, dtype=np.int32))
        return [tag and new for tag, new in zip(tags, write_spans(spans, len(tags)).tolist(), strict=True)]

    def _links(
        self, columns: Mapping[str, list[str]], labels: Mapping[str, list[str]]
    ) -> Iterator[links.Layers]:
        batch = Batch(
            np.array(self.bounds, dtype=np.int32), Table(labels={"word": Column.of([""] * self.bounds[-1])})
        )
        if "tag" in labels:
            batch.tokens.labels["tag"] = Column.of(labels["tag"])
        batch.chunks = read_spans(Column.of(labels["chunk"]), batch.sentence_bounds)
        find_phrases(batch)
        spans = list(zip(batch.chunks.ints["start"].tolist(), batch.chunks.ints["end"].tolist(), strict=True))
        types, heads = batch.chunks.labels["type"].tolist(), batch.chunks.ints["head"].tolist()
        for start, (first, stop) in zip(self.bounds, pairwise(batch.chunk_bounds().tolist()), strict=False):
            relations, anchors = (
                [self._chunk_label(columns.get(role), *span) for span in spans[first:stop]]
                for role in ("relation", "anchor")
            )
            try:
                yield links.between_tokens(
                    types[first:stop],
                    [head - start for head in heads[first:stop]],
                    links.read_relations(relations),
                    links.read_anchors(anchors),
                )
            except InputError as error:
                raise self.error(start, str(error)) from None

    def _chunk_label(self, column: list[str] | None, start: int, end: int) -> str:
        found = sorted(set(column[start:end] if column else ()) - {"O", *BLANKS})
        if len(found) > 1:
            raise self.error(start, f"one chunk has both {found[0]} and {found[1]}. Label its words alike.")
        return "".join(found)
