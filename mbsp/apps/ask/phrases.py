"""The phrases of a sentence that could be an answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from mbsp.apps.ask.kinds import AMOUNT, DATE, MONEY, NAME, NUMBER, PERSON, PLACE_KIND, THING
from mbsp.apps.ask.reading import Reading

_MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December"
_MONTH = rf"(?:{_MONTHS}|(?:Jan|Feb|Aug|Sept?|Oct|Nov|Dec)(?:\ ?\.)?)"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_YEAR = r"(?:1\d|20)\d\d(?:s|\ ?[-–]\ ?\d{2,4})?"
# Over a sentence's words, with a space after each.
_DATE = re.compile(
    rf"""(?<!\S)(?<![$£€]\ )(?:
        [bB]etween\ {_YEAR}\ and\ {_YEAR} | (?:[fF]rom\ )?{_YEAR}\ (?:to|until)\ {_YEAR}
        | (?:{_DAY}\ (?:of\ )?{_MONTH}|{_MONTH}\ {_DAY})(?:\ (?:,\ )?{_YEAR})?
        | (?:{_MONTH}|[sS]pring|[sS]ummer|[aA]utumn|[fF]all|[wW]inter)\ (?:of\ |,\ )?{_YEAR}
        | (?:(?:early|mid|late)[-\ ])?(?:{_YEAR}|\w+(?:th|st|nd|rd)[-\ ][cC]entury)
        | \d[\d,]*\ (?:BCE?|AD|CE) | AD\ \d+ | \S+\ (?:[mb]illion\ )?years\ ago
    )(?=\ )""",
    re.VERBOSE,
)
TITLES = frozenset("Mr Mrs Ms Dr Sir Lord Lady King Queen Prince Princess Pope Captain General Saint".split())
EVENT_PREPOSITIONS = ("during", "after", "before")  # With these, any noun can tell when.
NAME_PARTICLES = frozenset("de la da del di du van von der bin ibn y".split())


@dataclass(frozen=True)
class Phrase:
    start: int
    end: int
    kind: str


def phrases(reading: Reading) -> list[Phrase]:
    """Dates, then names, then numbers, none overlapping; and the noun chunks that end in none of these."""
    taken = [False] * len(reading.words)
    found = []
    names = (Phrase(start, end, NAME) for start, end in _runs(reading, "NNP", "NNPS"))
    for phrase in (*_dates(reading), *_entities(reading), *_numbers(reading), *names):
        if not any(taken[phrase.start : phrase.end]):
            taken[phrase.start : phrase.end] = [True] * (phrase.end - phrase.start)
            found.append(phrase)
    for start, end in reading.noun_chunks:
        nouns = [token for token in range(start, end) if reading.tags[token].startswith("NN")]
        if nouns and not taken[nouns[-1]]:
            found.append(Phrase(start + (reading.tags[start] == "POS"), nouns[-1] + 1, THING))
    return found


def in_full(reading: Reading, phrase: Phrase, asked: str) -> range:
    """The phrase with what completes it: an article, a title, a unit, "of the mast" or ", Ohio"."""
    start, end, words = phrase.start, phrase.end, [*reading.words, "", ""]
    if asked == DATE and reading.word_before(start) in EVENT_PREPOSITIONS and phrase.kind == THING:
        start -= 1
    if phrase.kind in (PERSON, NAME):
        start -= words[start - 1].rstrip(".") in TITLES
    elif phrase.kind == NUMBER and asked != NUMBER:
        end = reading.chunk_of[end - 1].stop
    elif phrase.kind == THING and words[end] == "of" and end + 1 < len(reading.words):
        following = reading.chunk_of[end + 1]
        end = following.stop if reading.tags[following[-1]].startswith("NN") else end
    elif phrase.kind == PLACE_KIND and words[end] == "," and words[start - 1] != ",":
        for first, stop, kind in reading.entities:
            if (
                first == phrase.end + 1
                and kind == PLACE_KIND
                and not {"and", "or"} & {*words[stop : stop + 2]}
            ):
                end = stop
    if phrase.kind not in (PERSON, THING, NUMBER) and start and words[start - 1].lower() == "the":
        start -= end == reading.chunk_of[end - 1].stop  # "the Red Sea", but not "the 1990 [election]"
    return range(start, end)


def _dates(reading: Reading) -> Iterator[Phrase]:
    line = " ".join([*reading.words, ""])
    for match in _DATE.finditer(line):
        start = line.count(" ", 0, match.start())
        end = start + match[0].count(" ") + 1
        counts_things = match[0].isdecimal() and reading.tags[end : end + 1] == ["NNS"]
        if not counts_things or reading.words[start - 1].lower() in ("in", "the", "since", "by"):
            yield Phrase(start, end, DATE)


def _entities(reading: Reading) -> list[Phrase]:
    """The entities, with the pieces of "Pedro de Avila" and the people of "Ann and Bo" put together."""
    found: list[Phrase] = []
    for start, end, kind in reading.entities:
        if found and PERSON in (kind, found[-1].kind) and reading.words[start][0].isupper():
            last = found[-1]
            between = reading.words[last.end : start]
            if (between and NAME_PARTICLES.issuperset(between)) or (between == ["and"] and kind == last.kind):
                found[-1] = Phrase(last.start, end, PERSON)
                continue
        found.append(Phrase(start, end, kind))
    return found


def _numbers(reading: Reading) -> Iterator[Phrase]:
    for start, end in _runs(reading, "CD", "$"):
        if reading.tags[start] == "$":
            yield Phrase(start, end, MONEY)
        elif reading.words[end : end + 1] in (["%"], ["percent"]):
            yield Phrase(start, end + 1, AMOUNT)
        else:
            yield Phrase(start, end, NUMBER)


def _runs(reading: Reading, *tags: str) -> Iterator[tuple[int, int]]:
    for wanted, group in groupby(range(len(reading.tags)), lambda token: reading.tags[token] in tags):
        if wanted:
            tokens = list(group)
            yield tokens[0], tokens[-1] + 1
