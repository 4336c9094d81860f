"""Deletion rules: the spans that a sentence can do without, and what losing each would cost."""

from collections.abc import Iterator

from mbsp.apps.compress.structure import Structure
from mbsp.apps.compress.words import information
from mbsp.stages.units import VERBS

# What a word costs under each rule, and what the cut itself costs.
COSTS = {
    "filler": (0.2, 0.0),
    "aside": (0.3, 0.0),
    "adverb": (0.5, 0.0),
    "title": (0.6, 0.0),
    "adjective": (0.7, 0.0),
    "noun modifier": (0.9, 0.0),
    "that": (0.8, 0.0),
    "opening": (0.6, 0.0),
    "comma phrase": (0.6, 0.0),
    "adjunct": (0.7, 0.0),
    "of phrase": (0.9, 0.0),
    "relative clause": (0.8, 0.0),
    "adverbial clause": (0.8, 0.0),
    "conjunct": (0.8, 0.0),
    "participle": (0.8, 0.0),
    "complement": (1.0, 0.5),
    "article": (2.0, 0.0),
}
INFORMATION_SHARE = 0.3  # of a word's value; the rest is the same for all words
LATE_DISCOUNT = 0.3  # The end of a sentence matters less than its start.
LONGEST_CUT = 40  # units

FILLERS = [
    tuple(phrase.split("_"))
    for phrase in "you_know i_mean you_see of_course in_fact after_all by_the_way well so now okay ok".split()
]
DASHES = ("-", "--", "---", "–", "—")
SENTENCE_ENDS = (".", "?", "!")
BE = frozenset("am is are was were 's 're 'm be been".split())
# Without these, a sentence says something else.
BINDING_WORDS = frozenset(
    "ago away back here there as so too more less most least how once longer far ahead else enough "
    "few little many much other same only almost nearly last next former fake false alleged allegedly".split()
)

MEASURES = ("DATE", "TIME", "MONEY", "PERCENT", "QUANTITY")  # "May 1st" goes whole or not at all.

Cut = tuple[str, int, int]  # a rule, and the tokens that it deletes


def deletions(sentence: Structure) -> Iterator[tuple[int, int, float]]:
    """The spans of tokens that may go, each with its cost."""
    values, length = [0.0], len(sentence.words)
    for token, word in enumerate(sentence.words):
        value = 1 - INFORMATION_SHARE * (1 - information(word))
        values.append(values[-1] + value * (1 - LATE_DISCOUNT * token / length))
    for rule, start, end in cuts(sentence):
        per_word, per_cut = COSTS[rule]
        yield start, end, per_word * (values[end] - values[start]) + per_cut


def cuts(sentence: Structure) -> Iterator[Cut]:
    for find in (_fillers, _asides, _modifiers, _openings, _phrases):
        yield from (cut for cut in find(sentence) if sentence.may_delete(*cut[1:]))


def _with_commas(sentence: Structure, start: int, end: int) -> tuple[int, int]:
    """A span, widened by the commas that only set it off."""
    forms = [*sentence.forms, ".", "“"]  # also at -1
    before, after = forms[start - 1], forms[end]
    if after == "," and (before in (",", "“", "‘", "`", "but", "and", ":", *DASHES)):
        return start - (before == ","), end + 1
    if before == "," and after in SENTENCE_ENDS:
        return start - 1, end
    return start, end


def _fillers(sentence: Structure) -> Iterator[Cut]:
    forms = sentence.forms
    for token, (form, tag) in enumerate(zip(forms, sentence.tags, strict=True)):
        opens = not any(map(str.isalnum, "".join(forms[:token]))) if token < 3 else False
        if (tag == "UH" and form not in ("yes", "yeah")) or (opens and form in ("and", "but", "so")):
            yield "filler", *_with_commas(sentence, token, token + 1)
        for filler in (filler for filler in FILLERS if filler[0] == form):
            end = token + len(filler)
            if tuple(forms[token:end]) == filler and (span := _with_commas(sentence, token, end)) != (
                token,
                end,
            ):
                yield "filler", *span


def _asides(sentence: Structure) -> Iterator[Cut]:
    for start, last in sentence.partners.items():
        if last > start and sentence.forms[start] in ("(", "[", "-lrb-", "-lsb-"):
            yield "aside", start, last + 1
    dashes = [token for token, form in enumerate(sentence.forms) if form in DASHES]
    for start, last in zip(dashes[::2], dashes[1::2], strict=False):
        yield "aside", start, last + 1


def _modifiers(sentence: Structure) -> Iterator[Cut]:
    """Single words, and runs of adjectives, that only modify."""
    forms, tags = sentence.forms, [*sentence.tags, ""]
    for number, unit in enumerate(sentence.units):
        after_verb = number > 0 and sentence.units[number - 1].symbol in VERBS
        if unit.symbol == "S" and forms[unit.start : unit.end] == ["that"] and after_verb:
            yield "that", unit.start, unit.end
        for token in range(unit.start, unit.end):
            tag, in_noun_phrase = tags[token], unit.symbol in "NP" and token < unit.head
            person = sentence.entities[min(token + 1, unit.head)].endswith("PERSON")
            if forms[token] in BINDING_WORDS or (token and forms[token - 1] in ("as", "so", "too", "how")):
                continue
            if sentence.entities[token].endswith(MEASURES) and unit.end - unit.start > 1:
                continue
            if tag == "RB" and token == unit.head and token and tags[token - 1] == "IN":  # "since then"
                continue
            if tag == "RB" and (token < unit.head or unit.symbol in "Ao" + VERBS):
                if token == unit.start or token < unit.head:
                    end = unit.end if unit.symbol == "A" and token == unit.head else token + 1
                    yield "adverb", *_with_commas(sentence, token, end)
                else:
                    yield (
                        "adverb",
                        *_with_commas(sentence, unit.start if unit.symbol == "A" else token, token + 1),
                    )
            elif not in_noun_phrase:
                continue
            elif tag in ("JJ", "VBN", "VBG") and not sentence.entities[token].startswith("I-"):
                yield from _adjectives(sentence, unit.start, token)
            elif tag.startswith("NN") and tags[token + 1].startswith("NN") and tags[token - 1] != "CC":
                if person or not tag.startswith("NNP") or not tags[token + 1].startswith("NNP"):
                    yield "title" if person else "noun modifier", token, token + 1
            elif forms[token] in ("the", "a", "an"):
                yield "article", token, token + 1


def _adjectives(sentence: Structure, first: int, token: int) -> Iterator[Cut]:
    """An adjective with its adverbs, and with what joins it to the next one."""
    tags, start, end = sentence.tags, token, token + 1
    while start > first and tags[start - 1] in ("RB", "RBR", "RBS"):
        start -= 1
    if "than" in sentence.forms[end:] and start < token:  # "less coastal flooding than"
        return
    if tags[end] in (",", "CC"):
        end += 1
    elif start > first and tags[start - 1] in (",", "CC"):
        return
    if tags[end].startswith(("NN", "JJ", "VB", "CD")):
        yield "adjective", start, end


def _openings(sentence: Structure) -> Iterator[Cut]:
    """A phrase or clause that leads up to the subject."""
    units = sentence.units
    for first in range(min(len(units), 3)):
        if units[first].symbol in "PpSAwGDTJ":
            for number in range(first + 1, min(len(units) - 1, LONGEST_CUT)):
                unit = units[number]
                if unit.symbol == ",":
                    yield "opening", units[first].start, unit.end
                elif (
                    unit.symbol == "N"
                    and unit.head in sentence.protected
                    and units[number - 1].symbol in "PA"
                ):
                    yield "opening", units[first].start, unit.start
        if units[first].symbol not in '"&':
            return


def _phrases(sentence: Structure) -> Iterator[Cut]:
    """From a word that opens a phrase or clause to any place where that may end."""
    units, forms = sentence.units, sentence.forms
    symbols = "".join(
        "." if forms[unit.start] in SENTENCE_ENDS and unit.symbol == ":" else unit.symbol for unit in units
    )
    for first in range(1, len(units)):
        if not (rule := _rule_opened_by(sentence, symbols, first)):
            continue
        for stop in range(first + 1, min(len(units), first + LONGEST_CUT) + 1):
            inside, following = symbols[first:stop], symbols[stop : stop + 1] or "."
            if inside[-1] == ".":
                break
            if inside[-1] in ',:&pSWw("x' or not _may_end(rule, inside, following):
                continue
            start, end = units[first].start, units[stop - 1].end
            # "Jo, a nurse, left" loses both commas, but "red, white, blue" only one.
            if inside[0] == "," and following == "," and _continues_clause(symbols[stop + 1 :]):
                end += 1
            yield rule, start, end


def _rule_opened_by(sentence: Structure, symbols: str, number: int) -> str | None:
    before, symbol, form = symbols[number - 1], symbols[number], sentence.forms[sentence.units[number].start]
    if before in ",:&pSWw(x" or not symbols[:number].strip('"'):
        return None
    if symbol not in ",:&" and sentence.forms[sentence.units[number].start - 1] == "not":
        return None  # "but not before noon"
    if symbol in ",:":
        # The comma after an opening phrase is followed by the clause itself.
        return "comma phrase" if number + 1 < len(symbols) else None
    if symbol == "&":
        return None if "between" in sentence.forms or form == "nor" else "conjunct"
    if symbol in "Pp":
        if before == "V" and sentence.forms[sentence.units[number - 1].head] in BE:
            return None
        return "of phrase" if form in ("of", "than") or before in VERBS + "JAr" else "adjunct"
    if symbol == "W":
        return "relative clause" if before in "NP" else None
    if symbol in "Sw":
        return (
            "complement" if form in ("that", "whether", "how", "why", "if", "unless") else "adverbial clause"
        )
    if symbol in "GD" and before in "NP":
        return None if "x" in symbols[:number] else "participle"
    if symbol == "N" and sentence.entities[sentence.units[number].head].endswith(("DATE", "TIME")):
        return "adjunct" if before in "NP" else None
    return "complement" if symbol == "T" else None


def _may_end(rule: str, inside: str, following: str) -> bool:
    needs_verb = bool(set(inside) & set("SWw"))
    if needs_verb and not set(inside) & set(VERBS):
        return False
    if following in '.,:")':
        return True
    if following == "V":  # "The man [in the hat] left", but not "and he left" without its verb
        return inside[0] in "PWGD" and "N" not in inside[-1:] or inside[0] == "W" and "V" in inside
    return following in "&SwP" and inside[0] not in ",:" or (following == "&" and inside[0] == ",")


def _continues_clause(rest: str) -> bool:
    return rest.lstrip("A")[:1] in ("V", "P", "T", "x")
