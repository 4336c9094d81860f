"""Semantic roles: the example sentences of PropBank's frame files, and what these say of each verb."""

import re
import tarfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from mbsp.corpus.sheet import plain_word
from mbsp.data.corpus import Example, Link
from mbsp.pipeline import Pipeline
from mbsp.stages.roles import ALL_LABELS, OBJECT, PASSIVE_SUBJECT, SUBJECT, USES

# For adjuncts, and for the numbered roles of verbs that have no frame file.
NAMES = {
    "ARG0": "agent", "ARG1": "theme", "ARG2": "participant", "ARG3": "participant", "ARG4": "end point",
    "TMP": "time", "LOC": "place", "DIR": "direction", "MNR": "manner", "CAU": "cause", "PNC": "purpose",
    "EXT": "extent", "ADV": "circumstance", "DIS": "connective",
}  # fmt: skip
FUNCTIONS = {kind: kind for kind in ("TMP", "LOC", "DIR", "MNR", "EXT")} | {"CAU": "PRP", "PNC": "PRP"}
PREPOSITION_KINDS = {  # the kinds of role that each tends to mark
    "to": "GOL", "into": "GOL PRD", "onto": "GOL LOC", "from": "DIR SRC", "with": "COM MNR",
    "for": "GOL VSP PRP", "as": "PRD", "in": "LOC", "on": "LOC", "at": "LOC GOL", "by": "EXT", "of": "VSP",
    "about": "PPT", "against": "COM GOL", "over": "LOC", "through": "LOC",
}  # fmt: skip
FINITE_TAGS = ("VBD", "VBZ", "VBP", "MD")
VAGUE_NAMES = frozenset({"agent", "causal agent", "causer", "patient", "theme", "ext"})
CROSS_REFERENCE = re.compile(r" (?:of|on|to|for) arg ?\d$")
PLAIN = re.compile(r"[a-z][a-z /'-]{1,39}")
JARGON = re.compile(r"\b(?:args?|argm|logical subject|usually|often|if|when|only)\b")
EMPTY_ELEMENT = re.compile(r"\[?\*.*|0|\[.+\]|-NONE-|-\d")


class Argument(NamedTuple):
    label: str
    start: int
    end: int


class Proposition(NamedTuple):
    words: list[str]
    verb: int
    arguments: list[Argument]


class Roleset(NamedTuple):
    """One sense of a verb."""

    predicate: str
    names: dict[str, str]  # by label
    kinds: dict[str, str]  # by label: PAG is an agent, PPT a patient, GOL a goal ...
    examples: list[Proposition]


def short_name(description: str) -> str:
    """The first plain phrase, so that "agent, driver (or vehicle)" is "driver"; or "" if it has none."""
    gist = re.split(r"[(\[]| -|--", description.lower().replace('"', ""))[0]
    phrases = [" ".join(CROSS_REFERENCE.sub("", phrase).split()) for phrase in re.split("[,;:]", gist)]
    plain = [phrase for phrase in phrases if PLAIN.fullmatch(phrase) and not JARGON.search(phrase)]
    name = min(plain, key=VAGUE_NAMES.__contains__, default="")
    return NAMES.get(name.upper(), name)


def retokenized(tokens: Sequence[str]) -> tuple[list[str], list[int]]:
    """The words without empty elements and with hyphenated words whole, and the word of each token."""
    words: list[str] = []
    places = []
    for before, token in zip(["", *tokens], tokens, strict=False):
        if words and "-" in (before, token):
            words[-1] += token
        elif not EMPTY_ELEMENT.fullmatch(token):
            words.append(plain_word(token))
        places.append(len(words) - 1)
    return words, places


def proposition_of(example: ElementTree.Element) -> Proposition | None:
    """None if the example does not say where its predicate is."""
    tokens, predicate = (example.findtext("text") or "").split(), example.find("propbank/rel")
    location = "" if predicate is None else predicate.get("relloc", "").partition(" ")[0]
    if not location.isdecimal() or int(location) >= len(tokens):
        return None
    words, places = retokenized(tokens)
    arguments = []
    for argument in example.findall("propbank/arg"):
        label = argument.get("type", "").removeprefix("R-").removeprefix("ARGM-").replace("PRP", "PNC")
        first, last = argument.get("start", ""), argument.get("end", "")
        if label in NAMES and first.isdecimal() and last.isdecimal():
            overt = [n for n in range(len(tokens)) if int(first) <= n <= int(last)]
            if overt := [n for n in overt if not EMPTY_ELEMENT.fullmatch(tokens[n])]:
                arguments.append(Argument(label, places[overt[0]], places[overt[-1]] + 1))
    return Proposition(words, places[int(location)], arguments) if places[int(location)] >= 0 else None


def predicates(archive: Path) -> Iterator[ElementTree.Element]:
    """Those of each frame file in a tar archive."""
    with tarfile.open(archive) as files:
        for member in files:
            if member.name.endswith(".xml") and (file := files.extractfile(member)):
                with suppress(ElementTree.ParseError):  # A file that is not well formed is left out.
                    yield from ElementTree.parse(file).findall("predicate")


def read_rolesets(archive: Path) -> Iterator[Roleset]:
    """The senses of every verb, in the order of their frame files."""
    for predicate in predicates(archive):
        for roleset in predicate.findall("roleset"):
            if roleset.find("aliases/alias[@pos='v']") is None:
                continue
            roles = {f"ARG{role.get('n')}": role for role in roleset.findall("roles/role")}
            roles = {label: role for label, role in roles.items() if label in NAMES}
            yield Roleset(
                predicate.attrib["lemma"].replace("_", " "),
                {label: short_name(role.get("descr", "")) or NAMES[label] for label, role in roles.items()},
                {label: role.get("f", "").upper() for label, role in roles.items()},
                list(filter(None, map(proposition_of, roleset.findall("example")))),
            )


def is_clause(tags: Sequence[str]) -> bool:
    """Whether an argument opens with a verb, or has a finite one before any relative pronoun."""
    before_pronoun = takewhile(lambda tag: not tag.startswith("W"), tags)
    return tags[0] in ("TO", "VB", "VBG") or any(tag in FINITE_TAGS for tag in before_pronoun)


def role_links(proposition: Proposition, tags: Sequence[str]) -> Iterator[Link]:
    """A numbered role goes to its mention nearest the verb, and to each conjunct there. Clauses get none."""
    verb, taken = proposition.verb, set()
    yield Link(verb, verb, "")
    for label, start, end in sorted(proposition.arguments, key=lambda argument: abs(argument.start - verb)):
        while start < end and not tags[start][0].isalpha() and tags[start] != "$":
            start += 1
        if start == end or start <= verb < end or label in taken or is_clause(tags[start:end]):
            continue
        if label.startswith("ARG"):
            taken.add(label)
        yield Link(verb, start, label)
        for place in takewhile(lambda place: tags[place][0] not in "ITVW", range(start, end - 1)):
            if tags[place] == "CC":
                yield Link(verb, place + 1, label)


def function_links(words: Sequence[str], tags: Sequence[str], roles: Iterable[Link]) -> Iterator[Link]:
    """The adjuncts keep their labels, and a numbered role with a preposition is called for by its verb."""
    for verb, place, label in roles:
        if not label.startswith("ARG"):
            yield Link(verb, place, FUNCTIONS.get(label, ""))
        elif tags[place] in ("IN", "TO"):
            yield Link(verb, place, "LGS" if (label, words[place]) == ("ARG0", "by") else "CLR")


def examples(rolesets: Iterable[Roleset], tagger: Pipeline) -> list[Example]:
    """Each sentence once, with the roles and functions of the verbs that it is an example of."""
    by_sentence = defaultdict(list)
    for roleset in rolesets:
        for proposition in roleset.examples:
            by_sentence[tuple(proposition.words)].append(proposition)
    tagged = (token.tag or "" for token in tagger.parse_words(by_sentence).tokens)
    found = []
    for words, propositions in by_sentence.items():
        tags = list(islice(tagged, len(words)))
        verbal = (proposition for proposition in propositions if tags[proposition.verb].startswith("V"))
        if roles := [link for proposition in verbal for link in role_links(proposition, tags)]:
            links = {"role": roles, "function": list(function_links(words, tags, roles))}
            found.append(Example(list(words), links=links, source="propbank"))
    return found


def use_of(proposition: Proposition) -> str:
    """How many complements the verb has in an example; or "" if it may be passive."""
    numbered = [argument for argument in proposition.arguments if argument.label.startswith("ARG")]
    if not any(label == "ARG0" and start < proposition.verb for label, start, _ in numbered):
        return ""
    openers = [proposition.words[start] for _, start, _ in numbered if start > proposition.verb]
    return USES[min(sum(word not in PREPOSITION_KINDS for word in openers), 2)]


def usual_labels(roleset: Roleset) -> Iterator[tuple[str, str]]:
    """The label to expect in each slot, judging by the roles' numbers, names and kinds."""
    labels = sorted(roleset.names)
    yield from zip((SUBJECT, OBJECT), labels, strict=False)
    yield from zip((PASSIVE_SUBJECT,), labels[1:], strict=False)
    for preposition, kinds in PREPOSITION_KINDS.items():
        named = [label for label in labels if roleset.names[label].split()[-1] == preposition]
        fitting = [label for kind in kinds.split() for label in labels[1:] if roleset.kinds[label] == kind]
        yield from zip((preposition,), named + fitting, strict=False)


def verb_lists(rolesets: Iterable[Roleset]) -> dict[tuple[str, str], str]:
    """The role labeler's dictionary.

    A predicate stands for its first sense. A later one is named for a use that only its examples show.
    """
    entries = {("", label): name for label, name in NAMES.items()}
    senses = defaultdict(list)
    for roleset in rolesets:
        senses[roleset.predicate].append(roleset)
    for predicate, readings in senses.items():
        verb, _, particle = predicate.partition(" ")
        if particle:
            entries[particle, verb] = predicate
        shown = {""}
        for number, roleset in enumerate(readings):
            name, uses = f"{predicate}.{number}" if number else predicate, set(map(use_of, roleset.examples))
            if number == 0 or uses - shown:
                entries |= {(predicate, use): name for use in sorted(uses - shown) if number}
                entries |= {
                    (name, key): value for key, value in (*roleset.names.items(), *usual_labels(roleset))
                }
                entries[name, ALL_LABELS] = "|".join(sorted(roleset.names))
            shown |= uses
    return entries
