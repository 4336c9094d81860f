"""Semantic roles: PropBank's propositions on the Treebank sample, and what it knows of each verb."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple
from xml.etree import ElementTree

from nltk.corpus import propbank, treebank

from mbsp.corpus.constituents import CLAUSES, Node, unescaped
from mbsp.corpus.gold import Example, Link
from mbsp.stages.roles import ALL_LABELS, OBJECT, PASSIVE_SUBJECT, SUBJECT

# For adjuncts, and for the numbered roles of verbs that have no frame file.
NAMES = {
    "ARG0": "agent", "ARG1": "theme", "ARG2": "participant", "ARG3": "participant", "ARG4": "end point",
    "TMP": "time", "LOC": "place", "DIR": "direction", "MNR": "manner", "CAU": "cause", "PNC": "purpose",
    "EXT": "extent", "ADV": "circumstance", "DIS": "connective",
}  # fmt: skip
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
    """ "agent, driver (or vehicle)" is "agent"."""
    return " ".join(re.split(r"[,;:(\[]| -|--", description)[0].replace('"', "").lower().split())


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
                    {label: name for label, name in names.items() if name and label in NAMES},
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


def verb_lists() -> dict[tuple[str, str], str]:
    """The role labeler's dictionary, with each predicate's commonest roleset.

    Only the files beyond the sample are counted, so the sample is as new to the dictionary as any text.
    """
    sample, uses = set(treebank.fileids()), Counter[str]()
    fillers: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for proposition in propositions():
        if proposition.file not in sample and proposition.roleset in rolesets():
            uses[proposition.roleset] += 1
            for slot, label in filled_slots(proposition):
                fillers[rolesets()[proposition.roleset][0], slot][label] += 1
    entries = {("", label): name for label, name in NAMES.items()}
    for key, labels in fillers.items():
        common = [label for label, count in labels.most_common(2) if count >= labels.total() / 5]
        entries[key] = "|".join(common)
    for roleset in sorted(rolesets(), key=lambda roleset: (-uses[roleset], roleset)):
        predicate, names = rolesets()[roleset]
        if (predicate, ALL_LABELS) not in entries:
            entries[predicate, ALL_LABELS] = "|".join(sorted(names))
            entries |= {(predicate, label): name for label, name in names.items()}
            verb, _, particle = predicate.partition(" ")
            if particle:
                entries[particle, verb] = predicate
    return entries
