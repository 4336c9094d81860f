"""Learn where tokens and sentences end from the text of a treebank."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mbsp.data.corpus import Corpus, Token
from mbsp.data.strings import Ints, Strings, code_points
from mbsp.kernels.text import _gaps
from mbsp.learn.hashtable import HashTable
from mbsp.learn.labeling.features import folds_of
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.training.treebank.decisions import train_decisions

CLOSING_SIGNS = frozenset(".,;:!?)]}%…»”")
OPENING_SIGNS = frozenset("([{«“„¿¡")
TYPED_COPIES = 3  # One in so many sentences is also learned with the usual spacing, if it has none.
STRAIGHT_QUOTES = "\"'"


def train_gaps(corpus: Corpus, usage: HashTable, settings: LabelerSettings) -> dict[str, Any]:
    """What `learned_splitter` reads, from the sentences with known tokens, run together as one paragraph."""
    sentences, sentence_folds = _written(corpus)
    chars = code_points("".join(token.text + token.after for tokens in sentences for token in tokens))
    token_ends, sentence_ends = _ends(sentences)
    decisions = np.full(len(chars) + 1, _gaps.SAME_TOKEN, dtype=np.int8)
    decisions[token_ends], decisions[sentence_ends] = _gaps.NEXT_TOKEN, _gaps.NEXT_SENTENCE
    ends = _gaps.instances(chars, decisions, usage, [])[0]
    gaps = train_decisions(
        settings,
        lambda places: _gaps.instances(chars, decisions, usage, places)[1],
        decisions[ends].astype(np.int32),
        _gaps.N_DECISIONS,
        sentence_folds[np.searchsorted(sentence_ends, ends)],
    )
    spaced = any(" " in token.text for tokens in sentences for token in tokens)
    return {"gaps": gaps.state(), "usage": usage.state(), "spaced_tokens": spaced}


def _written(corpus: Corpus) -> tuple[list[list[Token]], Ints]:
    """The sentences to learn from, and each one's fold."""
    sentences = [_in_one_paragraph(tokens) for tokens in corpus.tokens if tokens]
    folds = folds_of(len(sentences))
    if all(token.after for tokens in sentences for token in tokens):
        # The treebank has lost its spacing, which real text will have.
        typed = [list(_as_typed(tokens)) for tokens in sentences[::TYPED_COPIES]]
        return sentences + typed, np.append(folds, folds[::TYPED_COPIES])
    for tokens in sentences[::2]:  # Even where sentences need no space between them, there may be one.
        tokens[-1] = tokens[-1]._replace(after=" ")
    return sentences, folds


def _in_one_paragraph(tokens: Sequence[Token]) -> list[Token]:
    return [*tokens[:-1], tokens[-1]._replace(after=" " if tokens[-1].after else "")]


def _as_typed(tokens: Sequence[Token]) -> Iterator[Token]:
    """With no space before closing punctuation or after opening punctuation."""
    quotes: Counter[str] = Counter()
    opens = []
    for token in tokens:
        quotes[token.text] += token.text in STRAIGHT_QUOTES
        opens.append(token.text in OPENING_SIGNS or quotes[token.text] % 2 == 1)
    for token, opening, following, opens_next in zip(tokens, opens, tokens[1:], opens[1:], strict=False):
        closing = set(following.text) <= CLOSING_SIGNS or (
            following.text in STRAIGHT_QUOTES and not opens_next
        )
        yield token._replace(after="") if opening or closing else token
    yield tokens[-1]


def _ends(sentences: Sequence[Sequence[Token]]) -> tuple[Ints, Ints]:
    """Where each token and each sentence ends."""
    lengths = np.array([(len(token.text), len(token.after)) for tokens in sentences for token in tokens])
    token_ends = np.cumsum(lengths.sum(axis=1)) - lengths[:, 1]
    return token_ends, token_ends[np.cumsum([len(tokens) for tokens in sentences]) - 1]


def usage_of(corpus: Corpus) -> HashTable:
    """The usual class of each word that is not first in its sentence.

    Only words of several folds are listed, so that the rest show what an unlisted word is like.
    """
    n_words, blank = len(corpus.words), [""] * len(corpus.words)
    tags, features = (
        corpus.labels[name].tolist() if name in corpus.labels else blank for name in ("pos", "morph")
    )
    folds = np.repeat(folds_of(len(corpus.sources)), np.diff(corpus.sentence_bounds)).tolist()
    words, numbers = corpus.words.tolist(), {"finite": _gaps.VERB_USAGE}
    counts: Counter[tuple[str, int]] = Counter()
    spread: dict[str, set[int]] = {}
    for row in np.setdiff1d(np.arange(n_words), corpus.sentence_bounds).tolist():
        finite = tags[row] in ("VERB", "AUX") and (
            "VerbForm=Fin" in features[row] or "VerbForm" not in features[row]
        )
        counts[words[row], numbers.setdefault("finite" if finite else tags[row], len(numbers) + 1)] += 1
        spread.setdefault(words[row], set()).add(folds[row])
    listed = [entry for entry, _ in counts.most_common() if len(spread[entry[0]]) > 1]
    return HashTable.of(
        Strings.of(word for word, _ in listed).hashes, np.array([number for _, number in listed])
    )
