"""Derive CoNLL-2000 chunks and links from a Penn Treebank tree."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import TYPE_CHECKING

from mbsp.corpus.constituents import NOMINALS, PUNCTUATION, Node, unescaped
from mbsp.corpus.dependencies import ADDRESSING_VERBS
from mbsp.data.corpus import Example, Link

if TYPE_CHECKING:
    import nltk

CHUNK_TYPES = {kind: kind for kind in ("VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST")} | {
    **dict.fromkeys((*NOMINALS, "NAC", "QP"), "NP"), "WHPP": "PP", "WHADJP": "ADJP", "WHADVP": "ADVP",
}  # fmt: skip
# Where a phrase has several function tags, the first of these counts.
FUNCTIONS = {kind: kind for kind in ("LGS", "TMP", "LOC", "DIR", "MNR", "PRP", "EXT")} | {
    "PUT": "LOC", "CLR": "CLR", "DTV": "CLR",
}  # fmt: skip
ADVERBIAL_TAGS = frozenset(FUNCTIONS) - {"CLR"} | {"ADV", "VOC", "BNF"}
ADDRESSING_STEMS = ("told", "taught", *(verb.removesuffix("e") for verb in ADDRESSING_VERBS))
RELATIVE_TAGS = ("WDT", "WP", "WP$", "IN")


def example_of(tree: "nltk.Tree") -> Example:
    """Without function tags in the tree, its relations and functions stay unknown."""
    root = Node.of(tree)
    leaves, nodes = root.leaves(), list(root.walk())
    labels = {"tag": [leaf.category for leaf in leaves], "chunk": chunks(root)}
    traces = {node.trace for node in nodes}
    displaced = {node.index: node for node in nodes if node.index and node.index in traces}
    links: dict[str, list[Link]] = {"attachment": []}
    if any(node.functions for node in nodes):
        links |= {"relation": [], "function": []}
    for node in nodes:
        for layer, link in links_under(node, displaced):
            if layer in links and link not in links[layer]:
                links[layer].append(link)
    # In "there is a book" the book is a subject too.
    relations = links.get("relation", [])
    existential = {verb for verb, word, _ in relations if leaves[word].category == "EX"}
    for number, link in enumerate(relations):
        if link.type == "PRD" and link.head in existential:
            relations[number] = link._replace(type="SBJ")
    return Example([unescaped(leaf.word) for leaf in leaves], labels, links)


def is_absorbed(child: Node, parent: Node) -> bool:
    """Whether a phrase's words join the chunk of the phrase above it."""
    head, kind = parent.head_part, CHUNK_TYPES.get(parent.category)
    if head is None:
        return False
    if kind == "NP":
        if child.category in ("NP", "WHNP"):
            return False
        return child is head or (child.start < head.start and head.category != "NP")
    if kind == "VP":
        if child.category == "S":  # "wants to buy" is one chunk.
            return not child.functions and [part.category for part in child.parts[:1]] == ["VP"]
        return child.category == "VP" or (child.category == "ADVP" and child.start < head.start)
    if parent.category == "S":
        return child.category == "VP"
    return kind in ("ADJP", "ADVP") and child.category in ("ADJP", "ADVP", "QP", "NML")


def owners(node: Node, owner: Node, whole: bool = False) -> Iterator[Node]:
    """For each word, the phrase whose chunk it is in. A premodifier goes into a noun chunk `whole`."""
    for child in node.children:
        if child.word:
            inverted_verb = child.is_verb and owner.category != "VP" and child in node.verbs()
            yield from [Node("VP", child.start, child.end) if inverted_verb else owner] * child.is_overt
        elif whole or (is_absorbed(child, node) and owner.category in CHUNK_TYPES):
            premodifier = CHUNK_TYPES[owner.category] == "NP" and child is not node.head_part
            yield from owners(child, owner, whole or premodifier)
        else:
            yield from owners(child, child)


def chunks(root: Node) -> list[str]:
    """IOB2 chunk tags."""
    leaves = root.leaves()
    tags = ["O"] * len(leaves)
    for owner, run in groupby(zip(owners(root, root), leaves, strict=False), key=lambda pair: pair[0]):
        kind, words = CHUNK_TYPES.get(owner.category), [leaf for _, leaf in run]
        inner = [
            w for w in words if w.category not in PUNCTUATION and (w.category != "CC" or kind == "CONJP")
        ]
        if kind == "VP":
            inner = [word for word in inner if word.is_verb or word.category == "TO"]
        if kind and inner:
            start, end = inner[0].start, inner[-1].end
            tags[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    for leaf in leaves:
        if leaf.category == "POS":  # [Maria] ['s tea]
            tags[leaf.start] = "B-NP"
            if tags[leaf.end : leaf.end + 1] == ["B-NP"]:
                tags[leaf.end] = "I-NP"
    return tags


def function_of(phrase: Node) -> str:
    marks = {*phrase.functions, *("LGS" for part in phrase.children if "LGS" in part.functions)}
    return next((function for mark, function in FUNCTIONS.items() if mark in marks), "")


def is_object(phrase: Node) -> bool:
    return phrase.category == "NP" and not {*ADVERBIAL_TAGS, "SBJ", "PRD", "TPC"} & {*phrase.functions}


def relation_type(phrase: Node, parent: Node) -> str:
    if "SBJ" in phrase.functions:
        return "SBJ" if phrase.category in NOMINALS else ""
    if phrase.category == "ADVP" or (phrase.category == "NP" and ADVERBIAL_TAGS & {*phrase.functions}):
        return "ADV"
    if "PRD" in phrase.functions:
        return "PRD" if phrase.category in ("NP", "ADJP", "UCP") else ""
    if parent.category != "VP" or not is_object(phrase):
        return ""
    later = parent.children[parent.children.index(phrase) + 1 :]
    addressed = parent.head.word.lower().startswith(ADDRESSING_STEMS) and any(
        other.category in ("S", "SBAR") and not other.functions for other in later
    )
    return "IOBJ" if addressed or any(map(is_object, later)) else "OBJ"


def arguments(parent: Node) -> Iterator[tuple[Node, str]]:
    """The phrases directly under a clause or verb phrase, each with its relation to the verb or ""."""
    for child in parent.children:
        yield child, relation_type(child, parent)
        if parent.category == "VP" and child.category == "S" and not {*child.functions} - {"CLR"}:
            # "him" is an object in "saw him leave" and "made him happy".
            verb_phrases = [part for part in child.parts if part.category == "VP"]
            if not any(part.children[0].category in ("VBD", "VBZ", "VBP", "MD") for part in verb_phrases):
                for part in child.children:
                    if (kind := relation_type(part, child)) in ("SBJ", "PRD"):
                        yield part, "OBJ" if kind == "SBJ" else kind


def links_under(parent: Node, displaced: Mapping[str, Node]) -> Iterator[tuple[str, Link]]:
    """The layer and link of each phrase that depends on this one's head."""
    verbs = parent.verbs()
    for place, kind in arguments(parent):
        phrase = displaced.get(place.trace, place)
        if not phrase.parts or place is parent.head_part or displaced.get(place.index) is place:
            continue
        # What follows conjoined verbs belongs to the last, and an adverbial before them to the first.
        nearest = [verb for verb in verbs if verb.start < place.start][-1:] or verbs[:1]
        for member in phrase.conjuncts():
            head = member.head.start
            for verb in (verbs if kind == "SBJ" else nearest) if kind else ():
                yield "relation", Link(verb.start, head, kind)
            prepositional = member.category in ("PP", "WHPP") and member.head.category not in PUNCTUATION
            if prepositional and parent.head_part and parent.category not in ("PP", "PRN", "SBAR", "UCP"):
                yield "attachment", Link((nearest or [parent.head])[0].start, head, "PP")
            if nearest and (prepositional or kind == "ADV"):
                yield "function", Link(nearest[0].start, head, function_of(place) or function_of(member))
            elif member.category == "SBAR":
                opener = member.parts[0]
                pronouns = [leaf for leaf in opener.leaves() if leaf.category in RELATIVE_TAGS]
                if nearest and opener.category in ("IN", "RB", "WHADVP"):
                    yield "function", Link(nearest[0].start, opener.start, function_of(place))
                elif parent.category == "NP" and opener.category in ("WHNP", "WHPP") and pronouns:
                    yield "attachment", Link(parent.head.start, pronouns[-1].start, "REL")
