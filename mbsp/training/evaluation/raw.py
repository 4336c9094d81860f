"""Score a model on a treebank's raw text, as the CoNLL 2018 shared task's `udeval` does."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Ints
from mbsp.errors import InputError
from mbsp.formats.upos import own_tags, universal_tags
from mbsp.pipeline import Pipeline
from mbsp.tokenizer import tokenize
from mbsp.training.evaluation.scores import Scores, percent

Span = tuple[int, int]

UNIVERSAL_FEATURES = frozenset(
    """Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood NumType Number Person Polarity
    Polite Poss PronType Reflex Tense VerbForm Voice""".split()
)


class Word(NamedTuple):
    """A word, and the token that it is or is part of."""

    token: Span
    is_part: bool
    text: str


def raw_text(corpus: Corpus) -> str:
    """The sentences run together, with a blank line only where a paragraph or a document starts."""
    return "".join(token.text + token.after for tokens in corpus.tokens for token in tokens)


def universal_features(features: str) -> str:
    """Without the features that only some languages define."""
    return "|".join(
        sorted(item for item in features.split("|") if item.partition("=")[0] in UNIVERSAL_FEATURES)
    )


def raw_scores(gold: Corpus, pipeline: Pipeline) -> Scores:
    """F1 for tokens, sentences, words, and the words that also have each label right."""
    if not all(gold.tokens):
        raise InputError("only CoNLL-U says how its text was written. Score other corpora without --raw.")
    batch = pipeline.run(tokenize(raw_text(gold), splitter=pipeline.splitter))
    wanted, found = list(_gold_words(gold)), list(_found_words(batch))
    pairs, total = list(_aligned(wanted, found)), len(wanted) + len(found)
    scores = {
        "token_f1": _f1({word.token for word in wanted}, {word.token for word in found}),
        "sentence_f1": _f1(
            _sentences(wanted, gold.sentence_bounds), _sentences(found, batch.sentence_bounds)
        ),
        "word_f1": percent(2 * len(pairs), total),
    }
    labels = batch.tokens.labels | ({"pos": universal_tags(batch)} if "tag" in batch.tokens.labels else {})
    if (tags := own_tags(batch)) is not None:
        labels["xpos"] = tags
    for name, layer in (("upos", "pos"), ("xpos", "xpos"), ("features", "morph"), ("lemma", "lemma")):
        if layer in gold.labels and layer in labels:
            columns = gold.labels[layer], labels[layer]
            right, given = (
                (c.renamed(universal_features) if layer == "morph" else c).tolist() for c in columns
            )
            # Any lemma will do where the treebank has none.
            count = sum(right[i] == given[j] or (layer == "lemma" and right[i] in "_") for i, j in pairs)
            scores[f"{name}_f1"] = percent(2 * count, total)
    return scores


def _f1(wanted: set[Span], found: set[Span]) -> float:
    return percent(2 * len(wanted & found), len(wanted) + len(found))


def _sentences(words: Sequence[Word], bounds: Ints) -> set[Span]:
    return {(words[first].token[0], words[stop - 1].token[1]) for first, stop in pairwise(bounds)}


def _gold_words(gold: Corpus) -> Iterator[Word]:
    place, words = 0, iter(gold.words.tolist())
    for token in (token for tokens in gold.tokens for token in tokens):
        for _ in range(token.n_words):
            yield Word((place, place + len(token.text)), token.n_words > 1, next(words).lower())
        place += len(token.text) + len(token.after)


def _found_words(batch: Batch) -> Iterator[Word]:
    ints, words = batch.tokens.ints, batch.tokens.labels["word"].tolist()
    starts, ends = ints["start"].tolist(), ints["end"].tolist()
    firsts = [row for row in range(len(words)) if "joined" not in ints or not ints["joined"][row]]
    for first, stop in pairwise([*firsts, len(words)]):
        for word in words[first:stop]:
            yield Word((starts[first], ends[stop - 1]), stop - first > 1, word.lower())


def _aligned(wanted: Sequence[Word], found: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """Pair words by their place, and within the stretch of a multiword token by their spelling."""
    stretches: list[Span] = []
    for start, end in sorted({word.token for word in (*wanted, *found) if word.is_part}):
        if stretches and start < stretches[-1][1]:
            start, end = stretches[-1][0], max(end, stretches.pop()[1])
        stretches.append((start, end))
    starts = [start for start, _ in stretches]
    groups: dict[Span, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, words in enumerate((wanted, found)):
        for row, word in enumerate(words):
            nearest = bisect_right(starts, word.token[0]) - 1
            inside = nearest >= 0 and word.token[1] <= stretches[nearest][1]
            groups[stretches[nearest] if inside else word.token][side].append(row)
    for rows, others in groups.values():
        for i, j in _common_subsequence(
            [wanted[row].text for row in rows], [found[row].text for row in others]
        ):
            yield rows[i], others[j]


def _common_subsequence(one: Sequence[str], other: Sequence[str]) -> list[tuple[int, int]]:
    """The places in both of a longest one."""
    below: list[list[tuple[int, int]]] = [[]] * (len(other) + 1)
    for i in reversed(range(len(one))):
        row = below.copy()
        for j in reversed(range(len(other))):
            row[j] = [(i, j), *below[j + 1]] if one[i] == other[j] else max(below[j], row[j + 1], key=len)
        below = row
    return below[0]
