"""Instance files for the word sense experiments, made from NLTK's senseval corpus."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from common import nltk_corpus

WORDS = ("hard", "interest", "line", "serve")
REACH = 3
HELD_OUT = 0.25
N_KEYWORDS, LEAST_KEYWORD_COUNT = 40, 10


def tokens_of(instance: Any) -> list[tuple[str, str]]:
    """A few tokens have no tag."""
    pairs = (token if isinstance(token, tuple) else (token, "?") for token in instance.context)
    return [("_".join(word.lower().split()) or "?", tag or "?") for word, tag in pairs]


def local_context(instance: Any) -> list[str]:
    edge = [("=", "=")] * REACH
    window = (edge + tokens_of(instance) + edge)[instance.position :][: 2 * REACH + 1]
    return [word for word, _ in window] + [tag for _, tag in window]


def keywords_of(bags: list[set[str]], senses: list[str]) -> list[str]:
    """The words that depend most on the sense, by chi-square."""
    totals = Counter(word for bag in bags for word in bag)
    joint = Counter((word, sense) for bag, sense in zip(bags, senses, strict=True) for word in bag)
    shares = {sense: count / len(senses) for sense, count in Counter(senses).items()}

    def chi_square(word: str) -> float:
        expected = {sense: share * totals[word] for sense, share in shares.items()}
        return sum((joint[word, sense] - count) ** 2 / count for sense, count in expected.items())

    frequent = sorted(word for word, count in totals.items() if count >= LEAST_KEYWORD_COUNT)
    return sorted(frequent, key=chi_square, reverse=True)[:N_KEYWORDS]


def write_word(word: str, folder: Path) -> None:
    """Write WORD.train and WORD.test, and the same with keywords as WORD-keywords.train and .test."""
    instances = list(nltk_corpus("senseval").instances(f"{word}.pos"))
    order = np.random.default_rng(0).permutation(len(instances)).tolist()
    cut = int(HELD_OUT * len(order))
    parts = {"test": order[:cut], "train": order[cut:]}
    senses = [instance.senses[0] for instance in instances]
    bags = [{word for word, _ in tokens_of(instance) if word.isalpha()} for instance in instances]
    keywords = keywords_of([bags[row] for row in parts["train"]], [senses[row] for row in parts["train"]])
    for name, chosen in ((word, []), (f"{word}-keywords", keywords)):
        for part, rows in parts.items():
            lines = (
                [*local_context(instances[row]), *("ny"[key in bags[row]] for key in chosen), senses[row]]
                for row in rows
            )
            text = "".join(" ".join(line) + "\n" for line in lines)
            (folder / f"{name}.{part}").write_text(text, encoding="utf-8")
