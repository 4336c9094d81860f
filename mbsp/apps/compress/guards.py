"""What a deletion must respect, so that the rest says nothing that the sentence did not say."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from mbsp.apps.compress.structure import Flags, Structure, count, where
from mbsp.apps.compress.words import word_classes
from mbsp.data.strings import Ints
from mbsp.stages.tokens import is_one_of
from mbsp.stages.units import VERBS

BRACKETS = {"(": ")", "[": "]", "{": "}", "-lrb-": "-rrb-", "-lsb-": "-rsb-", "“": "”", "‘": "'", "`": "'"}
NEEDED_RELATIONS = ("SBJ", "OBJ", "IOBJ", "PRD", "CLR", "DIR", "EXT")
NEEDED_EXTRAS = ("complement", "condition", "direction", "extent")
AMOUNT_REACH = 5  # tokens; an amount this soon after a verb measures its subject
NEVER = -1  # A token that is tied to this cannot go.

Ties = tuple[Ints, Ints]  # If a token of the first goes, its token of the second must go too.


class Guards:
    """Names, amounts and dates are whole; a fact keeps its parts; and a limited claim is not widened."""

    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._facts = structure.batch.facts.ints
        self.brackets = self._brackets()

    def allow(self, starts: Ints, ends: Ints) -> Flags:
        """Whether each span of tokens can go without splitting what is whole, or stranding what stays."""
        if not len(starts):
            return np.zeros(0, np.bool_)
        order = np.argsort(starts, kind="stable")  # Then the stretches between spans add up to one pass.
        edges = np.stack([starts[order], ends[order]], axis=1).ravel()
        firsts, lasts = self._reach
        closed = np.empty(len(starts), np.bool_)
        closed[order] = (np.minimum.reduceat(firsts, edges)[::2] >= edges[::2]) & (
            np.maximum.reduceat(lasts, edges)[::2] < edges[1::2]
        )
        return closed & ~self.joined[starts] & ~self.joined[ends]

    @cached_property
    def joined(self) -> Flags:
        """Whether each token, and the end of the batch, forms a whole with the token before."""
        s = self._structure
        at, name, number, comma = s.tokens.at, s.is_name, s.is_number, s.form(",")
        figure, place = number | s.is_date, s.entity("LOC")
        listed = s.form("and") & at(s.entity("PERSON", "LOC"), -1) & at(s.entity("PERSON", "LOC"), 1)
        bridges = (
            self._between(name, s.word("name_joiner") & ~listed)
            | self._between(figure, s.word("number_joiner") & ~s.form("in", ",", "by"))
            | self._between(number, s.word("number_joiner") & ~(at(s.is_date, -1) ^ at(s.is_date, 1)))
            | comma & at(s.is_date | name, -1) & at(number & (s.is_date | ~at(s.is_word, 1)), 1)
            | comma & at(name, -1) & at(s.word("name_ending"), 1)
            | self._between(place, comma)
            | s.form("-", "/")
            | s.tag("POS")
        )
        joined = (
            s.entities.map(lambda label: label.startswith("I-"))
            | name & at(name, -1)
            | figure & at(figure, -1) & (number | at(number, -1))
            | s.word("after_number") & at(number & ~s.is_date, -1)
            | s.word("clitic")
            | bridges
            | at(bridges & ~s.tag("POS"), -1)
        )
        return np.append(joined & (s.tokens.numbers > s.tokens.first), False)

    def _between(self, sides: Flags, middle: Flags) -> Flags:
        """The runs of one or two middle tokens that have a flagged token on either side."""
        at = self._structure.tokens.at
        pairs = middle & at(middle, 1) & at(sides, -1) & at(sides, 2)
        return middle & at(sides, -1) & at(sides, 1) | pairs | at(pairs, -1)

    @cached_property
    def denied(self) -> Flags:
        """The tokens under a negation, a condition or a question, where fewer words would claim more."""
        s, facts = self._structure, self._facts
        lemmas = is_one_of(s.labels["lemma"], *word_classes()["denying_lemma"])
        past = s.tag("VBD")[np.minimum(s.tokens.next(s.tag("VB", "MD")), len(lemmas) - 1)]
        openers = where(s.word("negating", "condition", "denying") & ~(s.form("when") & past) | lemmas)
        verbs = facts["token"][facts["negated"] > 0]
        subjects = facts["subject_start"][facts["negated"] > 0]
        starts = np.concatenate([openers, np.where(subjects < 0, verbs, np.minimum(subjects, verbs))])
        ends = self._clause_ends[np.concatenate([openers, verbs])]
        return s.tokens.covering(starts, ends) | s.tokens.anywhere(s.word("question_mark"))

    @cached_property
    def measured(self) -> Flags:
        """The tokens that say what is counted, ranked, defined or generalised about."""
        s, facts = self._structure, self._facts
        at, verbs, subjects = s.tokens.at, facts["token"], facts["subject_start"]
        amounts = (
            s.is_number
            & ~s.is_date
            & ~s.is_name
            & ~(s.form("one") & ~s.entity("MONEY", "PERCENT", "QUANTITY"))
        )
        # "Gave it to ten people in Leeds" says nothing of how many others got it.
        in_passing = s.unit("P")[s.unit_of] & ~s.entity("MONEY", "PERCENT", "QUANTITY")
        counters = where(amounts & ~in_passing | s.word("quantifier") | s.tag("JJS", "RBS"))
        breaks = s.tag(",", ":") | s.tokens.marking(s.starts[s.unit("V") & ~s.units.at(s.unit("W"), -1)])
        phrase_ends = s.tokens.next(breaks & ~self.joined[:-1])

        reach = np.minimum(verbs + AMOUNT_REACH, s.tokens.stop[verbs])
        is_copula = is_one_of(s.labels["lemma"], "be")[verbs]
        is_bare = ~(s.word("article", "definite") | s.is_name | at(s.tag("POS"), 1))[subjects]
        is_generic = is_bare & (is_copula | ~s.holding(s.tag("VBD"))[s.unit_of[verbs]])
        changes = is_one_of(s.labels["lemma"], *word_classes()["changing_lemma"])
        is_measured = count(amounts | changes | s.tag("JJR", "RBR"), verbs, reach) > 0
        equates = is_copula & (facts["object_head"] >= 0) & ~s.tag("JJ")[facts["object_head"]]
        fixed = (subjects >= 0) & (equates | is_generic | is_measured)
        defining = equates & s.form("the")[facts["object_start"]]
        counted = s.unit_of[counters]
        counted -= s.form("of")[s.starts[counted]] & (counted > s.units.first[counted])  # "a fee of $5"
        starts = [s.starts[counted], subjects[fixed], facts["object_start"][defining]]
        ends = [phrase_ends[counters], facts["subject_end"][fixed], facts["object_end"][defining]]
        return s.tokens.covering(np.concatenate(starts), np.concatenate(ends))

    @cached_property
    def _clause_ends(self) -> Ints:
        """For each token, where the next clause starts that stands on its own."""
        s = self._structure
        at = s.units.at
        before_clause = s.unit(",") & (at(s.opens_clause, 1) | at(s.unit("&"), 1) & at(s.opens_clause, 2))
        before_clause |= s.unit(",") & at(s.unit("Ww"), 1)
        return s.tokens.next(s.tokens.marking(s.starts[before_clause]) | s.form(";"))

    @cached_property
    def _reach(self) -> tuple[Ints, Ints]:
        """For each token, the first and the last token that must go if it goes."""
        firsts = np.arange(len(self._structure.batch) + 1, dtype=np.int32)
        lasts = firsts.copy()
        ties = [*self._grammar_ties(), *self._fact_ties(), *self._word_ties()]
        tokens, others = (np.concatenate(side).astype(np.int32) for side in zip(*ties, strict=True))
        np.minimum.at(firsts, tokens, others)
        np.maximum.at(lasts, tokens, others)
        return firsts, lasts

    def _grammar_ties(self) -> Iterator[Ties]:
        s = self._structure
        chunks, heads = s.batch.chunks.ints, s.heads
        chunk_heads = heads[s.unit_of[chunks["head"]]]
        for column in chunks.keys() & {"anchor", "antecedent", "modifies", "governor"}:
            dependents = where(chunks[column] >= 0)
            if column == "governor":
                links = s.batch.chunks.labels["link"].take(dependents)
                needed = dependents[is_one_of(links, "COMP", "OPEN", "SUBJ", "PRT")]
                yield chunk_heads[needed], chunk_heads[chunks[column][needed]]
                # The rest of a list does not need the noun before it.
                dependents = dependents[
                    ~(is_one_of(links, "CONJ") & s.unit("N")[s.unit_of[chunk_heads[dependents]]])
                ]
            yield chunk_heads[chunks[column][dependents]], chunk_heads[dependents]
        verbs, arguments = s.related(*NEEDED_RELATIONS)
        yield heads[arguments], heads[verbs]
        verbs, arguments = s.related(*NEEDED_RELATIONS[1:])
        yield heads[verbs], heads[arguments]
        # Deleting a verb that borrows its subject, as in "came and went", harms neither.
        verbs, subjects = s.related("SBJ")
        at = s.units.at
        independent = s.unit("V") & ~(at(s.unit("&W"), -1) | at(s.unit("A"), -1) & at(s.unit("&W"), -2))
        own = independent[verbs]
        yield _never(heads[independent & ~s.units.marking(verbs)])
        yield heads[verbs[own]], heads[subjects[own]]
        yield _never(heads[self._main_units()])

    def _main_units(self) -> Ints:
        """Each sentence's first finite verb that no word subordinates; failing that, what comes closest."""
        s = self._structure
        units, finite = s.units, s.unit("V")
        subordinate = units.latest(s.unit("SWw")) > units.latest(units.at(finite, -1)) - 1
        subordinate &= units.latest(s.unit("SWw")) >= 0
        firsts = s.table.bounds[:-1]
        found = firsts
        for choice in (s.unit("NPJ"), s.unit(VERBS), finite, finite & ~subordinate):
            first = units.next(choice)[firsts]
            found = np.where(first < units.stop[firsts], first, found)
        return found

    def _fact_ties(self) -> Iterator[Ties]:
        s, facts = self._structure, self._facts
        verbs, extras = facts["verb"], s.batch.extras
        leading = (verbs >= 0) & (np.diff(facts["token"], prepend=-1) != 0)  # Further conjuncts may go.
        for column in ("subject_head", "object_head", "source_head", "cue", "negator"):
            has = leading & (facts[column] >= 0)
            yield facts[column][has], verbs[has]
        needed = is_one_of(extras.labels["role"], *NEEDED_EXTRAS) & (verbs[extras.ints["fact"]] >= 0)
        yield extras.ints["start"][needed], verbs[extras.ints["fact"][needed]]

    def _word_ties(self) -> Iterator[Ties]:
        s = self._structure
        tokens, is_verb = s.tokens, s.tokens.marking(s.heads[s.unit(VERBS)])
        # Outside a verb chunk, a word like "not" or "if" may bear on the verb to either side.
        cues = where(s.word("negating", "qualifying"))
        inside = s.unit(VERBS)[s.unit_of[cues]]
        before, after = tokens.latest(is_verb)[cues], tokens.next(is_verb)[cues]
        yield cues, np.where(inside, s.heads[s.unit_of[cues]], before)
        yield cues, np.where(inside | (after == tokens.stop[cues]), cues, after)
        yield _never(where(s.word("exception")))
        # "Respectively" pairs two lists, so neither may change.
        paired = s.tag(",", "CC") | s.is_number | s.is_name | s.word("respectively")
        yield _never(where(paired & tokens.anywhere(s.word("respectively"))))
        # "From" and "to" give a direction together.
        goals = where(s.form("to", "until", "through") & s.tokens.marking(s.starts[s.unit("P")]))
        origins = tokens.latest(s.form("from"))[goals]
        together = (origins >= 0) & (count(is_verb, np.maximum(origins, 0), goals) == 0)
        yield goals[together], origins[together]
        yield origins[together], goals[together]
        yield self.brackets

    def _brackets(self) -> Ties:
        """Each bracket and quote with its other half, if it has one."""
        s, partners = self._structure, {}
        opened: list[int] = []
        marks = where(s.form(*BRACKETS, *BRACKETS.values()) & ~s.tag("POS"))
        forms = dict(zip(marks.tolist(), s.forms.take(marks).tolist(), strict=True))
        for (token, form), first in zip(forms.items(), s.tokens.first[marks].tolist(), strict=True):
            partners[token] = NEVER
            if form in BRACKETS:
                opened.append(token)
            elif opened and opened[-1] >= first and form == BRACKETS[forms[opened[-1]]]:
                partners[token] = opened.pop()
                partners[partners[token]] = token
        return marks, np.array(list(partners.values()), np.int32)


def _never(tokens: Ints) -> Ties:
    return tokens, np.full_like(tokens, NEVER)
