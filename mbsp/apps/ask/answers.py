"""Counting the phrases that were found, so that each answer stands once with all its evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mbsp.apps.ask.kinds import AMOUNT, MONEY, NUMBER, PERIOD, PERSON
from mbsp.apps.ask.matching import Match, Step
from mbsp.apps.ask.question import Question
from mbsp.apps.ask.store import Source

VOTE_DECAY = 0.5  # An answer's n-th sentence adds its score over n to this power.


@dataclass(frozen=True)
class Answer:
    """A phrase, and the sentences that give it."""

    text: str
    step: Step  # of its best sentence
    sources: tuple[Source, ...]  # the best first

    @property
    def count(self) -> int:
        """How many sentences give it."""
        return len(self.sources)

    @property
    def is_guess(self) -> bool:
        """Whether no sentence states it: it is only a phrase of the right kind near the question's words."""
        return self.step != Step.ALL_SLOTS

    @property
    def status(self) -> str:
        """That of its best sentence: "reported" if the text only says that someone claims it."""
        return self.sources[0].status


@dataclass(frozen=True)
class Reply:
    """What was found for a question."""

    question: Question
    answers: list[Answer]  # the best first; empty if there is no evidence
    sentences: int  # how many were read

    @property
    def relaxed(self) -> bool:
        """Whether there is no answer, and `answers` holds only guesses."""
        return bool(self.answers) and self.answers[0].is_guess


def count_answers(matches: Iterable[Match]) -> list[Answer]:
    """The answers, best first. Guesses are given only if no sentence fills every slot."""
    groups: list[list[Match]] = []
    by_head: dict[str, list[list[Match]]] = {}
    for match in sorted(matches, key=lambda match: -match.score):
        similar = by_head.setdefault(match.keys[-1], [])
        group = next((group for group in similar if all(_agree(match, other) for other in group)), None)
        if group is None:
            groups.append(group := [])
            similar.append(group)
        if all(match.sentence != other.sentence for other in group):
            group.append(match)
    groups.sort(key=lambda group: -sum(m.score / (1 + n) ** VOTE_DECAY for n, m in enumerate(group)))
    exact = [
        sorted(filter(_supports, group), key=lambda match: (match.step, _is_reported(match)))
        for group in groups
        if any(match.step == Step.ALL_SLOTS for match in group)
    ]
    exact.sort(key=lambda group: (_is_reported(group[0]), -len(group)))
    return list(map(_answer, exact or groups))


def _supports(match: Match) -> bool:
    return match.step == Step.ALL_SLOTS or (match.complete and match.source.status == "asserted")


def _is_reported(match: Match) -> bool:
    return match.source.status == "reported"


def _agree(one: Match, other: Match) -> bool:
    """Whether one is the other in fewer words, like "Bell" and "Graham Bell"."""
    if {one.kind, other.kind} & {NUMBER, AMOUNT, MONEY, PERIOD} or " and " in one.text + other.text:
        return one.keys == other.keys
    return set(one.keys) <= set(other.keys) or set(other.keys) <= set(one.keys)


def _answer(group: Sequence[Match]) -> Answer:
    names = [match for match in group if match.kind == PERSON]
    shown = max(names, key=lambda match: len(match.keys)) if group[0].kind == PERSON else group[0]
    return Answer(shown.text, min(match.step for match in group), tuple(match.source for match in group))
