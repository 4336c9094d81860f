"""Learn which tokens are several words, and which words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column, Ints, Strings, code_points, shared_length
from mbsp.kernels.text import _gaps, _multiwords
from mbsp.learn.hashtable import HashTable, chained
from mbsp.learn.labeling.features import folds_of, respell
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.tokenizer.learned import expander_of
from mbsp.training.treebank.decisions import Places, train_decisions

SHORTEST_CHANGED_STEM = 3
LEAST_COUNT = 3  # of a word that a rule spells out, so that a model names no rare word
PAIRED = np.uint64(1 << 63)  # sets the key of two affixes apart from that of one longer affix


class Rule(NamedTuple):
    """Takes these affixes off a token. What is left begins word number `stem`, or with -1 nothing is left."""

    prefix: str
    suffix: str
    stem: int
    words: tuple[str, ...]
    exact: bool  # whether the words, run together, are the token


def rule_of(token: str, words: Sequence[str], counts: Counter[str]) -> Rule:
    """The rarest word is the stem, if the token holds enough of it."""
    stem = min(range(len(words)), key=lambda number: counts[words[number]])
    exact = "".join(words) == token
    if exact:
        start, shared = sum(map(len, words[:stem])), len(words[stem])
    else:
        starts = range(1, len(token)) if stem else [0]
        shares = ((at, shared_length(token[at:], words[stem])) for at in starts)
        start, shared = max(shares, key=lambda share: share[1], default=(0, 0))
        if not SHORTEST_CHANGED_STEM <= shared < len(token):
            return Rule("", token, -1, tuple(words), False)
    spelled = (*words[:stem], words[stem][shared:], *words[stem + 1 :])
    return Rule(token[:start], token[start + shared :], stem, spelled, exact)


def train_multiwords(corpus: Corpus, settings: LabelerSettings) -> dict[str, Any] | None:
    """The state that `expander_of` reads, or None if no token is split."""
    words = respell(corpus.words.names, "lower").items
    spelled = [words[code] for code in corpus.words.codes.tolist()]
    lemmas = corpus.labels["lemma"].renamed(str.lower).tolist() if "lemma" in corpus.labels else spelled
    sentences = list(_sentences(corpus))
    texts = Strings.of(text for sentence in sentences for text, _ in sentence)
    rows = (rows for sentence in sentences for _, rows in sentence)
    counts, wanted, families = Counter(spelled), [], {}
    for text, own_rows in zip(respell(texts, "lower"), rows, strict=True):
        rule = rule_of(text, [spelled[row] for row in own_rows], counts) if len(own_rows) > 1 else None
        wanted.append(rule)
        if rule and _names_no_rare_word(rule, counts):
            families[rule] = tuple("" if n == rule.stem else lemmas[row] for n, row in enumerate(own_rows))
    if not families:
        return None

    rules = sorted(families)
    state, numbers = _packed(rules, families), {rule: number for number, rule in enumerate(rules)}
    bounds = np.cumsum([0, *map(len, sentences)], dtype=np.int32)
    sentence_folds = folds_of(len(sentences))
    word_folds = np.repeat(sentence_folds, np.diff(corpus.sentence_bounds))
    lexicon = Lexicon(corpus, spelled, lemmas)
    # Each fold sees the words of the others, as a new text will see those of the treebank.
    held_out = [
        (expander_of(state | {"usage": lexicon.table(word_folds != fold).state()}), sentence_folds == fold)
        for fold in np.unique(sentence_folds)
    ]

    def instances(places: Places) -> Ints:
        text = texts.chars, texts.offsets[:-1], texts.offsets[1:]
        parts = (
            expander.instances(*text, bounds[:-1][own], bounds[1:][own], places) for expander, own in held_out
        )
        return np.concatenate(list(parts), axis=1)

    tokens, candidates = instances([])
    right = np.array([numbers.get(rule, -1) if rule else -1 for rule in wanted])[tokens] == candidates
    if not right.any():
        return None
    folds = np.repeat(sentence_folds, np.diff(bounds))[tokens]
    decisions = train_decisions(
        settings, lambda places: instances(places)[2:], right.astype(np.int32), 2, folds
    )
    return state | {"usage": lexicon.table(word_folds >= 0).state(), "decisions": decisions.state()}


class Lexicon:
    """The usual universal tag of each word, and apart from those of each lemma that is not met as a word."""

    def __init__(self, corpus: Corpus, words: Sequence[str], lemmas: Sequence[str]) -> None:
        tags = corpus.labels.get("pos") or corpus.labels.get("tag") or Column.of([""] * len(words))
        self.parts = [(Column.of(words), 1 + 2 * tags.codes), (Column.of(lemmas), 2 + 2 * tags.codes)]

    def table(self, among: NDArray[np.bool_]) -> HashTable:
        """From these words of the corpus."""
        keys, values = [], []
        for column, classes in self.parts:
            pairs, counts = np.unique(
                column.codes[among].astype(np.int64) << 32 | classes[among], return_counts=True
            )
            pairs = pairs[np.argsort(-counts, kind="stable")]
            keys.append(column.names.hashes[pairs >> 32])
            values.append(pairs.astype(np.int32))
        return HashTable.of(np.concatenate(keys), np.concatenate(values))


def _sentences(corpus: Corpus) -> Iterator[list[tuple[str, range]]]:
    """Each token that the tokenizer can find, with the rows of its words.

    It does not cut a run of letters, so a treebank's tokens within one, as in "do" "n't", count as one.
    """
    written = [token for tokens in corpus.tokens for token in tokens]
    chars = code_points("".join(token.text + token.after for token in written))
    nothing = HashTable.of(np.zeros(0, np.uint64), np.zeros(0, np.int32))
    piece_ends = set(_gaps.instances(chars, np.zeros(len(chars) + 1, np.int8), nothing, [])[0].tolist())
    place = 0
    for tokens, row in zip(corpus.tokens, corpus.sentence_bounds.tolist(), strict=False):
        found: list[tuple[str, range]] = []
        continues = False
        for token in tokens:
            text, rows = found.pop() if continues else ("", range(row, row))
            row += token.n_words
            found.append((text + token.text, range(rows.start, row)))
            continues = not (place + len(token.text) in piece_ends or token.after)
            place += len(token.text) + len(token.after)
        yield found


def _names_no_rare_word(rule: Rule, counts: Counter[str]) -> bool:
    return all(counts[word] >= LEAST_COUNT for number, word in enumerate(rule.words) if number != rule.stem)


def _packed(rules: Sequence[Rule], families: Mapping[Rule, tuple[str, ...]]) -> dict[str, Any]:
    """From rules that are sorted, so that those with the same affixes stand together.

    A family is the lemmas of a rule's words: the same for Turkish -li, -lı, -lu and -lü.
    """
    numbers = {family: number for number, family in enumerate(sorted(set(families.values())))}
    keys, values = [], []
    words: list[str] = []
    rows: list[tuple[int, ...]] = []
    for (prefix, suffix), group in groupby(rules, lambda rule: rule[:2]):
        prefixes = _affix_keys(prefix, _multiwords.PREFIX_SEED)
        suffixes = _affix_keys(suffix[::-1], _multiwords.SUFFIX_SEED)
        keys += [chained(prefixes[-1], suffixes[-1] | PAIRED), *prefixes[1:], *suffixes[1:]]
        values += [len(rows) + 1] + [0] * (len(prefix) + len(suffix))
        twins = list(group)
        for rule in twins:
            family = numbers[families[rule]]
            rows.append((len(words), len(rule.words), rule.stem, rule.exact, rule is not twins[-1], family))
            words += rule.words
    table: Ints = np.array(rows, dtype=np.int32)
    return {
        "affixes": HashTable.of(np.concatenate(keys), np.array(values)).state(),
        "rules": table,
        "words": words,
    }


def _affix_keys(letters: str, seed: int) -> list[np.ndarray]:
    keys = [np.array([seed], dtype=np.uint64)]
    for letter in letters:
        keys.append(chained(keys[-1], np.array([ord(letter)], dtype=np.uint64)))
    return keys
