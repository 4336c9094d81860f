"""Matches written out: as a concordance, JSON Lines or CSV."""

import json
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from mbsp.apps.search.pattern import Hits, Pattern
from mbsp.data.rows import spread
from mbsp.data.strings import Column, Ints, Strings, code_points
from mbsp.formats import Rendered
from mbsp.formats.csv import quoted
from mbsp.formats.fields import AS_IS, IN_JSON, constant, each_row, escapes
from mbsp.io.escaping import csv_bytes
from mbsp.io.files import TEXT, FileKind
from mbsp.jobs.pieces import Piece
from mbsp.jobs.work import Task
from mbsp.kernels.io import _render
from mbsp.kernels.io._render import Section

CONTEXT = 32  # characters on either side of a match in a concordance
MATCH_WIDTH = 24

_ONE_LINE = escapes(named=dict.fromkeys("\t\n\v\f\r\x85\u2028\u2029", " "))
_BRACKETS, _BOLD_RED = ("[", "]"), ("\x1b[1;31m", "\x1b[0m")
_KINDS = {
    "jsonl": FileKind("a list of matches", rb'\{("(file|id)":.*?,)*"start":\d+,"end":\d+,"text":'),
    "csv": FileKind("a list of matches", rb"file,id,start,end,text,"),
}


class Places:
    """Where the matches of a piece lie in its texts."""

    def __init__(self, piece: Piece, hits: Hits) -> None:
        self._piece, self._hits = piece, hits
        self._chars = code_points("".join(piece.texts))
        bounds = hits.batch.sentence_bounds
        parsed = np.searchsorted(bounds, hits.spans[:, 0, 0], side="right") - 1
        self.sentences = hits.sentences[parsed]  # of each match, as numbered in the piece
        self.passages = spread(each_row(len(piece.texts)), piece.origin.bounds)[self.sentences]
        self._shifts = np.array([0, *accumulate(map(len, piece.texts))], dtype=np.int32)[self.passages]
        self.sentence_starts, self.sentence_ends = self.offsets(bounds[parsed], bounds[parsed + 1])

    def offsets(self, firsts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """Where these runs of tokens start and end in their passages; -1 where `firsts` is."""
        offsets, absent = self._hits.batch.tokens.ints, np.int32(-1)
        return (
            np.where(firsts < 0, absent, offsets["start"][firsts]),
            np.where(firsts < 0, absent, offsets["end"][np.maximum(ends - 1, 0)]),
        )

    def group(self, number: int) -> tuple[Ints, Ints]:
        """The offsets of a group in each match; for 0, of the whole."""
        return self.offsets(*self._hits.spans[:, number].T)

    def texts(self, starts: Ints, ends: Ints) -> Column:
        """The text between these offsets, for each match."""
        return Column.of_spans(self._chars, self._shifts + starts.clip(0), self._shifts + ends.clip(0))

    def sentence_texts(self) -> Column:
        """The sentence of each match."""
        _, firsts, codes = np.unique(self.sentences, return_index=True, return_inverse=True)
        starts, ends = ((self._shifts + edge)[firsts] for edge in (self.sentence_starts, self.sentence_ends))
        return Column.of_spans(self._chars, starts, ends).take(codes)


def group_titles(pattern: Pattern) -> list[str]:
    """A heading for each of a pattern's groups."""
    return [name or f"group_{number}" for number, name in enumerate(pattern.names, 1)]


@dataclass(frozen=True)
class Listing(Task):
    """The task of `mbsp search`."""

    pattern: Pattern
    file: str | None = None  # of the matches that have neither an id nor a file
    colour: bool = False

    def __call__(self, piece: Piece) -> Rendered | list[bytes]:
        hits = self.pattern.scan(piece.batch)
        if not len(hits.spans):
            return [b""] * len(piece.texts)
        places = Places(piece, hits)
        layout = {"table": self._concordance, "jsonl": self._jsonl, "csv": self._csv}[self.format]
        data, bounds = _render.render(layout(piece, places))
        return Rendered(
            data, bounds[np.searchsorted(places.sentences, np.arange(piece.origin.bounds[-1] + 1))]
        )

    def header(self) -> str:
        titles = ["file", "id", "start", "end", "text", *group_titles(self.pattern), "sentence"]
        return csv_bytes([titles]).decode() if self.format == "csv" else ""

    def kind(self) -> FileKind:
        return _KINDS.get(self.format, TEXT)

    def _sources(self, piece: Piece) -> list[dict[str, object]]:
        """The file and id of each passage, as far as it has them."""
        sources: list[dict[str, object]] = []
        for passage in piece.origin.passages:
            source = {"file": passage.file or (self.file if passage.id is None else None), "id": passage.id}
            sources.append({key: value for key, value in source.items() if value is not None})
        return sources

    def _concordance(self, piece: Piece, places: Places) -> list[Section]:
        starts, ends = places.group(0)
        lefts = np.maximum(places.sentence_starts, starts - CONTEXT)
        margins = np.maximum(starts + MATCH_WIDTH + CONTEXT, ends + CONTEXT // 2)
        rights = np.minimum(places.sentence_ends, margins)
        sources = Strings.of("".join(f"{value}:" for value in row.values()) for row in self._sources(piece))
        fields = [
            _render.spaces(CONTEXT - (starts - lefts)),
            _render.text(places.texts(lefts, starts), _ONE_LINE),
            _render.text(places.texts(starts, ends), _ONE_LINE, *(_BOLD_RED if self.colour else _BRACKETS)),
            _render.text(places.texts(ends, rights), _ONE_LINE),
            _render.spaces(margins - rights + 2),
            _render.text(Column(places.passages, sources), _ONE_LINE),
            _render.number(starts, base=piece.origin.offset),
        ]
        return [Section(each_row(len(starts)), fields, closing="\n")]

    def _jsonl(self, piece: Piece, places: Places) -> list[Section]:
        def span(number: int, opening: str) -> list[_render.Field]:
            starts, ends = places.group(number)
            return [
                _render.number(
                    starts, f'{opening}"start":', "", f'{opening}"start":null', piece.origin.offset
                ),
                _render.number(ends, ',"end":', "", ',"end":null', piece.origin.offset),
                _render.text(places.texts(starts, ends), IN_JSON, ',"text":"', '"', ',"text":null'),
            ]

        count = len(places.sentences)
        sources = Strings.of(
            "".join(f'"{key}":{json.dumps(value)},' for key, value in row.items())
            for row in self._sources(piece)
        )
        fields = [
            _render.text(Column(places.passages, sources), AS_IS),
            *span(0, ""),
            constant(count, ',"groups":['),
        ]
        for number, name in enumerate(self.pattern.names, 1):
            closing = f',"name":{json.dumps(name)}}}' if name else "}"
            fields += [*span(number, ",{" if number > 1 else "{"), constant(count, closing)]
        fields.append(_render.text(places.sentence_texts(), IN_JSON, '],"sentence":"', '"'))
        return [Section(each_row(count), fields, "{", closing="}\n")]

    def _csv(self, piece: Piece, places: Places) -> list[Section]:
        fields, sources = [], self._sources(piece)
        for key in ("file", "id"):
            names = Strings.of(str(source.get(key, "")) for source in sources)
            fields += quoted(Column(places.passages, names), "", ",")
        starts, ends = places.group(0)
        fields.append(_render.number(starts, base=piece.origin.offset))
        fields.append(_render.number(ends, ",", base=piece.origin.offset))
        for number in range(len(self.pattern.names) + 1):
            fields += quoted(places.texts(*places.group(number)))
        return [Section(each_row(len(starts)), fields + quoted(places.sentence_texts()), closing="\r\n")]
