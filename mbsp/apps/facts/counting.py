"""Equal facts merged, each with the sentences that state it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mbsp.apps.facts.choosing import Chooser
from mbsp.formats.facts import TABLE_WIDTHS
from mbsp.io.documents import Id
from mbsp.io.escaping import csv_bytes, printable
from mbsp.jobs.pieces import Piece

SHOWN_SENTENCES = 3  # in the table
MOST_IN_A_CELL = 32_000  # characters; a spreadsheet takes no more


class Claim(NamedTuple):
    """A fact apart from where it stands. An absent part is ""."""

    subject: str
    predicate: str
    object: str
    status: str
    negated: bool
    subject_type: str
    object_type: str


class Mention(NamedTuple):
    """A sentence that states a claim. `start` is the sentence's offset in its document."""

    file: str | None
    id: Id | None
    start: int
    sentence: str
    source: str


Counted = tuple[Claim, list[Mention]]


@dataclass(frozen=True)
class Counting:
    """Gives the chosen facts of a piece as plain tuples."""

    chooser: Chooser

    def __call__(self, piece: Piece) -> list[tuple[Claim, Mention]]:
        facts, _ = self.chooser(piece)
        if not len(facts):
            return []
        parts = [(facts.flags(n) if n == "negated" else facts.labels(n)).tolist() for n in Claim._fields]
        numbers = np.searchsorted(facts.origin.bounds, facts.sentences, "right") - 1
        passages = [facts.origin.passages[number] for number in numbers.tolist()]
        starts = facts.batch.tokens.ints["start"][facts.batch.sentence_bounds[facts.sentences]].tolist()
        mentions = map(
            Mention,
            (passage.file for passage in passages),
            (passage.id for passage in passages),
            (start + facts.origin.offset for start in starts),
            facts.labels("sentence").tolist(),
            facts.labels("source").tolist(),
        )
        return list(zip(map(Claim, *parts), mentions, strict=True))


def plain(phrase: str, articles: Sequence[str]) -> str:
    """What two phrases must share to be the same: all but letter case and an opening article."""
    first, _, rest = (folded := phrase.casefold()).partition(" ")
    return rest if rest and first in articles else folded


def merged(pieces: Iterable[list[tuple[Claim, Mention]]], articles: Sequence[str]) -> list[Counted]:
    """The commonest first, each in its first spelling. A sentence counts once for a claim."""
    found: dict[tuple[object, ...], Counted] = {}
    for piece in pieces:
        for claim, mention in piece:
            key = plain(claim.subject, articles), claim.predicate, plain(claim.object, articles), *claim[3:5]
            mentions = found.setdefault(key, (claim, []))[1]
            if not mentions or mentions[-1].sentence is not mention.sentence or mentions[-1] != mention:
                mentions.append(mention)
    return sorted(found.values(), key=lambda counted: -len(counted[1]))


def as_jsonl(counted: Sequence[Counted]) -> bytes:
    """One claim a line, with all its sentences."""
    records = (
        {name: None if value == "" else value for name, value in claim._asdict().items()}
        | {
            "count": len(mentions),
            "sentences": [{k: v for k, v in m._asdict().items() if v not in (None, "")} for m in mentions],
        }
        for claim, mentions in counted
    )
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records).encode()


def as_csv(counted: Sequence[Counted]) -> bytes:
    """One claim a row, with its sentences in one cell."""
    rows = (
        [len(mentions), *claim[:4], str(claim.negated).lower(), *claim[5:], _cell(mentions)]
        for claim, mentions in counted
    )
    return csv_bytes([["count", *Claim._fields, "sentences"], *rows])


def as_table(counted: Sequence[Counted]) -> bytes:
    """Each claim above its first few sentences."""
    return printable("".join(f"{line.rstrip()}\n" for line in _lines(counted))).encode(errors="replace")


def cited(mention: Mention) -> str:
    """A sentence on one line, after its file and document."""
    places = "".join(f"{place}: " for place in (mention.file, mention.id) if place is not None)
    return " ".join(f"{places}{mention.sentence}".split())


def _cell(mentions: list[Mention]) -> str:
    text = "\n".join(map(cited, mentions))
    return text if len(text) <= MOST_IN_A_CELL else text[:MOST_IN_A_CELL] + "..."


def _lines(counted: Sequence[Counted]) -> Iterator[str]:
    def row(count: object, *cells: str) -> str:
        padded = (f"{cell or '-'}  ".ljust(n) for cell, n in zip(cells, TABLE_WIDTHS.values(), strict=True))
        return f"{count:>5}  {''.join(padded)}"

    yield row("COUNT", *map(str.upper, TABLE_WIDTHS))
    for claim, mentions in counted:
        denied = "NOT " * (claim.negated and claim.status != "negated")
        yield row(len(mentions), claim.status, claim.subject, denied + claim.predicate, claim.object)
        yield from (f"{'':9}{cited(mention)}" for mention in mentions[:SHOWN_SENTENCES])
        if len(mentions) > SHOWN_SENTENCES:
            yield f"{'':9}and {len(mentions) - SHOWN_SENTENCES:,} more"
