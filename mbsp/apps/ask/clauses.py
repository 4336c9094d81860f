"""Matching a question's slots with those of a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import permutations

from mbsp.apps.ask.keys import keys_of
from mbsp.apps.ask.question import Question, Slot
from mbsp.apps.ask.reading import Reading
from mbsp.apps.slots import COMPLEMENT, OBJECT, PLACE, SUBJECT, TIME

PLACE_PREPOSITIONS = frozenset(
    "in at on near from to into inside outside within around across along throughout under behind".split()
)
TIME_PREPOSITIONS = frozenset("in on at during after before since until by from between around".split())
ROLES = {
    TIME: TIME_PREPOSITIONS | {TIME},
    PLACE: PLACE_PREPOSITIONS | {PLACE},
    COMPLEMENT: frozenset({COMPLEMENT, OBJECT, "as"}),
}

Fillers = list[tuple[str, int]]  # each a role, and the first token of the chunk that has it


@dataclass
class SlotMatch:
    """Noun chunks by their first tokens."""

    full: set[int] = field(default_factory=set)  # in the asked slot of a clause with the given slots
    partial: set[int] = field(default_factory=set)  # in the asked slot of the verb
    refuted: set[int] = field(default_factory=set)  # in a clause that says something else


def match_slots(question: Question, reading: Reading) -> SlotMatch:
    """Only subjects and objects are checked. Other slots count as keywords, since attachment is unsure."""
    asked = ROLES.get(question.asked, frozenset({question.asked}))
    core = [slot for slot in question.given if slot.role in (SUBJECT, OBJECT)]
    match = SlotMatch()
    for verb, fillers in _clauses(question, reading):
        missing = [slot for slot in core if slot.role not in _roles_of(slot, reading, fillers)]
        if question.verb == "be" and (missing or not core):
            continue
        denied = (verb in reading.negated) != question.negated
        if denied or any(_is_contradicted(slot, reading, fillers) for slot in missing):
            match.refuted |= {start for _, start in fillers}
            continue
        own = {start for role, start in fillers if role in asked}
        own |= {other.start for start in own for other in reading.equals.get(start, ())}
        (match.partial if missing else match.full).update(own)
    match.refuted -= match.full | match.partial
    return match


def _clauses(question: Question, reading: Reading) -> Iterator[tuple[int, Fillers]]:
    """Each use of the question's verb."""
    keys = keys_of(question.verb or "")
    for verb, lemma in enumerate(reading.lemmas):
        if lemma.lower() == question.verb or (keys and reading.keys[verb] == keys):
            fillers = [
                (role, reading.chunk_of[filler].start) for v, role, filler in reading.slots if v == verb
            ]
            if reading.tags[verb].startswith("NN"):
                yield verb, _noun_fillers(reading, verb)
            elif question.verb == "be" and question.asked == COMPLEMENT:
                sides = [start for role, start in fillers if role in (SUBJECT, OBJECT, COMPLEMENT)]
                for one, other in permutations(sides, 2):
                    if (one < verb) != (other < verb):
                        yield verb, [(SUBJECT, one), (COMPLEMENT, other)]
            else:
                yield verb, [*fillers, *_trailing(reading, verb, fillers)]
    if question.verb == "be" and question.asked == COMPLEMENT:
        for start in reading.equals:  # "Lima, the capital" and "President Lincoln" need no verb.
            yield -1, [(SUBJECT, start), (COMPLEMENT, start)]


def _trailing(reading: Reading, verb: int, fillers: Fillers) -> Iterator[tuple[str, int]]:
    """In "found it in 1928", the year is the verb's even if it was attached to the object."""
    for end in (reading.chunk_of[start].stop for _, start in fillers if start > verb):
        if end + 1 < len(reading.words) and reading.words[end] in ("in", "on", "at"):
            yield reading.words[end], end + 1


def _noun_fillers(reading: Reading, noun: int) -> Fillers:
    """Read "Bell, the inventor of the telephone" as "Bell invented the telephone"."""
    fillers = [(SUBJECT, reading.chunk_of[noun].start)] if reading.lemmas[noun].endswith(("er", "or")) else []
    if reading.words[noun + 1 : noun + 2] == ["of"] and noun + 2 < len(reading.words):
        fillers.append((OBJECT, noun + 2))
    return fillers


def _roles_of(slot: Slot, reading: Reading, fillers: Fillers) -> set[str]:
    return {role for role, start in fillers if reading.mentions(start, slot.head)}


def _is_contradicted(slot: Slot, reading: Reading, fillers: Fillers) -> bool:
    """ "Brutus killed Caesar" says neither who killed Brutus nor who killed Pompey."""
    if _roles_of(slot, reading, fillers) & {SUBJECT, OBJECT}:
        return True
    heads = (reading.chunk_of[start][-1] for role, start in fillers if role == slot.role)
    is_absent = not any(key in slot.keys for keys in reading.keys for key in keys)
    return is_absent and any(reading.tags[head].startswith("NN") for head in heads)
