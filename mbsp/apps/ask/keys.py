"""Search keys: what the forms of a word have in common, in a question and in a text."""

import re
import unicodedata
from functools import lru_cache

STOP_WORDS = frozenset(
    """
    a an the this that these those of in on at to for from by with into about as and or but if than be do have
    's s it its he she they them him his her their i you we my your our there not n't who whom whose what
    which when where why how
    """.split()
)
_ACCENTS_AND_JOINERS = re.compile(r"[\u0300-\u036f.'’]|(?<=\d),(?=\d)")
_PARTS = re.compile(r"[^\W_]+")
# So that "inventor" and "invention" find "invent". Four letters must remain.
_ENDINGS = re.compile(r"(?<=[a-z]{4})(?:(?:at)?(?:ion|or|ing|e|ed)|ment|ership|er|al|y)?s?$")
_SYNONYMS = {
    "1st": "first", "2nd": "second", "3rd": "third", "4th": "fourth", "5th": "fifth", "death": "die",
    "birth": "bear", "born": "bear", "author": "write", "writer": "write", "winner": "win",
    "purchase": "buy", "acquire": "buy", "establish": "found", "start": "begin", "movie": "film",
    "construct": "build", "inhabitant": "people", "resident": "people", "person": "people",
}  # fmt: skip


@lru_cache(maxsize=1 << 16)
def keys_of(lemma: str) -> tuple[str, ...]:
    """One key for each part of a word such as "Hale-Bopp". Keys hold only letters and digits."""
    if lemma.lower() in STOP_WORDS and not (len(lemma) > 1 and lemma.isupper()):
        return ()
    plain = _ACCENTS_AND_JOINERS.sub("", unicodedata.normalize("NFKD", lemma).casefold())
    return tuple(_ENDINGS.sub("", _SYNONYMS.get(part, part), count=1) for part in _PARTS.findall(plain))
