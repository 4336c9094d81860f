"""What overruled the remembered examples: a lesson, a list, an adaptation, or the labels around."""

from collections.abc import Iterator

import numpy as np

from mbsp.correct.decision import EXAMPLES
from mbsp.correct.naming import is_said, listed, quoted
from mbsp.correct.record import Record
from mbsp.data.batch import Batch
from mbsp.learn.labeling.evidence import ADAPTATION, LESSON, LEXICON, TERM_LIST, Ruling

SEQUENCE, RULES, EARLIER_NAME = "sequence", "rules", "earlier name"
NAMES_SEARCHED = 1000  # for the earlier one to quote


def overruled_by(record: Record, row: int) -> tuple[str, list[str]]:
    """What decided an instance, and sentences that say so."""
    label, layer = record.labels[row], record.stage.layer
    likeliest = record.guesses.labels[record.guesses.best[row]]
    own = record.guesses.labels[record.trace.own_best[row]]
    without = [f"Without it, the model's guess would have been: {is_said(own, layer)}."] * (own != label)
    rulings = [ruling for ruling in record.trace.rulings.get(row, ()) if ruling.stands]
    if label != likeliest:
        if record.is_pair:
            return RULES, [_by_rule(record, row, likeliest)]
        return SEQUENCE, list(_by_sequence(record, row, likeliest))
    if rulings:
        return rulings[-1].kind, [
            f"{_title(rulings[-1])} decided this: {_says(record, rulings[-1])}.",
            *without,
        ]
    domains = {n.source for n in record.neighbors(row) if n.found_by.startswith(ADAPTATION) and n.source}
    if domains and without:
        return ADAPTATION, [f"The adaptation to {listed(sorted(domains))} decided this.", *without]
    return EXAMPLES, list(_gave_way(record, row))


def _title(ruling: Ruling) -> str:
    if ruling.kind == ADAPTATION:
        return f"The adaptation to {ruling.source}"
    if ruling.kind != LESSON:
        return f"The {ruling.kind} {quoted(ruling.source)}"
    return ruling.source.capitalize() if ruling.source.startswith(LESSON) else "A lesson"


def _words(record: Record, rows: range) -> str:
    places = record.frame.anchors[""]
    return quoted(record.text[slice(*record.offsets(places[rows[0]], places[rows[-1]]))])


def _says(record: Record, ruling: Ruling) -> str:
    words = _words(record, ruling.rows)
    if ruling.kind == LEXICON:
        cited = (n for n in record.neighbors(ruling.rows[0]) if n.found_by == LEXICON)
        tags = [is_said(tag, record.stage.layer) for tag in next(cited).counts]
        return f"it lists {words} as {listed(tags, 'or')}"
    if ruling.kind != LESSON:
        return f"{words} matches one of its {'terms' if ruling.kind == TERM_LIST else 'names'}"
    sentence = record.frame.sequence[record.frame.anchors[""][ruling.rows[0]]]
    if ruling.sentence == " ".join(
        map(record.word, range(*record.batch.sentence_bounds[sentence : sentence + 2]))
    ):
        return f"it labels {words} in this very sentence"
    return f"{words} is like what it corrects in {quoted(ruling.sentence)}"


def _span(record: Record, row: int) -> range:
    """The instances of the name or phrase that one is part of."""
    start = stop = row
    while record.labels[start][:2] in ("I-", "E-") and record.row_near(start, -1) is not None:
        start -= 1
    while record.labels[stop][:2] in ("B-", "I-") and record.row_near(stop, 1) is not None:
        stop += 1
    return range(start, stop + 1)


def _gave_way(record: Record, row: int) -> Iterator[str]:
    name = _span(record, row)
    rulings = (ruling for part in name for ruling in record.trace.rulings.get(part, ()) if not ruling.stands)
    for ruling in dict.fromkeys(rulings):
        words = _words(record, ruling.rows)
        yield f"{_title(ruling)} has {words}, but gives way to the longer name {_words(record, name)}."


def _by_sequence(record: Record, row: int, likeliest: str) -> Iterator[str]:
    layer, chance = record.stage.layer, record.guesses.confidence[row]
    around = [other for offset in (-1, 1) if (other := record.row_near(row, offset)) is not None]
    labels = [f"{quoted(record.words(other))} is {is_said(record.labels[other], layer)}" for other in around]
    where = f"where {listed(labels)}" if labels else "in a sentence of one word"
    yield (
        f"The search for the best sequence decided this. Taken alone, {quoted(record.words(row))} is more "
        f"likely {is_said(likeliest, layer)} ({chance:.0%}), but that fits less well {where}."
    )
    rulings = (ruling for other in around for ruling in record.trace.rulings.get(other, ()) if ruling.stands)
    for ruling in dict.fromkeys(rulings):
        yield f"{_title(ruling)} decided {_words(record, ruling.rows)} beside it."
    yield from _gave_way(record, row)


def _by_rule(record: Record, row: int, likeliest: str) -> str:
    focuses, words = record.frame.anchors[""], quoted(record.words(row))
    others = [other for other in np.flatnonzero(focuses == focuses[row]).tolist() if record.labels[other]]
    if not record.labels[row] and others:
        winner = quoted(record.words(others[0], "head"))
        return f"A rule decided this: {words} can have one such link, and {winner} has the stronger claim."
    if not record.labels[row]:
        return "A rule decided this: the link is too doubtful to be kept."
    if likeliest:
        return f"A rule decided this: the kind of link follows from the kind of phrase that {words} is."
    if record.stage.layer == "relation":
        return "A rule decided this: a relation is kept if it is nearly as likely as none."
    return f"A rule decided this: {words} goes with its strongest candidate, even though none is likely."


def earlier_name(batch: Batch, text: str, entity: int) -> str:
    """A sentence about an entity that got its type from an earlier name."""
    ints, types, offsets = batch.entities.ints, batch.entities.labels["type"], batch.tokens.ints

    def name(number: int) -> str:
        return text[offsets["start"][ints["start"][number]] : offsets["end"][ints["end"][number] - 1]]

    own, kind = set(name(entity).casefold().split()), is_said(f"S-{types[entity]}", "entity")
    start = f"An earlier name decided this: {quoted(name(entity))}"
    for other in range(entity - 1, max(entity - NAMES_SEARCHED, -1), -1):
        if types[other] == types[entity] and not ints["recalled"][other]:
            words = name(other).split()
            initials = "".join(word[0] for word in words if word[0].isupper())
            if own & {word.casefold() for word in (*words, initials)}:
                return f"{start} goes back to {quoted(name(other))}, which is {kind}."
    return f"{start} has been {kind} before in this text."
