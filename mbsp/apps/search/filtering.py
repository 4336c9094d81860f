"""Parsing no more than a search needs: only some of the stages, and only some of the sentences."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mbsp.apps.search.words import Flags, WordSet, folded
from mbsp.data.batch import Batch, Table
from mbsp.data.strings import Column, Ints, Strings, ranges
from mbsp.pipeline import Pipeline

_MOST_REMEMBERED = 1_000_000  # words; then the filter starts afresh
_MOST_TO_SPELL_OUT = 100  # Beyond this many wanted words, it is quicker to ask about every word once.
_PAIRS_AT_ONCE = 100_000
_DOUBLED_QUOTES = WordSet(["``", "''"])


def only_for(pipeline: Pipeline, columns: Iterable[str]) -> Pipeline:
    """The pipeline with only the stages that these columns depend on."""
    needed, idle = {"word", *columns}, []
    for stage in reversed(pipeline.active):
        if needed.isdisjoint(stage.provides):
            idle.append(stage.name)
        else:
            needed.update(stage.requires)
    return pipeline.without(*idle)


class WordFilter:
    """Tells which sentences can have one of some words, as written or as a lemma, without parsing them.

    It may pass a sentence needlessly, but never holds one back wrongly. Threads may share it.
    """

    def __init__(self, pipeline: Pipeline, words: WordSet | Iterable[str], *, lemmas: bool = True) -> None:
        """Letter case is ignored, and `*` stands for any characters. Without `lemmas`, only words count."""
        if not isinstance(words, WordSet):
            words = list(words)
            words = WordSet(
                (word for word in words if "*" not in word), (word for word in words if "*" in word)
            )
        self._words, self._profile = words, pipeline.profile
        beginnings = [*words.words, *(wildcard.partition("*")[0] for wildcard in words.wildcards)]
        self._beginnings = folded(Strings.of(beginnings)).items
        self._lemmatizers: list[Any] = [
            stage for stage in pipeline.active if lemmas and "lemma" in stage.provides
        ]
        taggers: list[Any] = [stage for stage in pipeline.active if "tag" in stage.provides]
        self._tags = Strings.of({tag: None for stage in taggers for tag in getattr(stage, "labels", ())})
        # Only mbsp's own lemmatizer, untaught, is known to look at nothing but a word and its tag.
        self._predictable = not self._lemmatizers or (
            all(hasattr(stage, "labels") for stage in taggers)
            and all(getattr(s, "kind", "") == "lemmatizer" and not s.lessons for s in self._lemmatizers)
            and all(self._beginnings)
        )
        self._predictable &= not any("word" in stage.provides for stage in pipeline.active)
        self._spellings = self._possible_spellings()
        # The few lemmas that do depend on the sentence are listed, such as "have" for "'s".
        listed = [pair for stage in self._lemmatizers for pair in getattr(stage, "by_context", ())]
        self._stand_ins = WordSet(word for word, lemma in listed if words.has(Strings.of([lemma]))[0])
        self._answers: dict[str, bool] = {}

    def __call__(self, batch: Batch) -> Flags:
        """A flag for each sentence of a batch, which needs only its words."""
        if not self._predictable:
            return np.ones(len(batch.sentence_bounds) - 1, dtype=np.bool_)
        words = batch.tokens.labels["word"]
        possible = self._words.has(words.names) | self._stand_ins.has(words.names)
        if self._lemmatizers:
            doubtful = np.flatnonzero(self._within_reach(words.names) & ~possible)
            possible[doubtful] = self._remembered(_compact(Column(doubtful.astype(np.int32), words.names)))
        return _in_sentences(batch, possible.take(words.codes))

    def _possible_spellings(self) -> list[tuple[str, list[list[int]]]] | None:
        """Each wanted beginning, and how long a word can be that keeps 0, 1, 2 ... of its letters."""
        if not self._predictable or len(self._beginnings) > _MOST_TO_SPELL_OUT:
            return None
        if any(stage.edits is None for stage in self._lemmatizers):
            return None
        edits = [edit for stage in self._lemmatizers for edit in stage.edits]
        endings = folded(Strings.of(ending for _, ending in edits))
        cuts = [cut for cut, _ in edits]

        def lengths(beginning: str, kept: int) -> list[int]:
            rest = beginning[kept:]
            return sorted(
                {kept + cut for cut, end in zip(cuts, endings, strict=True) if end.startswith(rest)}
            )

        return [(start, [lengths(start, kept) for kept in range(len(start))]) for start in self._beginnings]

    def _within_reach(self, words: Strings) -> Flags:
        """The words that any of the lemmatizer's edits would turn into a wanted one."""
        if self._spellings is None:
            return np.ones(len(words), dtype=np.bool_)
        names = folded(words)
        sizes = np.diff(names.offsets)
        # The model may spell a word with ligatures, or a doubled quote, in another way than `folded` does.
        reachable = (sizes != np.diff(words.offsets)) | _DOUBLED_QUOTES.has(words)
        for beginning, lengths in self._spellings:
            sharing = np.arange(len(names))
            for kept, letter in enumerate(beginning):
                for length in lengths[kept]:
                    reachable[sharing[sizes[sharing] == length]] = True
                sharing = sharing[sizes[sharing] > kept]
                sharing = sharing[names.chars[names.offsets[sharing] + kept] == ord(letter)]
            reachable[sharing] = True
        return reachable

    def _remembered(self, words: Column) -> list[bool]:
        if len(self._answers) > _MOST_REMEMBERED:
            self._answers = {}
        answers = self._answers
        new = [word for word in words.names if word not in answers]
        step = max(1, _PAIRS_AT_ONCE // len(self._tags))
        for first in range(0, len(new), step):
            asked = new[first : first + step]
            answers.update(zip(asked, self._can_become(Strings.of(asked)).tolist(), strict=True))
        return [answers[word] for word in words.tolist()]

    def _can_become(self, words: Strings) -> Flags:
        """Ask the lemmatizer about each word under every tag."""
        word_codes, tag_codes = np.divmod(
            np.arange(len(words) * len(self._tags), dtype=np.int32), len(self._tags)
        )
        labels = {"word": Column(word_codes, words), "tag": Column(tag_codes, self._tags)}
        batch = Batch(
            np.arange(len(word_codes) + 1, dtype=np.int32), Table(labels=labels), profile=self._profile
        )
        for stage in self._lemmatizers:
            stage(batch)
        wanted = self._words.within(batch.tokens.labels["lemma"])
        return np.logical_or.reduce(wanted.reshape(len(words), -1), axis=1)


def _in_sentences(batch: Batch, tokens: Flags) -> Flags:
    """Whether each sentence has one of the flagged tokens."""
    return np.diff(np.searchsorted(np.flatnonzero(tokens), batch.sentence_bounds)) > 0


def parse_chosen(pipeline: Pipeline, batch: Batch, chosen: Flags) -> tuple[Batch, Ints]:
    """Parse the chosen sentences of a tokenized batch. Return them, and the numbers that they had.

    Whatever else a stage needs of their texts is parsed too.
    """
    bounds = batch.sentence_bounds
    sentences = np.flatnonzero(_needed(pipeline, batch, chosen)).astype(np.int32)
    if len(sentences) == len(chosen):
        return pipeline.run(batch), sentences
    tokens = ranges(bounds[sentences], bounds[sentences + 1])[1]
    table = Table(
        {name: values[tokens] for name, values in batch.tokens.ints.items()},
        {name: _compact(column.take(tokens)) for name, column in batch.tokens.labels.items()},
    )
    part = Batch(
        np.searchsorted(tokens, np.append(bounds[sentences], np.int32(len(batch)))).astype(np.int32), table
    )
    part.memo.update(batch.memo)
    if batch.text_bounds is not None:
        part.text_bounds = np.searchsorted(tokens, batch.text_bounds).astype(np.int32)
    return pipeline.run(part), sentences


def _needed(pipeline: Pipeline, batch: Batch, chosen: Flags) -> Flags:
    """The chosen sentences, and those that can change how they are parsed."""
    if not (pipeline.context or pipeline.remembers):
        return chosen
    if pipeline.remembers and batch.relay:  # A later piece may need any of them.
        return np.ones_like(chosen)
    text_bounds = [0] if batch.text_bounds is None else batch.text_bounds
    texts = np.searchsorted(text_bounds, batch.sentence_bounds[:-1], side="right")
    last_chosen = np.full(len(text_bounds) + 1, -1)
    np.maximum.at(last_chosen, texts[chosen], np.flatnonzero(chosen))
    return last_chosen[texts] >= (0 if pipeline.context else np.arange(len(chosen)))


def _compact(column: Column) -> Column:
    """Without the names that no row has, for the stages do some work for every name."""
    codes, names = column.codes, column.names
    return Column.of_spans(names.chars, names.offsets[codes], names.offsets[codes + 1])
