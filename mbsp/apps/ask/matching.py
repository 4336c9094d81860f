"""How well each phrase of a sentence answers a question."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum

from mbsp.apps.ask.evidence import evidence_for, holds
from mbsp.apps.ask.keys import keys_of
from mbsp.apps.ask.kinds import AMOUNT, DATE, NUMBER, SUITABILITY, THING
from mbsp.apps.ask.phrases import EVENT_PREPOSITIONS, Phrase, in_full, phrases
from mbsp.apps.ask.question import Question
from mbsp.apps.ask.reading import Reading
from mbsp.apps.ask.roles import PLACE, PLACE_PREPOSITIONS
from mbsp.apps.ask.store import Hit, Source

LEAST_COVERAGE = 0.3  # of the keywords' weight; a sentence with less is no evidence
CONTEXT_CREDIT = 0.5  # for a keyword that is only in the sentences before
UNSEEN_WEIGHT = 0.5  # for a keyword that no sentence has: the texts may just say it another way
COVERAGE_POWER = 4
LEAST_SUITABILITY = 0.5  # to answer "Who is ...?" or "When ...?"; "during that time" is only a guess
REACH = 8  # tokens; a keyword this far away counts half as much as one beside the phrase
DOUBT = 0.85  # for a guess from a clause that is negated or left open
SLOT_BONUS, FOCUS_BONUS, PREPOSITION_BONUS = 3.0, 3.0, 2.0


class Step(IntEnum):
    """How far the question had to be relaxed."""

    ALL_SLOTS = 0
    SOME_SLOTS = 1
    ALL_KEYWORDS = 2
    SOME_KEYWORDS = 3


@dataclass(frozen=True)
class Match:
    text: str
    keys: tuple[str, ...]
    kind: str
    step: Step
    complete: bool  # whether its sentence has every keyword
    score: float
    source: Source
    sentence: int  # its number in the index


class Matcher:
    def __init__(self, question: Question, counts: Mapping[str, int], sentences: int) -> None:
        """`counts` says how many of all `sentences` have each of the question's keys."""
        self._question, self._suitability = question, SUITABILITY[question.kind]
        rarity = {
            key: math.log(2 + sentences / (counts[key] + 1)) * (1 if counts[key] else UNSEEN_WEIGHT)
            for key in question.keys
        }
        self._weights = {key: value / sum(rarity.values()) for key, value in rarity.items()}
        # "Who invented the radio?" is not answered by whoever invented something else.
        self._topic = set(question.keys) - {*keys_of(question.verb or ""), question.focus} or set(
            question.keys
        )
        self._is_unknown = bool(question.names) and not any(counts[key] for key in question.names)

    def matches(self, reading: Reading, hit: Hit) -> Iterator[Match]:
        question, weights = self._question, self._weights
        places: dict[str, list[int]] = {}
        for token, keys in enumerate(reading.keys):
            for key in filter(weights.__contains__, keys):
                places.setdefault(key, []).append(token)
        coverage = sum(
            weight * (1 if key in places else CONTEXT_CREDIT * (key in hit.context))
            for key, weight in weights.items()
        )
        if coverage < LEAST_COVERAGE or self._is_unknown or not places or not self._is_on_topic(reading, hit):
            return
        complete = places.keys() >= weights.keys() - {question.focus}
        evidence = evidence_for(question, reading)
        if evidence.is_denial:
            return
        for phrase in phrases(reading):
            keys = tuple(key for own in reading.keys[phrase.start : phrase.end] for key in own)
            chunk = reading.chunk_of[phrase.end - 1].start
            if chunk in evidence.refuted or not (score := self._fit(reading, phrase, keys)):
                continue
            score *= coverage**COVERAGE_POWER * self._nearness(phrase, places)
            step = Step.ALL_KEYWORDS if complete else Step.SOME_KEYWORDS
            fact = evidence.full.get(chunk) or evidence.partial.get(chunk)
            if fact and self._is_filler(reading, phrase):
                suits = (question.verb != "be" and question.kind != DATE) or self._suitability[
                    phrase.kind
                ] >= LEAST_SUITABILITY
                step = Step.ALL_SLOTS if complete and suits and chunk in evidence.full else Step.SOME_SLOTS
                score *= SLOT_BONUS
            elif around := reading.facts_about(phrase.start):
                fact = next((fact for fact in around if holds(fact, question)), around[0])
                score *= 1 if holds(fact, question) else DOUBT
            source = (
                replace(hit.source, status=fact.status, reported_by=fact.source or None)
                if fact
                else hit.source
            )
            text = _as_typed(reading, in_full(reading, phrase, question.kind), hit)
            yield Match(text, keys, phrase.kind, step, complete, score, source, hit.number)

    def _is_on_topic(self, reading: Reading, hit: Hit) -> bool:
        if any(key in self._topic for keys in reading.keys for key in keys):
            return True
        return not self._topic.isdisjoint(hit.context) and not {"PRP", "PRP$"}.isdisjoint(reading.tags)

    def _fit(self, reading: Reading, phrase: Phrase, keys: tuple[str, ...]) -> float:
        """How like an answer the phrase is in itself. One that only repeats the question is none."""
        question = self._question
        novelty = sum(key not in self._weights for key in keys) / max(len(keys), 1)
        fit, preposition = self._suitability.get(phrase.kind, 0), reading.word_before(phrase.start)
        if not fit or not novelty:
            return 0
        if question.kind == DATE and phrase.kind == THING and preposition not in EVENT_PREPOSITIONS:
            return 0
        if question.asked == PLACE and preposition in PLACE_PREPOSITIONS:
            fit *= PREPOSITION_BONUS
        if question.focus and reading.mentions(phrase.end - 1, question.focus):
            return fit * FOCUS_BONUS
        counted = reading.tags[reading.chunk_of[phrase.end - 1][-1]]
        # "Three dogs" does not say how many cats.
        return 0 if question.kind == NUMBER and question.focus and counted == "NNS" else fit * novelty

    def _nearness(self, phrase: Phrase, places: Mapping[str, list[int]]) -> float:
        total = 0.0
        for key, tokens in places.items():
            distance = min(max(phrase.start - token, token + 1 - phrase.end, 1) for token in tokens)
            total += self._weights[key] / (1 + distance / REACH)
        return total / sum(map(self._weights.__getitem__, places))

    def _is_filler(self, reading: Reading, phrase: Phrase) -> bool:
        """In "two Peruvian fishermen", only the number answers "How many?", and only the noun "Who?"."""
        if phrase.kind == NUMBER and self._question.kind in (NUMBER, AMOUNT):
            return self._question.focus is None or reading.mentions(phrase.end - 1, self._question.focus)
        rest = reading.tags[phrase.end : reading.chunk_of[phrase.end - 1].stop]
        return not rest or not rest[0].startswith(("NN", "JJ"))


def _as_typed(reading: Reading, tokens: range, hit: Hit) -> str:
    sentence, start, position = hit.source.sentence, 0, 0
    for token, word in enumerate(reading.words[: tokens.stop]):
        word = word.replace("\n", " ")
        position = sentence.find(word, position)
        start = position if token == tokens.start else start
        position += len(word)
    return sentence[start:position]
