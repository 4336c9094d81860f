"""What the facts of a sentence say to a question."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from mbsp.apps.ask.keys import keys_of
from mbsp.apps.ask.kinds import PERSON
from mbsp.apps.ask.question import Question, Slot
from mbsp.apps.ask.reading import Part, Reading, Statement
from mbsp.apps.ask.roles import ANSWERING, COMPLEMENT, OBJECT, PLACE, SUBJECT, TIME


@dataclass
class Evidence:
    """Noun chunks by their first tokens, with the facts that they are in."""

    full: dict[int, Statement] = field(default_factory=dict)  # in the asked role, with the given ones
    partial: dict[int, Statement] = field(default_factory=dict)  # in the asked role of the verb
    refuted: set[int] = field(default_factory=set)  # in a fact that says something else
    is_denial: bool = False  # whether the sentence speaks of the matter only to deny it or leave it open


def holds(fact: Statement, question: Question) -> bool:
    """Whether the text, or someone in it, says what the question takes for granted."""
    return fact.negated == question.negated and (fact.status != "possible" or question.modal)


def evidence_for(question: Question, reading: Reading) -> Evidence:
    """Only subjects and objects are checked. Other slots count as keywords, since attachment is unsure."""
    asked = ANSWERING.get(question.asked, frozenset({question.asked}))
    core = [slot for slot in question.given if slot.role in (SUBJECT, OBJECT)]
    evidence, is_denied = Evidence(), False
    for fact in _facts_of_verb(question, reading):
        missing = [slot for slot in core if slot.role not in _roles_of(slot, reading, fact)]
        if question.verb == "be" and (missing or not core):
            continue
        if not holds(fact, question) or any(_is_contradicted(slot, reading, fact) for slot in missing):
            evidence.refuted |= {part.chunk for part in fact.parts}
            is_denied |= not holds(fact, question) and not missing
            continue
        own = {part.chunk for part in fact.parts if part.role in asked}
        if question.asked in (TIME, PLACE):  # In "found it in 1928", the year may have gone to the object.
            later = (part.tokens for part in fact.parts if part.tokens.start > fact.verb)
            own |= {n + 1 for tokens in later for n in tokens[:-1] if reading.words[n] in ("in", "on", "at")}
        own |= {other.start for chunk in own for other in reading.equals.get(chunk, ())}
        (evidence.partial if missing else evidence.full).update(dict.fromkeys(own, fact))
    evidence.refuted -= evidence.full.keys() | evidence.partial.keys()
    evidence.is_denial = is_denied and not evidence.full and not evidence.partial
    return evidence


def _facts_of_verb(question: Question, reading: Reading) -> Iterator[Statement]:
    keys = keys_of(question.verb or "")
    defines = question.verb == "be" and question.asked == COMPLEMENT
    for fact in reading.facts:
        lemma = reading.lemmas[fact.verb].lower() if fact.verb >= 0 else "be"
        if defines and lemma == "be":  # Either side tells what the other is.
            sides = [part for part in fact.parts if part.role in (SUBJECT, OBJECT, COMPLEMENT)][:2]
            for one, other in (sides, sides[::-1]) if len(sides) == 2 else ():
                yield replace(fact, parts=[one._replace(role=SUBJECT), other._replace(role=COMPLEMENT)])
        elif lemma == question.verb or (keys and fact.verb >= 0 and reading.keys[fact.verb] == keys):
            yield fact
    if defines:  # "President Lincoln" needs no verb.
        for chunk in (reading.chunk_of[start] for start, _, kind in reading.entities if kind == PERSON):
            yield _fact_around(
                reading, chunk.start, [Part(role, chunk, chunk.start) for role in (SUBJECT, COMPLEMENT)]
            )
    for noun, tag in enumerate(reading.tags):
        if keys and tag.startswith("NN") and reading.keys[noun] == keys:
            yield _fact_of_noun(reading, noun)


def _fact_of_noun(reading: Reading, noun: int) -> Statement:
    """Read "Bell, the inventor of the telephone" as "Bell invented the telephone"."""
    own = reading.chunk_of[noun]
    is_doer = reading.lemmas[noun].endswith(("er", "or"))
    parts = [Part(SUBJECT, own, own.start)] if is_doer else []
    if reading.words[noun + 1 : noun + 2] == ["of"] and noun + 2 < len(reading.words):
        parts.append(Part(OBJECT, reading.chunk_of[noun + 2], noun + 2))
    agents = (
        n + 1
        for n in range(noun, len(reading.words) - 1)
        if reading.words[n] == "by" and not any(tag.startswith("VB") for tag in reading.tags[noun:n])
    )
    if not is_doer and (agent := next(agents, None)):
        parts.append(Part(SUBJECT, reading.chunk_of[agent], agent))
    return _fact_around(reading, noun, parts)


def _fact_around(reading: Reading, noun: int, parts: list[Part]) -> Statement:
    """What a noun phrase implies holds as far as the clause around it does."""
    around = reading.facts_about(noun)
    return (
        replace(around[0], verb=noun, parts=parts)
        if around
        else Statement(noun, "asserted", False, "", parts)
    )


def _roles_of(slot: Slot, reading: Reading, fact: Statement) -> set[str]:
    return {part.role for part in fact.parts if reading.mentions(part.chunk, slot.head)}


def _is_contradicted(slot: Slot, reading: Reading, fact: Statement) -> bool:
    """ "Brutus killed Caesar" says neither who killed Brutus nor who killed Pompey."""
    if _roles_of(slot, reading, fact) & {SUBJECT, OBJECT}:
        return True
    heads = (reading.chunk_of[part.chunk][-1] for part in fact.parts if part.role == slot.role)
    is_absent = not any(key in slot.keys for keys in reading.keys for key in keys)
    return is_absent and any(reading.tags[head].startswith("NN") for head in heads)
