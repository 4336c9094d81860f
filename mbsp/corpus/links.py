"""Links between chunks, as mbsp writes them, turned back into links between tokens."""

import re
from collections.abc import Sequence

from mbsp.data.corpus import Example, Link
from mbsp.errors import InputError

Layers = dict[str, list[Link]]

CORE_RELATIONS = ("SBJ", "OBJ", "IOBJ", "PRD")
RELATION = re.compile(r"[A-Z]+(?:-(?P<type>[A-Z]+))?(?:-(?P<verb>\d+))?")
ANCHOR = re.compile(r"[AP]\d+")


def read_relations(labels: Sequence[str]) -> list[Link]:
    """From each chunk's label, like VP-1 or NP-SBJ-1*NP-OBJ-2."""
    verbs, arguments = {}, []
    for chunk, label in enumerate(labels):
        for part in filter(None, label.upper().split("*")):
            if not (match := RELATION.fullmatch(part)) or not match["verb"]:
                raise InputError(f"{part!r} is no relation label. These are like VP-1 and NP-SBJ-1.")
            if match["type"]:
                arguments.append((chunk, match))
            else:
                verbs[match["verb"]] = chunk
    for _, match in arguments:
        if match["verb"] not in verbs:
            raise InputError(f"{match[0]} has no verb. Label a verb chunk VP-{match['verb']}.")
    return [Link(verbs[match["verb"]], chunk, match["type"]) for chunk, match in arguments]


def read_anchors(labels: Sequence[str]) -> list[Link]:
    """From each chunk's label, like A1 for an anchor and P1 for the chunks of its PNP."""
    firsts: dict[str, int] = {}
    for chunk, label in enumerate(labels):
        for part in filter(None, label.upper().split("-")):
            if not ANCHOR.fullmatch(part):
                raise InputError(f"{part!r} is no anchor label. These are like A1 and P1.")
            firsts.setdefault(part, chunk)
    found = []
    for label in (label for label in firsts if label[0] == "P"):
        if (anchor := f"A{label[1:]}") not in firsts:
            raise InputError(f"{label} has no anchor. Label the chunk that it attaches to {anchor}.")
        found.append(Link(firsts[anchor], firsts[label], "PP"))
    return found


def between_tokens(
    types: Sequence[str], heads: Sequence[int], relations: Sequence[Link], attachments: Sequence[Link]
) -> Layers:
    """Sort links between chunks of these types and heads into the layers of an example."""
    core = [link for link in relations if link.type in (*CORE_RELATIONS, "ADV")]
    # An adverbial without a function is an example too: of one that has none.
    functions = {chunk: Link(verb, chunk, "") for verb, chunk, kind in core if kind == "ADV"}
    functions |= {
        chunk: Link(anchor, chunk, "")
        for anchor, chunk, kind in attachments
        if kind == "PP" and types[anchor] == "VP"
    }
    for verb, chunk, kind in (link for link in relations if link not in core):
        if kind == "LGS":  # It is written on the noun phrase, but belongs to the whole PNP.
            chunk = max((before for before in range(chunk + 1) if types[before] == "PP"), default=chunk)
        if types[chunk] != "PP" and chunk not in functions:
            core.append(Link(verb, chunk, "ADV"))
        functions[chunk] = Link(verb, chunk, kind)
    layers = {"relation": core, "attachment": list(attachments), "function": list(functions.values())}
    return {
        layer: sorted(Link(heads[head], heads[dependent], kind) for head, dependent, kind in found)
        for layer, found in layers.items()
    }


def drop_unused(examples: Sequence[Example]) -> None:
    """A file that never has a link of some layer came from a model without that stage."""
    used = {
        layer
        for example in examples
        for layer, found in example.links.items()
        if any(link.type for link in found)
    }
    for example in examples:
        example.links = {layer: found for layer, found in example.links.items() if layer in used}
