"""Semantic roles: PropBank's propositions on the Treebank sample, and what it knows of each verb."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple
from xml.etree import ElementTree

from nltk.corpus import propbank, treebank

from mbsp.corpus.constituents import CLAUSES, Node, unescaped
from mbsp.data.corpus import Example, Link
from mbsp.stages.roles import ALL_LABELS, OBJECT, PASSIVE_SUBJECT, SUBJECT, USES

# For adjuncts, and for the numbered roles of verbs that have no frame file.
NAMES = {
    "ARG0": "agent", "ARG1": "theme", "ARG2": "participant", "ARG3": "participant", "ARG4": "end point",
    "TMP": "time", "LOC": "place", "DIR": "direction", "MNR": "manner", "CAU": "cause", "PNC": "purpose",
    "EXT": "extent", "ADV": "circumstance", "DIS": "connective",
}  # fmt: skip
VAGUE_NAMES = frozenset({"agent", "causal agent", "causer", "patient", "theme", "ext"})
CROSS_REFERENCE = re.compile(r" (?:of|on|to|for) arg ?\d$")
PLAIN = re.compile(r"[a-z][a-z /'-]{1,39}")
JARGON = re.compile(r"\b(?:args?|argm|logical subject|usually|often|if|when|only)\b")
FEWEST_USES = 2
NOT_PHRASES = CLAUSES | {"SBAR", "VP"}


class Argument(NamedTuple):
    label: str
    preposition: str
    places: list[tuple[int, int]]  # the first terminal and the height of each node of a trace chain


class Proposition(NamedTuple):
    file: str
    sentence: int
    terminal: int  # Empty elements count.
    roleset: str
    passive: bool
    arguments: list[Argument]


@cache
def propositions() -> list[Proposition]:
    found = []
    for line in propbank.raw("prop.txt").splitlines():
        path, sentence, terminal, _, roleset, inflection, *fields = line.split()
        arguments = []
        for pointer, label, *rest in (field.split("-") for field in fields):
            label, detail = (rest[0], "") if label == "ARGM" and rest else (label, "".join(rest[:1]))
            if label in NAMES:
                places = [(int(first), int(height)) for first, height in re.findall(r"(\d+):(\d+)", pointer)]
                arguments.append(Argument(label, detail * detail.islower(), places))
        file, passive = path.rpartition("/")[2], inflection[-1] == "p"
        found.append(Proposition(file, int(sentence), int(terminal), roleset, passive, arguments))
    return found


def ancestries(node: Node, above: tuple[Node, ...] = ()) -> Iterator[tuple[Node, ...]]:
    """For each terminal, the nodes from it up to the root."""
    if node.word:
        yield (node, *above)
    for child in node.children:
        yield from ancestries(child, (node, *above))


def role_links(proposition: Proposition, terminals: list[tuple[Node, ...]]) -> Iterator[Link]:
    """A role goes to the overt member of its chain that is nearest the verb. Clauses get none."""
    verb = terminals[proposition.terminal][0].start
    yield Link(verb, verb, "")
    for label, _, places in proposition.arguments:
        nodes = [terminals[first][height] for first, height in places]
        # "a director" has the role in "was named [* a director]".
        nodes = [node.parts[0] if node.category == "S" and len(node.parts) == 1 else node for node in nodes]
        overt = [node for node in nodes if node.is_overt and not node.start <= verb < node.end]
        nearest = min(overt, key=lambda node: abs(node.head.start - verb), default=None)
        if nearest and nearest.category not in NOT_PHRASES:
            yield from (Link(verb, member.head.start, label) for member in nearest.conjuncts())


def examples(files: Iterable[str]) -> list[Example]:
    by_sentence = defaultdict(list)
    for proposition in propositions():
        by_sentence[proposition.file, proposition.sentence].append(proposition)
    found = []
    for file in files:
        for number, root in enumerate(map(Node.of, treebank.parsed_sents(file))):
            terminals = list(ancestries(root))
            links = [link for item in by_sentence[file, number] for link in role_links(item, terminals)]
            words = [unescaped(leaf.word) for leaf in root.leaves()]
            found.append(Example(words, links={"role": links}, source="propbank"))
    return found


def short_name(description: str) -> str:
    """The first plain phrase, so that "agent, driver (or vehicle)" is "driver"; or "" if it has none."""
    gist = re.split(r"[(\[]| -|--", description.lower().replace('"', ""))[0]
    phrases = [" ".join(CROSS_REFERENCE.sub("", phrase).split()) for phrase in re.split("[,;:]", gist)]
    plain = [phrase for phrase in phrases if PLAIN.fullmatch(phrase) and not JARGON.search(phrase)]
    name = min(plain, key=VAGUE_NAMES.__contains__, default="")
    return NAMES.get(name.upper(), name)


@cache
def rolesets() -> dict[str, tuple[str, dict[str, str]]]:
    """Each roleset's predicate, and the names of its roles."""
    found = {}
    for file in filter(re.compile(r"frames/.*\.xml").fullmatch, propbank.fileids()):
        with propbank.abspath(file).open() as stream:
            predicates = ElementTree.parse(stream).findall("predicate")
        for predicate in predicates:
            for roleset in predicate.findall("roleset"):
                roles = roleset.findall("roles/role")
                names = {f"ARG{role.get('n')}": short_name(role.get("descr", "")) for role in roles}
                found[roleset.attrib["id"]] = (
                    predicate.attrib["lemma"].replace("_", " "),
                    {label: name or NAMES[label] for label, name in names.items() if label in NAMES},
                )
    return found


def filled_slots(proposition: Proposition) -> Iterator[tuple[str, str]]:
    """The slot and label of each numbered role, as far as they show without the tree."""
    verb = proposition.terminal
    for label, preposition, places in proposition.arguments:
        if not label.startswith("ARG"):
            continue
        if preposition:
            yield preposition, label
        elif min(places)[0] < verb:
            yield PASSIVE_SUBJECT if proposition.passive else SUBJECT, label
        elif not proposition.passive:
            yield OBJECT, label


def use_of(proposition: Proposition) -> str:
    objects = sum(slot == OBJECT for slot, _ in filled_slots(proposition))
    return USES[-1 if proposition.passive else min(objects, 2)]


def verb_lists() -> dict[tuple[str, str], str]:
    """The role labeler's dictionary.

    Only the files beyond the sample are counted, so the sample is as new to the dictionary as any text.
    """
    sample, uses = set(treebank.fileids()), Counter[str]()
    fillers: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    readings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for proposition in propositions():
        if proposition.file not in sample and (roleset := proposition.roleset) in rolesets():
            uses[roleset] += 1
            readings[rolesets()[roleset][0], use_of(proposition)][roleset] += 1
            for slot, label in filled_slots(proposition):
                fillers[roleset, slot][label] += 1
    entries = {("", label): name for label, name in NAMES.items()}
    # A predicate stands for its commonest roleset. Others are named only for the uses where they prevail.
    meanings: dict[str, str] = {}
    for roleset in sorted(rolesets(), key=lambda roleset: (-uses[roleset], roleset)):
        predicate = rolesets()[roleset][0]
        meanings.setdefault(predicate, roleset)
        verb, _, particle = predicate.partition(" ")
        if particle:
            entries[particle, verb] = predicate
    for (predicate, use), counts in readings.items():
        roleset, count = counts.most_common(1)[0]
        if roleset != meanings[predicate] and count >= FEWEST_USES:
            entries[predicate, use] = meanings[roleset] = roleset
    slots = defaultdict(list)
    for (roleset, slot), labels in fillers.items():
        common = [label for label, count in labels.most_common(2) if count >= labels.total() / 5]
        slots[roleset].append((slot, "|".join(common)))
    for predicate, roleset in meanings.items():
        names = rolesets()[roleset][1]
        entries[predicate, ALL_LABELS] = "|".join(sorted(names))
        entries |= {(predicate, key): value for key, value in (*names.items(), *slots[roleset])}
    return entries
