"""A sentence as a row of units: PNPs, chunks and the tokens between them. Links join two units."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mbsp.data.batch import Batch
from mbsp.data.spans import span_of_each
from mbsp.data.strings import CodePoints, Column, Ints, Strings
from mbsp.learn.labeling.features import sequence_of
from mbsp.stages.phrases import adjoining, possessed
from mbsp.stages.tokens import is_one_of, token_columns

# Each unit has a one-letter symbol, so that what lies between two units reads as a word like "P,W".
PHRASE_SYMBOLS = {
    "NP": "N",
    "VP": "V",
    "PP": "p",
    "SBAR": "S",
    "ADVP": "A",
    "ADJP": "J",
    "PRT": "r",
    "CONJP": "&",
}
VERB_SYMBOLS = {"TO": "T", "VBG": "G", "VBN": "D", "VB": "B"}  # by the first word; V is finite
WH_SYMBOLS = {"WP": "W", "WDT": "W", "WP$": "W"}
LOOSE_SYMBOLS = {
    "CC": "&", "CCONJ": "&", ",": ",", "PUNCT": ",", ":": ":", "HYPH": ":", ".": ":",
    "-LRB-": "(", "-RRB-": ")", "(": "(", ")": ")",
    "``": '"', "''": '"', "MD": "x", "AUX": "x", "VB": "x", "VBZ": "x", "VBP": "x", "VBD": "x",
}  # fmt: skip
VERBS = "VTGDB"
ASCII = Strings.of(map(chr, range(128)))
VOICES = Strings.of(["active", "passive", "copular"])


@cache
def symbol_set(symbols: str) -> NDArray[np.bool_]:
    return np.array([symbol in symbols for symbol in ASCII])


def symbol_table(column: Column, symbols: Mapping[str, str], default: str) -> CodePoints:
    return column.map(lambda name: ord(symbols.get(name, default)), np.uint32)


@dataclass(frozen=True, eq=False)
class Units(Mapping[str, Column]):
    """As a mapping, the columns that windows over units read; any token column is that of the head word."""

    batch: Batch
    starts: Ints  # tokens
    heads: Ints  # tokens; a PNP's is its noun's
    first_chunks: Ints  # -1 for a token outside the chunks
    last_chunks: Ints
    bounds: Ints  # each sentence's first unit
    symbols: CodePoints

    @classmethod
    def of(cls, batch: Batch) -> Self:
        """Made once for a batch's chunks."""
        if (units := batch.memo.get("units")) is None or units[0] is not batch.chunks:
            units = batch.memo["units"] = batch.chunks, cls.build(batch)
        return units[1]

    @classmethod
    def build(cls, batch: Batch) -> Self:
        chunks, tags = batch.chunks.ints, token_columns(batch)["tag"]
        chunk_of = span_of_each(batch.chunks, len(batch))
        in_pnp = (chunks["pnp"] >= 0) & (chunks["pnp"] != np.arange(len(chunks["pnp"])))
        joined = in_pnp | possessed(batch, adjoining(batch))
        opens = chunk_of < 0
        opens[chunks["start"][joined] - 1] = False  # a quote between a preposition and its noun
        opens[chunks["start"][~joined]] = True
        starts = np.flatnonzero(opens).astype(np.int32)
        lasts = np.append(starts[1:], np.int32(len(batch)))[: len(starts)] - 1
        first_chunks, last_chunks = chunk_of[starts], chunk_of[lasts]
        phrasal = np.flatnonzero(last_chunks >= 0)
        heads = starts.copy()
        heads[phrasal] = chunks["head"][last_chunks[phrasal]]

        first_tags = tags.take(starts)
        symbols = symbol_table(first_tags, LOOSE_SYMBOLS, "o")
        symbols[phrasal] = symbol_table(batch.chunks.labels["type"], PHRASE_SYMBOLS, "o")[
            first_chunks[phrasal]
        ]
        symbols[(symbols == ord("p")) & (first_chunks != last_chunks)] = ord("P")
        for symbol, finer in (("V", VERB_SYMBOLS), ("N", WH_SYMBOLS), ("A", {"WRB": "w"})):
            symbols = np.where(symbols == ord(symbol), symbol_table(first_tags, finer, symbol), symbols)
        bounds = np.searchsorted(starts, batch.sentence_bounds).astype(np.int32)
        return cls(batch, starts, heads, first_chunks, last_chunks, bounds, symbols)

    @cached_property
    def sequence(self) -> Ints:
        return sequence_of(self.bounds)

    @cached_property
    def of_token(self) -> Ints:
        return sequence_of(np.append(self.starts, len(self.batch)))

    def are(self, symbols: str) -> NDArray[np.bool_]:
        return symbol_set(symbols).take(self.symbols)

    def before(self, symbols: str) -> Ints:
        """How many units of these kinds come before each unit, and in all."""
        if symbols not in self._counts:
            self._counts[symbols] = np.zeros(len(self.symbols) + 1, dtype=np.int32)
            np.cumsum(self.are(symbols), out=self._counts[symbols][1:])
        return self._counts[symbols]

    @cached_property
    def _counts(self) -> dict[str, Ints]:
        return {}

    @cached_property
    def passive(self) -> NDArray[np.bool_]:
        """A past participle that does not follow a form of "have", in its chunk or before its subject."""
        tokens = self.batch.tokens.labels
        if "lemma" not in tokens:
            return np.zeros(len(self.symbols), dtype=np.bool_)
        places = np.arange(len(self.batch), dtype=np.int32)
        has, is_ = (
            np.maximum.accumulate(np.where(is_one_of(tokens["lemma"], *lemmas), places, -1))[self.heads - 1]
            for lemmas in (["have"], ["be", "get"])
        )
        reach = np.where(np.roll(self.are("x"), 2), np.roll(self.starts, 2), self.starts)
        reach = np.maximum(reach, self.batch.sentence_bounds[self.sequence])
        perfect = (has > is_) & (has >= reach) & (has < self.heads)
        return self.are(VERBS) & is_one_of(tokens["tag"].take(self.heads), "VBN") & ~perfect

    @cached_property
    def _columns(self) -> dict[str, Column]:
        tokens = self.batch.tokens.labels
        copular = is_one_of(tokens.get("lemma", tokens["form"]).take(self.heads), "be")
        return {
            "symbol": Column(self.symbols.view(np.int32), ASCII),
            "first": tokens["form"].take(self.starts),
            "first_tag": tokens["tag"].take(self.starts),
            "voice": Column(np.where(copular, np.int32(2), self.passive), VOICES),
        }

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = self.batch.tokens.labels[name].take(self.heads)
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns.keys() | self.batch.tokens.labels.keys())

    def __len__(self) -> int:
        return sum(1 for _ in self)
