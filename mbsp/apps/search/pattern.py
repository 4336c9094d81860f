"""A compiled pattern, and what it finds."""

import weakref
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mbsp.apps.search.automaton import Automaton
from mbsp.apps.search.filtering import WordFilter, only_for, parse_chosen
from mbsp.apps.search.meaning import COLUMNS, Meaning
from mbsp.apps.search.syntax import Syntax
from mbsp.apps.search.words import Flags
from mbsp.data.batch import Batch
from mbsp.data.rows import renumbered
from mbsp.data.strings import Ints
from mbsp.doc.document import Doc, Sentence
from mbsp.doc.store import Part, Store
from mbsp.doc.views import Slice, Token
from mbsp.io.files import FilePath
from mbsp.pipeline import Pipeline, as_pipeline, text_groups
from mbsp.support.parallel import ordered_map, thread_count
from mbsp.tokenizer import tokenize_many

_SHORT = 2000  # characters; it is quicker to parse such a text than to choose among its sentences


class Match:
    """What a pattern found. `start` and `end` are offsets in the text."""

    __slots__ = ("_names", "_part", "_row", "_table")

    def __init__(self, part: Part, table: Ints, row: int, names: tuple[str | None, ...]) -> None:
        self._part, self._table, self._row, self._names = part, table, row, names

    def __reduce__(self) -> tuple[object, ...]:
        # A pickled part leaves behind the texts before it.
        spans = renumbered(self._table[self._row], self._part.first_row("tokens"))
        return Match, (self._part, spans[None], 0, self._names)

    @property
    def _spans(self) -> list[list[int]]:
        return list(self._table[self._row].tolist())

    def group(self, key: int | str = 0) -> Slice | None:
        """The tokens of a group, by its name or its number from 1; None if the match left it out."""
        if key not in self._names and key not in range(len(self._spans)):
            raise IndexError(f"the pattern has no group {key!r}")
        first, end = self._spans[self._names.index(key) + 1 if isinstance(key, str) else key]
        return None if first < 0 else Slice.of(self._part, first, end)

    __getitem__ = group

    @property
    def groups(self) -> list[Slice | None]:
        """Every group, in the order of their opening braces."""
        return [self.group(number) for number in range(1, len(self._spans))]

    @property
    def tokens(self) -> Slice:
        """All the tokens of the match."""
        return Slice.of(self._part, *self._spans[0])

    @property
    def text(self) -> str:
        """The match as it is written."""
        start = self.start
        return self.tokens.text if start is None else self._part.text[start : self.end]

    @property
    def start(self) -> int | None:
        """Where the match begins."""
        return Token(self._part, self._table.item(self._row, 0, 0)).start

    @property
    def end(self) -> int | None:
        """Where the match ends."""
        return Token(self._part, self._table.item(self._row, 0, 1) - 1).end

    @property
    def sentence(self) -> Sentence:
        """The sentence that it is in."""
        return self.tokens[0].sentence

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Match({self.text!r})"


class Hits(NamedTuple):
    """The matches in a batch, as arrays."""

    batch: Batch  # the sentences that had to be parsed
    sentences: Ints  # the number that each of them had
    spans: Ints  # (matches, 1 + groups, 2): first and end tokens in `batch`; -1 for a group that was left out


class Pattern:
    """A pattern of words, tags, chunks and entities, such as `{ORG} buy|acquire {ORG}`.

    Its labels are those of `model`, by default the English one. `lists` has the words and phrases that each
    `@name` stands for. Threads may share it.
    """

    def __init__(
        self,
        source: str,
        model: Pipeline | FilePath | None = None,
        *,
        lists: Mapping[str, Iterable[str]] | None = None,
    ) -> None:
        syntax, pipeline = Syntax(source), as_pipeline(model)
        meaning = Meaning(source, pipeline, {} if lists is None else lists)
        self.source, self.names = source, tuple(syntax.names)
        self.automaton = Automaton(syntax, meaning.steps)
        kinds = {kind for step in self.automaton.steps for kind in step.kinds}
        self.pipeline = only_for(pipeline, (column for kind in kinds for column in COLUMNS[kind]))
        self._filters = self._word_filters()
        self._searched: dict[int, tuple[Ints, list[int]]] = {}  # by the id of a store, while that lives

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_searched": {}}

    def __repr__(self) -> str:
        return f"Pattern({self.source!r})"

    def search(self, text: str | Doc | Sentence) -> list[Match]:
        """Every match in a Doc or a sentence; or in a string, of which no more is parsed than is needed."""
        if isinstance(text, str):
            if len(text) > _SHORT and any(self._filters):
                return self._search_texts([text])[0]
            text = self.pipeline.parse(text)
        if not isinstance(text, Doc | Sentence):
            raise TypeError(
                f"expected a str, a Doc or a sentence, not {type(text).__name__}. See search_many."
            )
        spans, starts = self._spans_in(text._part.store)
        tokens = text._rows("tokens")
        rows = range(bisect_left(starts, tokens.start), bisect_left(starts, tokens.stop))
        return [Match(text._part, spans, row, self.names) for row in rows]

    def match(self, text: str | Doc | Sentence) -> Match | None:
        """The first match, if there is one."""
        return next(iter(self.search(text)), None)

    def search_many(self, texts: Iterable[str], *, threads: int | None = None) -> Iterator[list[Match]]:
        """Yield the matches of each text, in order. This is much faster than calling `search` for each."""
        if isinstance(texts, str | Mapping) or getattr(texts, "ndim", 1) > 1:
            raise TypeError("search_many takes a list or one column of texts. For one text, use search.")
        groups = ordered_map(self._search_texts, text_groups(texts), thread_count(threads))
        return (matches for group in groups for matches in group)

    def scan(self, batch: Batch, pipeline: Pipeline | None = None) -> Hits:
        """Search a tokenized batch. Only the sentences that can match are parsed, by `pipeline` if given."""
        parsed, sentences = parse_chosen(pipeline or self.pipeline, batch, self.candidates(batch))
        return Hits(parsed, sentences, self.automaton.find(parsed))

    def candidates(self, batch: Batch) -> Flags:
        """Whether each sentence of a tokenized batch can have the words that a match needs."""
        possible = np.ones((len(self._filters), len(batch.sentence_bounds) - 1), dtype=np.bool_)
        for sentences, filters in zip(possible, self._filters, strict=True):
            for word_filter in filters:
                sentences &= word_filter(batch)
        return self.automaton.can_pass(possible)

    def _word_filters(self) -> list[list[WordFilter]]:
        """For each step, a filter for each of its words; none if that would save no parsing."""
        needs = [step.needed_words for step in self.automaton.steps]
        can_do_without = self.automaton.can_pass(np.array([[not words] for words in needs]))[0]
        if can_do_without or not self.pipeline.active:
            return [[] for _ in needs]
        return [
            [WordFilter(self.pipeline, words, lemmas=kind != "word") for kind, words in need]
            for need in needs
        ]

    def _spans_in(self, store: Store) -> tuple[Ints, list[int]]:
        """The matches and their first tokens. Docs and sentences that share a store are searched at once."""
        if (found := self._searched.get(id(store))) is None:
            spans = self.automaton.find(store.batch)
            found = self._searched[id(store)] = spans, spans[:, 0, 0].tolist()
            weakref.finalize(store, _forget, weakref.ref(self), id(store))
        return found

    def _search_texts(self, texts: list[str]) -> list[list[Match]]:
        batch, bounds = tokenize_many(texts, splitter=self.pipeline.splitter)
        hits = self.scan(batch)
        sentence_bounds = np.searchsorted(hits.sentences, bounds)
        match_bounds = np.searchsorted(hits.spans[:, 0, 0], hits.batch.sentence_bounds[sentence_bounds])
        store, spans, firsts = Store(hits.batch), hits.spans, sentence_bounds.tolist()
        found: list[list[Match]] = [[] for _ in texts]
        for number, (first, end) in enumerate(pairwise(match_bounds.tolist())):
            if first < end:
                part = Part(texts[number], store, firsts[number], firsts[number + 1])
                found[number] = [Match(part, spans, row, self.names) for row in range(first, end)]
        return found


def _forget(reference: weakref.ref[Pattern], key: int) -> None:
    if pattern := reference():
        pattern._searched.pop(key, None)
