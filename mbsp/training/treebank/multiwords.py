"""Learn which tokens are several words, and which words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from os.path import commonprefix
from typing import Any, NamedTuple

import numpy as np

from mbsp.data.corpus import Corpus, Token
from mbsp.data.strings import Ints, Strings, code_points
from mbsp.kernels.text import _gaps, _multiwords
from mbsp.learn.hashtable import HashTable, chained
from mbsp.learn.labeling.features import folds_of, respell
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.tokenizer.learned import expander_of
from mbsp.training.treebank.decisions import train_decisions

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
        shares = ((at, len(commonprefix([token[at:], words[stem]]))) for at in starts)
        start, shared = max(shares, key=lambda share: share[1], default=(0, 0))
        if not SHORTEST_CHANGED_STEM <= shared < len(token):
            return Rule("", token, -1, tuple(words), False)
    spelled = (*words[:stem], words[stem][shared:], *words[stem + 1 :])
    return Rule(token[:start], token[start + shared :], stem, spelled, exact)


def train_multiwords(corpus: Corpus, usage: HashTable, settings: LabelerSettings) -> dict[str, Any] | None:
    """The state that `expander_of` reads, or None if no token is split."""
    sentences = list(_sentences(corpus, usage))
    texts = Strings.of(text for sentence in sentences for text, _ in sentence)
    counts = Counter(word for sentence in sentences for _, words in sentence for word in words)
    spellings = zip(
        respell(texts, "lower"), (words for sentence in sentences for _, words in sentence), strict=True
    )
    wanted = [rule_of(text, words, counts) if len(words) > 1 else None for text, words in spellings]
    rules = sorted(rule for rule in set(wanted) if rule and _names_no_rare_word(rule, counts))
    if not rules:
        return None

    state = _packed(rules)
    expander, numbers = expander_of(state, usage), {rule: number for number, rule in enumerate(rules)}
    bounds = np.cumsum([0, *map(len, sentences)], dtype=np.int32)
    text = texts.chars, texts.offsets[:-1], texts.offsets[1:], bounds
    tokens, candidates, _ = expander.instances(*text, [])
    right = np.array([numbers.get(rule, -1) if rule else -1 for rule in wanted])[tokens] == candidates
    if not right.any():
        return None
    folds = np.repeat(folds_of(len(sentences)), np.diff(bounds))[tokens]
    decisions = train_decisions(
        settings, lambda places: expander.instances(*text, places)[2], right.astype(np.int32), 2, folds
    )
    return state | {"decisions": decisions.state()}


def _sentences(corpus: Corpus, usage: HashTable) -> Iterator[list[tuple[str, list[str]]]]:
    """Each token that the tokenizer can find, with its words in lower case.

    It does not cut a run of letters, so a treebank's tokens within one, as in "do" "n't", count as one.
    """
    words = iter(respell(corpus.words.names, "lower").items[code] for code in corpus.words.codes.tolist())
    for tokens, size in zip(corpus.tokens, np.diff(corpus.sentence_bounds).tolist(), strict=True):
        own_words = [next(words) for _ in range(size)]
        if not tokens:
            continue
        found: list[tuple[str, list[str]]] = []
        continues = False
        for token, ends_piece in zip(tokens, _ends_piece(tokens, usage), strict=True):
            text, parts = found.pop() if continues else ("", [])
            found.append((text + token.text, parts + own_words[: token.n_words]))
            del own_words[: token.n_words]
            continues = not (ends_piece or token.after)
        yield found


def _ends_piece(tokens: Sequence[Token], usage: HashTable) -> list[bool]:
    chars = code_points("".join(token.text + token.after for token in tokens))
    piece_ends = set(_gaps.instances(chars, np.zeros(len(chars) + 1, np.int8), usage, [])[0].tolist())
    found, place = [], 0
    for token in tokens:
        found.append(place + len(token.text) in piece_ends)
        place += len(token.text) + len(token.after)
    return found


def _names_no_rare_word(rule: Rule, counts: Counter[str]) -> bool:
    return all(counts[word] >= LEAST_COUNT for number, word in enumerate(rule.words) if number != rule.stem)


def _packed(rules: Sequence[Rule]) -> dict[str, Any]:
    """From rules that are sorted, so that those with the same affixes stand together."""
    keys, values, words = [], [], []
    rows: list[tuple[int, ...]] = []
    for (prefix, suffix), group in groupby(rules, lambda rule: rule[:2]):
        prefixes = _affix_keys(prefix, _multiwords.PREFIX_SEED)
        suffixes = _affix_keys(suffix[::-1], _multiwords.SUFFIX_SEED)
        keys += [chained(prefixes[-1], suffixes[-1] | PAIRED), *prefixes[1:], *suffixes[1:]]
        values += [len(rows) + 1] + [0] * (len(prefix) + len(suffix))
        twins = list(group)
        for rule in twins:
            rows.append((len(words), len(rule.words), rule.stem, rule.exact, rule is not twins[-1]))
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
