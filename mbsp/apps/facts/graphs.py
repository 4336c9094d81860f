"""Merged facts as a graph: a node for each phrase, and an edge from each subject to its object."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape

from mbsp.apps.facts.counting import SHOWN_SENTENCES, Claim, Counted, Mention, cited, plain
from mbsp.io.escaping import printable

_KEYS = {
    "node": {"label": "string", "type": "string"},
    "edge": {
        "label": "string",
        "status": "string",
        "negated": "boolean",
        "weight": "int",
        "sentences": "string",
    },
}
_NOT_IN_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


class Graph(NamedTuple):
    """Facts that lack a subject or an object have no edge."""

    nodes: list[tuple[str, str]]  # a phrase and its entity type
    edges: list[tuple[int, int, Claim, list[Mention]]]

    @classmethod
    def of(cls, counted: Sequence[Counted], articles: Sequence[str]) -> "Graph":
        """Phrases that differ only in letter case or an article share a node."""
        graph, numbers = cls([], []), dict[str, int]()

        def node(phrase: str, kind: str) -> int:
            number = numbers.setdefault(plain(phrase, articles), len(numbers))
            if number == len(graph.nodes):
                graph.nodes.append((phrase, kind))
            return number

        for claim, mentions in counted:
            if claim.subject and claim.object:
                ends = node(claim.subject, claim.subject_type), node(claim.object, claim.object_type)
                graph.edges.append((*ends, claim, mentions))
        return graph


def as_graphml(graph: Graph) -> bytes:
    """For Gephi, Cytoscape, yEd or NetworkX."""

    def data(owner: str, *values: object) -> str:
        texts = (escape(_NOT_IN_XML.sub("\ufffd", printable(str(value)))) for value in values)
        return "".join(
            f'<data key="{owner}_{k}">{text}</data>' for k, text in zip(_KEYS[owner], texts, strict=True)
        )

    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
    ]
    lines += [
        f'<key id="{owner}_{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>'
        for owner, keys in _KEYS.items()
        for name, kind in keys.items()
    ]
    lines.append('<graph id="facts" edgedefault="directed">')
    lines += [f'<node id="n{number}">{data("node", *node)}</node>' for number, node in enumerate(graph.nodes)]
    for subject, object_, claim, mentions in graph.edges:
        sentences = "\n".join(map(cited, mentions[:SHOWN_SENTENCES]))
        values = data(
            "edge", _label(claim), claim.status, str(claim.negated).lower(), len(mentions), sentences
        )
        lines.append(f'<edge source="n{subject}" target="n{object_}">{values}</edge>')
    return "\n".join([*lines, "</graph>", "</graphml>", ""]).encode()


def as_dot(graph: Graph) -> bytes:
    """For Graphviz. What is not asserted is dashed."""

    def quoted(text: str) -> str:
        return '"' + printable(text).replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"') + '"'

    lines = ["digraph facts {", "  rankdir=LR;", "  node [shape=box];"]
    lines += [f"  n{number} [label={quoted(phrase)}];" for number, (phrase, _) in enumerate(graph.nodes)]
    for subject, object_, claim, mentions in graph.edges:
        label = _label(claim) + f" ×{len(mentions)}" * (len(mentions) > 1)
        style = ", style=dashed" * (claim.status != "asserted")
        lines.append(f"  n{subject} -> n{object_} [label={quoted(label)}{style}];")
    return "\n".join([*lines, "}", ""]).encode(errors="replace")


def _label(claim: Claim) -> str:
    """A drawing shows nothing else, so this must not read as a plain statement if it is none."""
    return (
        "NOT " * claim.negated
        + claim.predicate
        + f" ({claim.status})" * (claim.status in ("possible", "reported"))
    )
