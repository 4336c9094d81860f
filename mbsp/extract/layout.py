"""An extractor's first stage: it notes the white space between tokens, and splits words where spans do."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch, Table
from mbsp.data.strings import CodePoints, Column, Ints, Strings, ranges
from mbsp.io.modelfile import array
from mbsp.kernels.text import _spelling
from mbsp.learn.labeling.features import respell

GAPS = Strings.of(["none", "space", "wide", "line", "indent", "paragraph", "text"])
NONE, SPACE, WIDE, LINE, INDENT, PARAGRAPH, TEXT = range(len(GAPS))

LONGEST_SPLIT = 64  # Longer words stay whole, which bounds the length of a sentence.
LEAST_SHARE = 0.02  # of the places of one kind inside words, at which a span must start or end ...
SHARE_IF_ONCE = 0.25  # ... or this many, if only one span does


@dataclass(frozen=True, eq=False)
class GapMarker:
    """Gives each token the `gap` before it. Later stages find lines and texts by that column."""

    cuts: NDArray[np.int64]  # the kinds of place at which words are split

    kind, name = "extract.layout", "layout"
    requires, provides = ("word",), ("gap",)
    optional = False
    context = 4_000_000  # A stream is gathered to this many characters, so that a file is one document.

    @classmethod
    def learn(cls, batch: Batch, edges: Ints) -> Self:
        """`edges` are where spans start and end, as offsets in the batch's joined text."""
        words, starts = batch.tokens.labels["word"], joined_starts(batch)
        places, owners, kinds = _inner_places(words.names)
        distinct, kinds = np.unique(kinds, return_inverse=True)
        seen = np.bincount(kinds, np.bincount(words.codes)[owners], len(distinct))
        tokens = np.maximum(np.searchsorted(starts, edges, side="right") - 1, 0)
        depths, codes = edges - starts[tokens], words.codes[tokens]
        inside = (depths > 0) & (depths < np.diff(words.names.offsets)[codes])
        wanted = np.bincount((words.names.offsets[codes] + depths)[inside], minlength=len(words.names.chars))
        used = np.bincount(kinds, wanted[places], len(distinct))
        return cls(distinct[used >= seen * np.where(used > 1, LEAST_SHARE, SHARE_IF_ONCE)])

    def __call__(self, batch: Batch) -> None:
        if "chars" not in batch.memo:  # A corpus has sentences of given words, and no text.
            gaps = np.full(len(batch), SPACE, dtype=np.int32)
            gaps[batch.sentence_bounds[:-1]] = TEXT
        else:
            gaps = self._split(batch, _gaps(batch)) if len(self.cuts) else _gaps(batch)
        batch.tokens.labels["gap"] = Column(gaps, GAPS)

    def _split(self, batch: Batch, gaps: Ints) -> Ints:
        """Cut each distinct word once, and put its pieces in the place of its tokens."""
        words = batch.tokens.labels["word"]
        places, _, kinds = _inner_places(words.names)
        offsets = words.names.offsets
        edges = np.sort(np.append(offsets, places[np.isin(kinds, self.cuts)]))
        first_pieces = np.searchsorted(edges, offsets).astype(np.int32)
        tokens, pieces = ranges(first_pieces[words.codes], first_pieces[words.codes + 1])
        depths = edges[pieces] - offsets[words.codes[tokens]]
        starts = batch.tokens.ints["start"][tokens] + depths
        batch.tokens = Table(
            {"start": starts, "end": starts + np.diff(edges)[pieces]},
            {"word": Column.of_spans(words.names.chars, edges[:-1], edges[1:]).take(pieces)},
        )
        batch.sentence_bounds = np.searchsorted(tokens, batch.sentence_bounds).astype(np.int32)
        if batch.text_bounds is not None:
            batch.text_bounds = np.searchsorted(tokens, batch.text_bounds).astype(np.int32)
        return np.where(depths > 0, np.int32(NONE), gaps[tokens])

    def state(self) -> dict[str, Any]:
        return {"cuts": self.cuts}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(array(state, "cuts", np.int64))


def bounds_at(batch: Batch, gap: int) -> Ints:
    """The token bounds of the batch's lines (LINE), paragraphs or texts. A text without tokens has none."""
    opens = batch.tokens.labels["gap"].map(lambda name: name in GAPS.items[gap:])
    opens[0] = True
    return np.append(np.flatnonzero(opens), len(batch)).astype(np.int32)


def joined_starts(batch: Batch) -> Ints:
    """The tokens' offsets in `memo["chars"]`, which may hold several texts."""
    starts = batch.tokens.ints["start"]
    if batch.text_bounds is None or "text_starts" not in batch.memo:
        return starts
    return starts + np.repeat(batch.memo["text_starts"][:-1], np.diff(batch.text_bounds))


def character_shapes(chars: CodePoints) -> CodePoints:
    """`X` for each capital, `x` for any other letter and `0` for a digit. A mark stands for itself."""
    return _spelling.respelled(chars, np.arange(len(chars) + 1, dtype=np.int32), ["shape"])[0]


def is_alphanumeric(shapes: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Which `character_shapes` of lower-cased text are letters or digits."""
    return (shapes == ord("x")) | (shapes == ord("0"))


def _gaps(batch: Batch) -> Ints:
    chars: CodePoints = batch.memo["chars"]
    starts = joined_starts(batch)
    ends = starts + batch.tokens.ints["end"] - batch.tokens.ints["start"]
    widths = starts - np.append(np.int32(0), ends[:-1])
    gaps = np.minimum(widths, WIDE)
    gaps[(widths > 0) & (chars[starts - 1] == ord("\t"))] = WIDE

    breaks = np.flatnonzero((chars - np.uint32(10) < 4) | (chars - np.uint32(0x2028) < 2) | (chars == 0x85))
    following = chars[np.minimum(breaks + 1, len(chars) - 1)]
    breaks = breaks[(chars[breaks] != ord("\r")) | (following != ord("\n"))]
    breaks = breaks[breaks < starts[-1]]
    tokens = np.searchsorted(starts, breaks)
    gaps[tokens] = INDENT
    gaps[tokens[starts[tokens] == breaks + 1]] = LINE
    gaps[tokens[1:][tokens[1:] == tokens[:-1]]] = PARAGRAPH

    firsts = np.zeros(1, np.int32) if batch.text_bounds is None else batch.text_bounds
    gaps[firsts[firsts < len(gaps)]] = TEXT
    return gaps


def _inner_places(names: Strings) -> tuple[Ints, Ints, NDArray[np.int64]]:
    """Each place between two characters of a word: its offset in `names.chars`, its word and its kind.

    A kind is the shapes of those two, any mark just before them, and whether the word ends after them.
    """
    firsts, stops = names.offsets[:-1], names.offsets[1:]
    owners, places = ranges(firsts + 1, np.where(stops - firsts > LONGEST_SPLIT, firsts, stops))
    shapes = character_shapes(respell(names, "lower").chars).astype(np.int64)
    marks = np.where(is_alphanumeric(shapes), 0, shapes)
    earlier = marks[places - 2] * (places - 2 >= firsts[owners])
    last = places + 1 == stops[owners]
    return places, owners, earlier << 33 | shapes[places - 1] << 17 | shapes[places] << 1 | last
