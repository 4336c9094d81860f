"""A question as slots: those that it gives, and the one that it asks for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from mbsp.apps.ask.keys import keys_of
from mbsp.apps.ask.kinds import (
    AMOUNT,
    DATE,
    MONEY,
    NUMBER,
    PERSON,
    PLACE_KIND,
    THING,
    YES_OR_NO,
    kind_of_noun,
)
from mbsp.apps.ask.roles import COMPLEMENT, OBJECT, PLACE, RECIPIENT, SUBJECT, TIME
from mbsp.errors import InputError
from mbsp.lang.profile import english_profile
from mbsp.pipeline import Pipeline

LONGEST_QUESTION = 1000  # characters
KIND_ASKED_BY = {
    "who": PERSON, "whom": PERSON, "whose": PERSON, "when": DATE, "where": PLACE_KIND,
    "what": THING, "which": THING, "how": THING, "why": THING,
}  # fmt: skip
ROLE_ASKED_BY = {"where": PLACE, "why": "because", "how": "by"}
MODALS = frozenset("can could will would shall should may might must".split())
AUXILIARIES = MODALS | {"be", "do", "have"}
# "What kind of music" asks for music.
EMPTY_NOUNS = frozenset("kind type sort name style brand form".split())
# "Where is X located?" means "Where is X?"
EMPTY_VERBS = frozenset("locate situate".split())
WH_TAGS = ("WP", "WDT", "WRB")
NEGATIONS = frozenset(english_profile()["facts"]["words"]["negation"])


class Word(NamedTuple):
    text: str
    lemma: str
    tag: str

    @property
    def plain(self) -> str:
        return self.lemma.lower()

    @property
    def is_negation(self) -> bool:
        return self.text.lower().replace("’", "'") in NEGATIONS

    @property
    def is_preposition(self) -> bool:
        return self.tag in ("IN", "TO") or self.plain == "by"


IS = Word("is", "be", "VBZ")


@dataclass(frozen=True)
class Slot:
    role: str  # see `roles`
    text: str
    head: str  # a key
    keys: tuple[str, ...]


@dataclass(frozen=True)
class Question:
    """A parsed question: its `verb`, the `given` phrases, and the role and `kind` that are `asked`."""

    text: str
    kind: str  # of answer
    asked: str  # the role that the answer has
    verb: str | None  # a lemma
    given: tuple[Slot, ...]
    negated: bool
    focus: str | None  # the key of "city" in "Which city ...?"
    keys: tuple[str, ...]
    names: frozenset[str]  # the keys of its proper nouns
    modal: bool = False  # whether it asks what will or can be, or what someone is to do


def parse_question(text: str, parser: Pipeline) -> Question:
    """Word order gives the slots, since the relation finder has learnt mostly from statements."""
    if len(text) > LONGEST_QUESTION:
        raise InputError(f"a question may have {LONGEST_QUESTION:,} characters at most.")
    if not text.strip():
        raise InputError("the question is empty.")
    words = _words(text, parser)
    words, setting = _without_setting(words)
    place = next((n for n, word in enumerate(words) if word.text.lower() in KIND_ASKED_BY), None)
    if words[0].plain in AUXILIARIES and place is None:
        return Question(text, YES_OR_NO, "", None, (), False, None, (), frozenset())
    if place is None or words[0].plain == "name":
        # "Name the capital of Peru", or just "the capital of Peru"
        words = [Word("what", "what", "WP"), IS, *words[words[0].plain == "name" :]]
        place = 0
    kind, focus, end = _wh_phrase(words, place)
    verb, given, asked = _frame(words, place, end)
    if kind == DATE:
        asked = TIME
    elif end == place + 1:
        asked = ROLE_ASKED_BY.get(words[place].plain, asked)
    if asked == COMPLEMENT and verb == IS and given:
        if kind == THING:
            kind = kind_of_noun(given[0].head)
        elif kind == PERSON and all(word.tag == "NNP" for word in words[2:]):
            kind = THING  # "Who was Marie Curie?" asks for a description.

    # Neither "many" nor the "year" of "What year ...?" is likely to stand beside the answer.
    skipped = end if kind == DATE else place + 1 + (words[place].plain == "how" and end > place + 1)
    content = [
        word
        for word in (*setting, *words[:place], *words[skipped:])
        if word.tag != "MD" and (word is verb or word.plain not in EMPTY_NOUNS | EMPTY_VERBS)
    ]
    keys = tuple(dict.fromkeys(_keys(content)))
    names = frozenset(_keys([word for word in content if word.tag.startswith("NNP")]))
    negated = any(word.is_negation for word in words)
    modal = any(one.tag == "MD" or (one.tag, other.tag) == ("TO", "VB") for one, other in pairwise(words))
    return Question(text, kind, asked, verb and verb.plain, tuple(given), negated, focus, keys, names, modal)


def _frame(words: list[Word], place: int, end: int) -> tuple[Word | None, list[Slot], str]:
    """The verb, the given slots, and the role that is left for the wh-phrase `place:end`."""
    preposition = words[place - 1].plain if place and words[place - 1].is_preposition else None
    before, clause = words[: place - bool(preposition)], words[end:]
    # In "Bell invented what?", the verb comes first.
    has_verb = any(word.tag.startswith(("VB", "MD")) for word in clause)
    verb, subject, rest, passive = _clause(clause if has_verb else before + clause)
    if rest and rest[-1].is_preposition:
        preposition = rest.pop().plain
    if verb and verb.plain in {"be", *EMPTY_VERBS}:
        verb, passive = IS, False
    subject_role = OBJECT if passive else SUBJECT
    given = [*_slots(subject, subject_role, False), *_slots(rest, SUBJECT if verb == IS else OBJECT, passive)]
    if preposition:
        return verb, given, SUBJECT if passive and preposition == "by" else preposition
    if verb == IS or (passive and subject):
        return verb, given, COMPLEMENT
    if subject and words[place].plain in ("what", "which"):  # "What did Tom give Anna?"
        given = [replace(slot, role=RECIPIENT) if slot.role == OBJECT else slot for slot in given]
    return verb, given, OBJECT if subject else subject_role


def _words(text: str, parser: Pipeline) -> list[Word]:
    text = text.strip().lower() if text.isupper() else text.strip()
    doc = parser.parse(text[0].upper() + text[1:].rstrip("?!. ") + "?")
    words = [Word(token.text, token.lemma or token.text, token.tag or "") for token in doc]
    for n in range(1, len(words)):
        if words[n].text in ("'s", "’s") and words[n - 1].plain in KIND_ASKED_BY:
            words[n] = IS
    return [word for word in words if word.tag == "POS" or any(map(str.isalnum, word.text))] or words


def _without_setting(words: list[Word]) -> tuple[list[Word], list[Word]]:
    """In "When the war ended, who ruled?", the first clause gives only keywords."""
    later = [n for n in range(2, len(words)) if words[n].text in KIND_ASKED_BY]
    if later and words[0].plain == "when" and words[1].plain not in AUXILIARIES:
        start = later[-1] - words[later[-1] - 1].is_preposition
        return words[start:], words[:start]
    return words, []


def _wh_phrase(words: Sequence[Word], place: int) -> tuple[str, str | None, int]:
    """The kind of answer, the noun that it is one of, and the end of a phrase like "which large city"."""
    wh_word, end = words[place].text.lower(), place + 1
    kind = KIND_ASKED_BY[wh_word]
    if wh_word == "how" and end < len(words) and words[end].plain not in AUXILIARIES:
        kind, end = NUMBER if words[end].plain == "many" else AMOUNT, end + 1
    elif wh_word not in ("what", "which", "whose"):
        return kind, None, end
    first = end
    while end < len(words) and words[end].plain not in AUXILIARIES:
        word = words[end]
        joins = word.plain == "of" and (end == first or words[end - 1].plain in EMPTY_NOUNS)
        if not (joins or word.tag.startswith(("NN", "JJ", "CD", "DT", "POS"))):
            break
        end += 1
    if end == len(words) and end > first + 1:  # Its verb was taken for a noun.
        end = next((n for n in range(first + 1, end) if words[n].tag == "NNS"), end)
    focus = next(reversed(_keys(words[first:end])), None)
    if kind == AMOUNT and words[place + 1].plain == "much" and kind_of_noun(focus or "") == MONEY:
        kind = MONEY
    return kind_of_noun(focus) if focus and kind == THING else kind, focus, end


def _clause(words: list[Word]) -> tuple[Word | None, list[Word], list[Word], bool]:
    """The main verb, the words of its subject, those that follow it, and whether it is passive."""
    start = next((n for n, w in enumerate(words) if w.tag.startswith("VB") or w.plain in AUXILIARIES), None)
    if start is None:
        # "Who rules Peru?" has a verb, whatever its tag.
        return (words[0], [], words[1:], False) if words else (None, [], [], False)
    verb = _main_verb(words, start)
    helpers = [word.plain for word in words[start:verb] if word.plain in AUXILIARIES]
    subject = [
        word
        for word in words[:verb]
        if word.plain not in AUXILIARIES and word.tag not in ("RB", "EX") and not word.is_negation
    ]
    if subject and subject[0].is_preposition:  # "Who in 1876 invented ..."
        return words[verb], [], words[verb + 1 :] + subject, False
    passive = helpers[-1:] == ["be"] and words[verb].tag != "VBG"
    return words[verb], subject, words[verb + 1 :], passive


def _main_verb(words: Sequence[Word], start: int) -> int:
    auxiliary = words[start].plain
    if auxiliary not in AUXILIARIES:
        return start
    needs_verb = auxiliary not in ("be", "have")
    tags = ("VB", "VBP", "VBD", "VBZ") if needs_verb else ("VBN", "VBD", "VBG")
    nouns: list[int] = []
    for n in range(start + 1, len(words)):
        word, previous = words[n], words[n - 1]
        if word.tag in WH_TAGS or word.plain == "that" or (previous.tag == "TO" and word.tag == "VB"):
            break
        if previous.tag in ("DT", "POS", "PRP$") or previous.is_preposition or not word.text.islower():
            continue
        if word.tag in tags or word.plain == "be":
            return _main_verb(words, n) if word.plain in ("be", "have") else n
        if word.tag == "NN" and n > start + 1 and (not nouns or nouns[-1] == n - 1):
            nouns.append(n)
    # In "When did Nixon visit China?", "visit" may have been taken for a noun.
    return nouns[-1] if needs_verb and nouns else start


def _slots(words: Sequence[Word], role: str, passive: bool) -> Iterator[Slot]:
    """A phrase in this role, and one for each preposition but "of"."""
    starts = [n for n, word in enumerate(words) if word.is_preposition and word.plain != "of"]
    for start, end in zip([0, *starts], [*starts, len(words)], strict=True):
        phrase, own_role = words[start:end], role
        if start in starts and phrase:
            own_role, phrase = SUBJECT if passive and phrase[0].plain == "by" else phrase[0].plain, phrase[1:]
        full = [word for word in phrase if word.plain not in EMPTY_NOUNS and word.tag not in ("RB", "RP")]
        if keys := _keys(full):
            first = next(n for n, word in enumerate(full) if keys_of(word.lemma))
            stops = (n for n in range(first + 1, len(full)) if _ends_noun_phrase(full, n))
            head = _keys(full[: next(stops, None)])[-1]
            yield Slot(own_role, " ".join(word.text for word in phrase), head, tuple(keys))


def _ends_noun_phrase(words: Sequence[Word], n: int) -> bool:
    after_noun = words[n - 1].tag.startswith("NN") and words[n].tag.startswith(("VB", "DT"))
    return after_noun or words[n].tag in ("IN", *WH_TAGS)


def _keys(words: Sequence[Word]) -> list[str]:
    return [key for word in words for key in keys_of(word.lemma)]
