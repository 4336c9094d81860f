"""Deletion rules: the spans that a sentence can do without, and what losing each would cost."""

from collections.abc import Iterator

import numpy as np

from mbsp.apps.compress.edits import Edits
from mbsp.apps.compress.guards import Guards
from mbsp.apps.compress.structure import Flags, Structure, count, where
from mbsp.apps.compress.words import information
from mbsp.data.strings import Ints, ranges
from mbsp.stages.tokens import is_one_of
from mbsp.stages.units import VERBS

# What a word costs under each rule.
COSTS = {
    "filler": 0.2,
    "aside": 0.3,
    "adverb": 0.5,
    "title": 0.6,
    "adjective": 0.7,
    "noun modifier": 0.9,
    "that": 0.8,
    "opening": 0.6,
    "comma phrase": 0.6,
    "adjunct": 0.7,
    "of phrase": 1.0,
    "relative clause": 0.8,
    "adverbial clause": 0.8,
    "conjunct": 0.8,
    "participle": 0.8,
    "infinitive": 1.0,
    "article": 2.0,
}
INFORMATION_SHARE = 0.3  # of a word's value; the rest is the same for all words
LATE_DISCOUNT = 0.3  # The end of a sentence matters less than its start.
MOST_ENDINGS = 10  # tried for each phrase

Cuts = tuple[str, Ints, Ints]  # a rule, and the spans of tokens that it deletes


def deletions(s: Structure, guards: Guards) -> Edits:
    """The spans of tokens that may go, with their costs."""
    finders = (_fillers, _asides, _adverbs, _noun_modifiers, _openings, _list_items, _phrases)
    cuts = [cut for find in finders for cut in find(s, guards)]
    starts, ends = (np.concatenate([cut[side] for cut in cuts]).astype(np.int32) for side in (1, 2))
    rules = np.repeat([rule for rule, _, _ in cuts], [len(own) for _, own, _ in cuts])
    weights = np.repeat([COSTS[rule] for rule, _, _ in cuts], [len(own) for _, own, _ in cuts])
    # "You know" is parsed as a clause, but nothing depends on it.
    allowed = guards.allow(starts, ends) | (rules == "filler") & ~guards.joined[starts] & ~guards.joined[ends]
    starts, ends, tokens = starts[allowed], ends[allowed], s.tokens
    values = 1 - INFORMATION_SHARE * (1 - s.forms.map(information, np.float64))
    values *= 1 - LATE_DISCOUNT * (tokens.numbers - tokens.first) / (tokens.stop - tokens.first)
    # Whole numbers, so that a sentence's sums do not depend on the sentences before it.
    costs = weights[allowed] * count((1000 * values).astype(np.int64), starts, ends) / 1000
    return Edits(starts, ends, costs, np.full(len(starts), "", object), rules[allowed] == "article")


def _with_commas(s: Structure, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Spans, widened by the commas that only set them off."""
    at, comma = s.tokens.at, s.form(",")
    after_comma, before_comma = at(comma, -1)[starts], at(comma, 1)[ends - 1]
    after_pause = (s.opens_sentence | at(s.tag("CC", ":", "``"), -1))[starts]
    is_last = at(s.word("sentence_end"), 1)[ends - 1]
    return starts - (after_comma & (before_comma | is_last)), ends + (
        before_comma & (after_comma | after_pause)
    )


def _fillers(s: Structure, guards: Guards) -> Iterator[Cuts]:
    at, filler = s.tokens.at, s.word("filler")
    starts = where(filler & ~at(filler, -1))
    ends = s.tokens.next(~filler)[starts]
    wider = _with_commas(s, starts, ends)
    set_off = wider[1] - wider[0] > ends - starts
    yield "filler", wider[0][set_off], wider[1][set_off]
    words = where(
        s.tag("UH") & ~s.word("answer")
        | s.opens_sentence & s.word("sentence_opener") & ~at(s.tag("JJ", "RB"), 1)
    )
    yield "filler", *_with_commas(s, words, words + 1)
    after_verb = s.unit("S") & s.units.at(s.unit(VERBS), -1) & s.units.at(s.opens_clause, 1)
    words = s.starts[after_verb & s.form("that")[s.starts]]
    yield "that", words, words + 1


def _asides(s: Structure, guards: Guards) -> Iterator[Cuts]:
    starts, lasts = guards.brackets
    # "A loss of $(5) million" needs its brackets, and "[the mayor] said" its subject.
    signed = s.tokens.at(s.is_number, 1) & (
        s.tokens.at(s.tag("$", "VB", "IN"), -1) | s.tokens.at(s.is_number, 3)
    )
    opens = (s.form("(", "-lrb-") & ~signed & s.tokens.at(s.is_word | s.tag("''"), -1))[starts] & (
        lasts > starts
    )
    opens &= (lasts - starts > 2) | s.tokens.at(s.is_name | s.is_number, 1)[starts]  # "income (loss)"
    yield "aside", starts[opens], lasts[opens] + 1
    dash = s.word("dash")
    starts = where(
        dash
        & (count(dash, s.tokens.first, s.tokens.numbers) % 2 == 0)
        & (s.tokens.numbers + 1 < s.tokens.stop)
    )
    lasts = s.tokens.next(dash)[starts + 1]
    closed = lasts < s.tokens.stop[starts]
    yield "aside", starts[closed], lasts[closed] + 1


def _is_loose_adverb(s: Structure) -> Flags:
    return s.tag("RB") & (s.word("adverb") | s.ending("ly")) & ~s.word("binding")


def _adverbs(s: Structure, guards: Guards) -> Iterator[Cuts]:
    at = s.tokens.at
    adverb = (
        _is_loose_adverb(s)
        & ~(guards.denied & ~s.form("also", "really", "actually", "even", "still"))
        & ~s.is_name
    )
    is_qualified = at(s.tag("RB", "WRB") | s.form("as", "so"), -1) & ~at(s.word("negating"), -1)
    is_needed = (
        at(s.is_number | s.form("as", "than", "enough"), 1)
        | at(s.tag("CC"), 1)
        | at(s.tag("CC"), -1) & at(s.tag("RB"), -2)
    )
    after_preposition = at(s.tag("IN"), -1) & ~at(s.tag("JJ", "VB", "RB"), 1)  # "since then"
    words = where(adverb & ~is_qualified & ~is_needed & ~after_preposition)
    yield "adverb", *_with_commas(s, words, words + 1)


def _noun_modifiers(s: Structure, guards: Guards) -> Iterator[Cuts]:
    at, unit, numbers = s.tokens.at, s.unit_of, s.tokens.numbers
    before_head = s.unit("NP")[unit] & (numbers < s.heads[unit]) & ~s.holding(s.is_number | s.is_date)[unit]
    definite = s.holding(s.word("definite"))[unit]
    free = before_head & ~guards.measured & (definite | ~guards.denied) & ~s.word("binding") & ~s.is_name
    free &= ~at(s.tag("RB", "CC", ",", "HYPH"), -1)
    noun = s.tag("NN")

    # "Planned" and "alleged" are more than adjectives.
    adjective = free & s.tag("JJ") & ~s.tag("JJR", "JJS") & ~s.ending("ed")
    words = where(adjective & at(s.tag("NN", "JJ"), 1))
    yield "adjective", words, words + 1
    words = where(adjective & at(s.tag(","), 1) & at(s.tag("JJ"), 2))
    yield "adjective", words, words + 2

    words = where(free & noun & at(s.tag("DT", "PRP$", "POS"), -1))
    heads = s.heads[unit[words]]
    plain_run = count(~free | ~noun, words, heads) == 0
    yield "noun modifier", words[plain_run], heads[plain_run]

    names = where(is_one_of(s.entities, "B-PERSON") & at(noun & ~s.is_name, -1) & s.unit("N")[unit])
    starts = s.starts[unit[names]]
    yield "title", starts[starts < names], names[starts < names]

    article = before_head & s.form("the") & ~s.opens_sentence & ~guards.denied
    words = where(article & ~at(s.word("binding", "relational") | s.is_name | s.tag("VB"), 1))
    yield "article", words, words + 1


def _openings(s: Structure, guards: Guards) -> Iterator[Cuts]:
    """A phrase or clause that leads up to the subject."""
    units, starts = s.units, s.starts
    is_first = units.next(~s.unit('"&'))[units.first] == units.numbers
    negative = units.anywhere(s.holding(guards.denied | s.is_number & ~s.is_date))
    is_setting = (
        s.word("setting")[starts] | s.word("preposition")[starts] & (s.is_date | s.entity("LOC"))[s.heads]
    )
    is_past = units.anywhere(s.holding(s.tag("VBD")))
    is_setting |= s.form("in", "on", "at", "with")[starts] & is_past & ~s.word("frame")[s.heads]
    phrase = (
        s.unit("Pp") & is_setting & ~negative | s.unit("N") & s.is_date[s.heads] & ~s.is_subject & ~negative
    )
    clause = (
        s.unit("S") & s.word("subordinator")[starts] & ~guards.denied[starts] | s.unit("GD") & ~s.is_subject
    )
    phrase |= s.unit("A") & _is_loose_adverb(s)[s.heads] & ~negative
    firsts = where(is_first & (phrase | clause))
    commas = units.next(s.unit(",") & units.at(s.opens_clause, 1))[firsts]
    inner_verbs = count(s.unit("V"), firsts, commas)
    leans = units.at(s.form("he", "she", "it", "they")[starts], 1)[commas - (commas == units.stop[firsts])]
    closed = (
        (commas < units.stop[firsts])
        & ~(leans & ~s.is_date[s.heads[firsts]])
        & (inner_verbs <= count(s.unit("SWw"), firsts, commas))
    )
    yield "opening", starts[firsts[closed]], s.ends[commas[closed]]
    firsts = where(is_first & phrase & s.unit("P") & units.at(s.opens_clause, 1))
    yield "opening", starts[firsts], s.ends[firsts]


def _list_items(s: Structure, guards: Guards) -> Iterator[Cuts]:
    """ "Peru[, Chile] and Bolivia" """
    units, at = s.units, s.units.at
    items = (
        s.unit(",") & at(s.unit("NP"), -1) & at(s.unit("N") & s.linked("CONJ") & ~s.holding(s.is_number), 1)
    )
    last = np.minimum(units.next(~s.unit("N,")), len(items) - 1)
    items &= at(s.unit(",&"), 2) & s.form("and")[s.starts[last]] & _is_plain_list(s, guards)
    firsts = where(items)
    yield "conjunct", s.starts[firsts], s.ends[firsts + 1]


def _is_plain_list(s: Structure, guards: Guards) -> Flags:
    """Whether a list at each unit would still be true with fewer members."""
    closed = s.word("pairing") | s.word("exhaustive")
    counted = s.tokens.latest(closed | s.is_number & ~s.is_date) >= 0
    return ~(guards.denied | guards.measured | counted)[s.starts]


def _phrases(s: Structure, guards: Guards) -> Iterator[Cuts]:
    """From a word that opens a phrase or clause to each place where the sentence can go on without it."""
    units, at, size = s.units, s.units.at, len(s.starts)
    is_sign = ~s.holding(s.is_word)
    final = s.word("sentence_end")[s.starts] | s.unit(")") | s.tag("''")[s.starts]
    final |= s.unit(",") & at(s.tag("''")[s.starts], 1) | (units.next(~is_sign) == units.stop)
    verbs, subjects = s.related("SBJ")
    has_subject = units.marking(verbs[subjects < verbs]) & s.unit("V") & ~s.linked("CONJ", "REL")
    predicate = has_subject | s.unit("A") & at(has_subject, 1)
    comma_and_predicate = s.unit(",") & at(predicate, 1)
    speaker = at(s.opens_clause, 1) & at(s.unit("V"), 2) & at(final, 3) | at(s.unit("V"), 1) & at(
        s.is_subject, 2
    )
    new_clause = s.unit("&") & at(s.opens_clause, 1) & (units.latest(s.unit("V")) >= 0)
    goes_on = new_clause | s.unit("S") & s.word("subordinator")[s.starts] & ~s.form("as")[s.starts]
    goes_on |= s.unit("PN") & units.marking(s.related("TMP", "LOC")[1]) | s.unit("T") & s.linked("ADV")
    goes_on |= s.unit("&") & (at(s.unit("V"), 1) | at(s.unit("A"), 1) & at(s.unit("V"), 2))
    goes_on |= s.unit(",") & at(goes_on, 1)
    ending = (
        final | s.unit(",") & speaker & ~comma_and_predicate | new_clause | s.unit(",") & at(new_clause, 1)
    )
    continues = s.unit("PTS")
    places = where(
        ending | predicate | comma_and_predicate | goes_on | continues | s.unit(",") & at(continues, 1)
    )
    # A noun right after another is not part of its phrase: "gave [at the meeting] an option".
    stray = s.unit("N") & at(s.unit("P"), -1) & ~s.is_date[s.heads] & ~s.is_subject & ~s.is_name[s.heads]
    stray |= s.unit("P") & s.form("as")[s.starts] & at(s.unit(","), -1)
    is_free_verb = s.unit("V") & ~s.linked("REL", "COMP", "CONJ")

    for rule, opens in _openers(s, guards):
        firsts = where(opens)
        nearest = np.searchsorted(places, firsts, side="right").astype(np.int32)
        rows, stops = ranges(nearest, np.minimum(nearest + MOST_ENDINGS, len(places)))
        firsts, stops = np.append(firsts[rows], firsts), np.append(places[stops], units.stop[firsts])
        within = stops <= units.stop[firsts]
        firsts, stops = firsts[within], stops[within]
        following, at_end = np.minimum(stops, size - 1), stops == units.stop[firsts]
        n_verbs, from_comma = count(s.unit(VERBS), firsts, stops), s.unit(",")[firsts]
        resumes = np.where(from_comma, comma_and_predicate[following], predicate[following])
        resumes &= ~at_end & (rule != "conjunct")
        simple = (n_verbs == 0) & (count(s.unit(",&"), firsts + 1, stops) == 0)
        resumes |= ~at_end & from_comma & simple & (s.unit(",") & at(continues, 1))[following]
        fits = (at_end | ending[following]) & ((units.latest(s.unit("V"))[firsts] >= 0) | (n_verbs == 0))
        fits |= resumes | goes_on[following] & (n_verbs == 0)
        fits |= (
            continues[following]
            & (stops == firsts + 1)
            & s.is_date[s.heads[firsts]]
            & ~s.form("of")[s.starts[following]]
        )
        fits &= ~s.unit(",:&pSWw(x")[stops - 1] & (
            count(s.word("sentence_end")[s.starts], firsts, stops) == 0
        )
        fits &= (n_verbs > 0) | (count(s.unit("SWw"), firsts, stops) == 0)
        fits &= count(is_free_verb, firsts, stops) <= count(s.unit("SWw&"), firsts, stops)
        fits &= (n_verbs > 0) | (count(stray, firsts, stops) == 0)
        fits &= ~at(s.unit("V"), -1)[firsts] | (count(s.unit("V"), firsts, stops) < 2)  # said [while A, B]
        fits &= count(s.unit(",") & at(s.opens_clause, 1), firsts + 1, stops) <= count(
            s.unit("Sw&"), firsts, stops
        )
        stops = stops + (resumes & from_comma)  # "Jo, a nurse, left" loses both commas.
        yield rule, s.starts[firsts[fits]], s.ends[stops[fits] - 1]


def _openers(s: Structure, guards: Guards) -> Iterator[tuple[str, Flags]]:
    """The units at which each rule's phrase may start."""
    units, at, starts, heads = s.units, s.units.at, s.starts, s.heads
    after_content = at(s.unit("NPAJr" + VERBS), -1) | at(s.unit(")") | s.tag("''")[starts], -1)
    after_noun, denied, measured = at(s.unit("NP"), -1), guards.denied[starts], guards.measured[starts]
    free = after_content & ~denied & ~measured

    # "In connection with" and "into account" are fixed phrases, which their bare nouns give away.
    idiom = s.unit("P") & (s.ends - starts == 2) & is_one_of(s.labels["tag"], "NN")[heads] & ~s.is_date[heads]
    preposition = (
        s.unit("Pp") & s.word("preposition")[starts] & ~at(idiom, -1) & (~idiom | at(s.unit("P"), 1))
    )
    is_time = s.is_date[heads] & (preposition | s.unit("N") & ~s.is_subject) & after_noun
    only_date = count(is_one_of(s.entities, "B-DATE", "B-TIME"), s.tokens.first, s.tokens.stop) == 1
    after_verb = at(s.unit(VERBS) & (is_one_of(s.labels["lemma"], "be")[heads] | ~is_time), -1)
    relational = at(s.word("relational")[heads], -1)
    adjunct = preposition & free & ~after_verb & ~at(s.unit("AJr"), -1) & ~(relational & ~is_time)
    yield "adjunct", adjunct | is_time & ~denied & (free | only_date[starts] & at(s.is_number[heads], -1))
    described = s.unit("NP") & s.word("article", "definite")[starts + s.unit("P")] & ~s.is_name[heads]
    described &= ~s.ending("tion", "sion", "ment", "ing")[heads]
    described &= ~units.marking(s.related("PRD")[1]) & s.tag("NN")[heads] & ~s.is_date[heads]
    yield (
        "of phrase",
        s.unit("P")
        & s.form("of")[starts]
        & free
        & at(described, -1)
        & ~relational
        & ~s.holding(s.is_number | s.is_name),
    )

    is_full_noun = at(s.unit("NP") & s.tag("NN")[heads] & ~s.word("relational")[heads], -1)
    yield (
        "relative clause",
        s.unit("Ww") & free & is_full_noun & ~s.form("what", "how", "why", "when")[starts],
    )
    yield (
        "participle",
        (s.unit("D") | s.unit("G") & at(s.unit("N"), -1))
        & free
        & is_full_noun
        & ~s.linked("OPEN", "COMP")
        & (units.latest(s.unit("x")) < 0),
    )
    yield "infinitive", s.unit("T") & free & after_noun & ~at(s.is_date[heads], -1) & s.linked("ADV")
    clause = s.unit("S") & s.word("subordinator")[starts] & ~s.form("as")[starts] | s.form("when")[starts]
    yield "adverbial clause", clause & free

    joins = s.unit("&") & s.word("conjunction")[starts]
    clauses = at(s.opens_clause | s.unit(VERBS), 1) & (units.latest(s.unit("V")) >= 0)
    in_long_list = at(s.unit("N"), -1) & at(s.unit(","), -2)
    nouns = (
        after_noun & at(s.unit("N"), 1) & ~in_long_list & _is_plain_list(s, guards) & ~at(s.is_subject, -1)
    )
    joins &= ~at(s.form("try", "go", "come")[heads], -1)
    yield "conjunct", joins & after_content & ~denied & (clauses | nouns)

    # What a comma sets off does not narrow the phrase before it.
    two_names = s.is_name[starts] & at(s.is_name[heads] | s.unit(")"), -2)  # a list, or one long name
    person = s.entity("PERSON")[heads]
    two_names &= ~(person & at(s.unit("NP") & ~person, -2))
    apposition = s.unit("N") & s.linked("APPOS") & ~s.opens_clause & ~two_names & ~at(s.is_date[heads], -2)
    remark = s.unit("WwGD") | apposition | s.unit("S") & s.word("subordinator")[starts]
    remark |= (
        s.unit("Pp") & (s.form("including", "such", "despite")[starts] | at(s.unit("W"), 1)) | joins & clauses
    )
    loose = (preposition | s.unit("AJ")) & ~two_names
    pause = s.unit(",") | s.word("dash")[starts] | s.form(";")[starts]
    yield (
        "comma phrase",
        pause
        & after_content
        & ~units.anywhere(s.word("question_mark")[starts])
        & (at(remark, 1) | at(loose, 1) & free & ~at(measured, -1)),
    )
