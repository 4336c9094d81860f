"""A parsed sentence as compression sees it: what must stay, and what can only go together."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from mbsp.apps.compress.words import CLITICS, is_negation, plain
from mbsp.data.batch import Batch
from mbsp.stages.tokens import token_columns
from mbsp.stages.units import VERBS, Units

CORE_RELATIONS = ("SBJ", "OBJ", "IOBJ", "PRD")
SUBORDINATORS = "SWw"
BRACKETS = {"(": ")", "[": "]", "{": "}", "-lrb-": "-rrb-", "-lsb-": "-rsb-", "“": "”", "‘": "'", "`": "'"}


@dataclass(frozen=True)
class Unit:
    """A chunk, a PNP or a loose token, with its symbol as in `Units`."""

    symbol: str
    start: int
    end: int
    head: int


@dataclass(eq=False)
class Structure:
    """Token numbers count from the start of the sentence; links join the heads of units."""

    words: list[str]
    forms: list[str]  # in lower case, with quotes that show their direction
    tags: list[str]
    entities: list[str]
    offsets: list[tuple[int, int]]
    units: list[Unit]
    links: list[tuple[str, int, int]]  # a relation type, "anchor" or "antecedent"; governor; dependent

    @cached_property
    def main_verb(self) -> Unit:
        """The first finite verb outside a subordinate clause; failing that, whatever comes closest."""
        open_clauses = 0
        for number, unit in enumerate(self.units):
            if unit.symbol in SUBORDINATORS:
                open_clauses += 1
            elif unit.symbol == "V" and open_clauses:
                open_clauses -= 1
            elif unit.symbol == "V" or (unit.symbol in "BDG" and self._is_finite(number)):
                return unit
        choices = (unit for symbols in ("V", VERBS, "NPJ") for unit in self.units if unit.symbol in symbols)
        return next(choices, self.units[0])

    def _is_finite(self, number: int) -> bool:
        """Whether a verb that does not look finite is a command, or follows a loose auxiliary."""
        before = "".join(unit.symbol for unit in self.units[:number])
        return "x" in before or (self.units[number].symbol == "B" and not set(before) & set("NPTGD"))

    @cached_property
    def protected(self) -> set[int]:
        """The main verb, a closing "she said", and the heads of their subjects."""
        verbs = [self.main_verb]
        finite = [number for number, unit in enumerate(self.units) if unit.symbol == "V"]
        for number in finite:
            around = "".join(unit.symbol for unit in self.units[max(number - 3, 0) : number + 2])
            has_object = any(kind in ("OBJ", "PRD") for kind, *_ in self._links_of(self.units[number]))
            if not has_object and around.replace('"', "").endswith((",NV:", ",NV,", ",VN:", ",VN,")):
                verbs.append(self.units[number])
        kept = set()
        for verb in verbs:
            subjects = [dependent for kind, _, dependent in self._links_of(verb) if kind == "SBJ"]
            nouns = [unit.head for unit in self.units if unit.symbol == "N" and unit.start < verb.start]
            kept |= {verb.head, *(subjects or nouns[-1:])}
        return kept

    def _links_of(self, governor: Unit) -> Iterator[tuple[str, int, int]]:
        return (link for link in self.links if link[1] == governor.head)

    @cached_property
    def _reach(self) -> tuple[list[int], list[int]]:
        """For each token, the first and the last token that must go if it goes."""
        firsts, lasts = list(range(len(self.words))), list(range(len(self.words)))

        def tie(token: int, other: int) -> None:
            firsts[token], lasts[token] = min(firsts[token], other), max(lasts[token], other)

        symbols = {unit.head: unit.symbol for unit in self.units}
        own_verbs: dict[int, int] = {}
        for kind, governor, dependent in self.links:
            # Deleting the verb that borrows a subject, as in "came and went", harms neither.
            if kind == "SBJ" and (
                symbols[governor] != "V" or own_verbs.setdefault(dependent, governor) != governor
            ):
                tie(dependent, governor)
                continue
            if kind in CORE_RELATIONS:
                tie(dependent, governor)
            tie(governor, dependent)
        verbs = [unit for unit in self.units if unit.symbol in VERBS]
        for token in (token for token, form in enumerate(self.forms) if is_negation(form)):
            # Outside a verb chunk, it may deny the verb on either side.
            own = [verb.head for verb in verbs if verb.start <= token < verb.end]
            before = [verb.head for verb in verbs if verb.head < token]
            after = [verb.head for verb in verbs if verb.head > token]
            for verb in own or before[-1:] + after[:1] or [-1]:
                tie(token, verb)
        for token in self.protected:
            tie(token, -1)
        return firsts, lasts

    def may_delete(self, start: int, end: int) -> bool:
        firsts, lasts = self._reach
        strands_clitic = end < len(self.forms) and self.forms[end] in CLITICS
        return min(firsts[start:end]) >= start and max(lasts[start:end]) < end and not strands_clitic

    @cached_property
    def partners(self) -> dict[int, int]:
        """For each bracket and quote, its other half, or -1."""
        partners: dict[int, int] = {}
        opened: list[int] = []
        for token, form in enumerate(self.forms):
            if form in BRACKETS:
                partners[token] = -1
                opened.append(token)
            elif opened and form == BRACKETS[self.forms[opened[-1]]]:
                partners[token] = opened.pop()
                partners[partners[token]] = token
            elif form in BRACKETS.values() and self.tags[token] != "POS":
                partners[token] = -1
        return partners


def structures(batch: Batch) -> Iterator[Structure]:
    """The sentences of a parsed batch."""
    labels, units, chunks = token_columns(batch), Units.of(batch), batch.chunks.ints
    words, tags = labels["word"].tolist(), labels["tag"].tolist()
    forms = labels["form"].renamed(plain).tolist()
    entities = labels["entity"].tolist() if "entity" in labels else ["O"] * len(batch)
    offsets = list(zip(batch.tokens.ints["start"].tolist(), batch.tokens.ints["end"].tolist(), strict=True))
    starts, heads = [*units.starts.tolist(), len(batch)], units.heads.tolist()
    symbols, unit_bounds = list(map(chr, units.symbols.tolist())), units.bounds.tolist()
    sentence_of, unit_of = units.sequence.tolist(), units.of_token[chunks["head"]].tolist()

    relations = batch.relations
    ends = relations.ints["verb"].tolist(), relations.ints["argument"].tolist()
    pairs = list(zip(relations.labels["type"].tolist(), *ends, strict=True))
    for kind in ("anchor", "antecedent"):
        pairs += [(kind, head, chunk) for chunk, head in enumerate(chunks[kind].tolist()) if head >= 0]
    bounds = batch.sentence_bounds.tolist()
    links: list[list[tuple[str, int, int]]] = [[] for _ in bounds]
    for kind, governor, dependent in pairs:
        sentence = sentence_of[unit_of[governor]]
        first = bounds[sentence]
        links[sentence].append((kind, heads[unit_of[governor]] - first, heads[unit_of[dependent]] - first))

    for sentence, (first, end) in enumerate(zip(bounds, bounds[1:], strict=False)):
        own = [
            Unit(symbols[n], starts[n] - first, starts[n + 1] - first, heads[n] - first)
            for n in range(unit_bounds[sentence], unit_bounds[sentence + 1])
        ]
        rows = slice(first, end)
        yield Structure(
            words[rows], forms[rows], tags[rows], entities[rows], offsets[rows], own, links[sentence]
        )
