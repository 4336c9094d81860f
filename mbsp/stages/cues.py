"""The `facts` section of a language profile, as the tables that cext/facts/_cues.pyx reads."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mbsp.data.strings import Strings
from mbsp.learn.hashtable import HashTable

# In the order of the constants in cext/facts/_cues.pxd.
WORD_CLASSES = """
    negation negative_determiner negative_pronoun neutral near_miss modal hedge future hearsay attribution
    condition opens holds denies complementizer governed separation object_control alternative contrast
    anticipation partitive pairing agent question_mark definite empty_head particle name_suffix title
""".split()
VERB_CLASSES = ["auxiliary", "light", "subject_control", "reciprocal", "intransitive", "forestalling"]
GOVERNOR_KINDS = ["verbs", "nouns", "adjectives"]
CLAUSE_KINDS = ["that", "to", "object_to", "bare", "ing", "from", "preposition"]
OUTCOMES = ["unlisted", "open", "yes", "no", "given", "said", "denied"]


class Phrasebook:
    """Phrases of one or more words, each with a value."""

    def __init__(self, values: Mapping[str, int]) -> None:
        split = [(words, value) for phrase, value in values.items() if (words := phrase.lower().split())]
        vocabulary = dict.fromkeys(word for words, _ in split for word in words)
        numbers = {word: number for number, word in enumerate(vocabulary, 1)}
        split.sort(key=lambda entry: (numbers[entry[0][0]], -len(entry[0])))
        width = max((len(words) for words, _ in split), default=0) + 2
        rows = [[value, *map(numbers.get, words)] + [0] * (width - 1 - len(words)) for words, value in split]
        self.numbers = HashTable.of(Strings.of(numbers).hashes, np.arange(1, len(numbers) + 1))
        self.phrases = np.array(rows, np.int32).reshape(-1, width)
        self.firsts = np.searchsorted(self.phrases[:, 1], np.arange(len(numbers) + 2)).astype(np.int32)


class CueTables:
    """The classes of words and of verbs, and what each governor implies."""

    def __init__(self, section: Mapping[str, Any]) -> None:
        self.words = Phrasebook(_bits(section.get("words", {}), WORD_CLASSES))
        lemmas = _bits(section.get("verbs", {}), VERB_CLASSES)
        implied: dict[str, dict[tuple[int, int], tuple[int, int]]] = defaultdict(dict)
        for entry in section.get("governors", ()):
            outcomes = OUTCOMES.index(entry["affirmed"]), OUTCOMES.index(entry["negated"])
            for kind, name in enumerate(GOVERNOR_KINDS):
                cells = {(kind, CLAUSE_KINDS.index(clause)): outcomes for clause in entry["clauses"]}
                for lemma in entry.get(name, ()):
                    implied[lemma] = cells | implied[lemma]  # The first entry that applies counts.
        rows: dict[tuple[Any, ...], int] = {(): 0}
        for lemma, cells in implied.items():
            lemmas[lemma] += rows.setdefault(tuple(cells.items()), len(rows)) << len(VERB_CLASSES)
        self.lemmas = Phrasebook(lemmas)
        self.implications = np.zeros((len(rows), len(GOVERNOR_KINDS), len(CLAUSE_KINDS), 2), np.uint8)
        for row, items in enumerate(rows):
            for (kind, clause), outcomes in items:
                self.implications[row, kind, clause] = outcomes


def _bits(lists: Mapping[str, Sequence[str]], classes: Sequence[str]) -> Counter[str]:
    found: Counter[str] = Counter()
    for bit, name in enumerate(classes):
        for member in lists.get(name, ()):
            found[member] |= 1 << bit
    return found
