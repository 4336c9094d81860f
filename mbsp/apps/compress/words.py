"""What compression knows of single words."""

from functools import cache
from importlib import resources

NEGATIONS = frozenset(
    """
    not n't nt no never nobody none nothing nowhere neither nor noone no-one cannot without
    hardly barely scarcely rarely seldom
    """.split()
)
CLITICS = frozenset("n't nt 's 'm 'd 're 've 'll".split())
RARE_WORD_BITS = 15.0


def plain(word: str) -> str:
    return word.lower().replace("’", "'")


def is_negation(word: str) -> bool:
    return plain(word) in NEGATIONS or plain(word).endswith("n't")


def information(word: str) -> float:
    """How surprising the word is, from 0 to 1 for any word outside the commonest thousand."""
    if not any(map(str.isalnum, word)):
        return 0.0
    return min(_bits().get(plain(word), RARE_WORD_BITS) / RARE_WORD_BITS, 1.0)


@cache
def _bits() -> dict[str, float]:
    lines = (resources.files(__package__) / "word_information.tsv").read_text("utf-8").splitlines()
    return {word: float(bits) for word, bits in (line.split("\t") for line in lines if line[0] != "#")}
