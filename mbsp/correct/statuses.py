"""A fact in plain words: where its parts come from, and what gives it its status."""

from collections.abc import Iterator

from mbsp.correct.naming import quoted
from mbsp.data.batch import Batch
from mbsp.doc.facts import Fact

_SUMMARIES = {
    "asserted": "The text says that this is so",
    "negated": "The text says that this is not so",
    "possible": "The text leaves open whether this is so",
    "reported": "The text gives this as someone's claim",
}


def fact_summary(fact: Fact) -> str:
    """One sentence with the fact and its status."""
    parts = " – ".join(quoted(part) for part in fact if part)
    return f"{_SUMMARIES[fact.status]} ({fact.status}): {parts}."


def fact_notes(fact: Fact, batch: Batch, row: int) -> Iterator[str]:
    """The words behind its status, and then whatever it does not take from the text as it stands."""
    words = batch.tokens.labels["word"]
    tokens = (batch.facts.ints[name][row] for name in ("cue", "negator"))
    cue, negator = (quoted(words[token]) if token >= 0 else "" for token in tokens)
    if fact.status == "asserted":
        yield "No word denies it, makes it uncertain or gives it as another's claim."
    elif fact.status == "possible":
        yield f"{cue or 'The form of its clause'} leaves it open."
    elif fact.status == "reported":
        source = f" of {quoted(fact.source)}" if fact.source else ""
        yield f"{cue or 'The clause above it'} makes it a claim{source}."
    if fact.negated:
        negates = "denies" if fact.status == "negated" else "also negates"
        yield f"{negator or cue or 'The clause above it'} {negates} it."
    if fact.verb is None:
        yield "It has no verb: the one phrase stands beside the other and describes it."
    elif fact.passive and fact.subject_span and fact.subject_span[0].start > fact.verb.start:
        yield f"{quoted(fact.verb.text)} is passive, so its agent is given as the subject."
    for part, phrase, span in (
        ("subject", fact.subject, fact.subject_span),
        ("object", fact.object, fact.object_span),
    ):
        written = range(*(batch.facts.ints[f"{part}_{edge}"][row] for edge in ("start", "end")))
        if phrase and span and _letters(phrase) not in _letters("".join(words[token] for token in written)):
            yield f"{quoted(span.text)} stands for {quoted(phrase)}."


def _letters(text: str) -> str:
    """Without the line ends, hyphens and ligatures that a fact does not keep."""
    return "".join(filter(str.isalnum, text.casefold()))
