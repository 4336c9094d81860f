"""An ontology as text, JSON, SKOS or a Graphviz picture."""

import json
import shutil
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from mbsp.apps.ontology.model import Ontology
from mbsp.errors import SettingsError

BASE_IRI = "urn:mbsp:ontology:"
NAMESPACES = {
    "xmlns:rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "xmlns:skos": "http://www.w3.org/2004/02/skos/core#",
}
# More than this makes a picture that nobody can read.
PICTURED_CLUSTERS, PICTURED_NOUNS, PICTURED_LINKS = 12, 8, 40
IMAGES = ("svg", "png")


def render(ontology: Ontology, name: str = "text") -> bytes:
    """The ontology in one of FORMATS."""
    check_format(name)
    return _WRITERS[name](ontology)


def check_format(name: str) -> None:
    if name not in FORMATS:
        raise SettingsError(f"there is no format {name!r}. Choose from {', '.join(FORMATS)}.")
    if name in IMAGES and not shutil.which("dot"):
        raise SettingsError(
            f"{name} needs Graphviz's program `dot`. Install Graphviz, or use the format dot."
        )


def _text(ontology: Ontology) -> bytes:
    lines = [f"Terms ({len(ontology.terms)})"]
    lines += [f"{term.count:8}  {term.text}" for term in ontology.terms]
    lines += ["", f"Clusters ({len(ontology.clusters)})"]
    for cluster in ontology.clusters:
        lines += [f"{cluster.cohesion:8.2f}  {', '.join(cluster.nouns)}"]
        lines += [f"{'':12}{'; '.join(cluster.contexts)}"]
    lines += ["", f"Is-a links ({len(ontology.links)})"]
    lines += [f"{link.count:8}  {link.narrower} -> {link.broader}" for link in ontology.links]
    return "\n".join([*lines, ""]).encode()


def _json(ontology: Ontology) -> bytes:
    return (json.dumps(asdict(ontology), ensure_ascii=False) + "\n").encode()


def _skos(ontology: Ontology) -> bytes:
    root = ElementTree.Element("rdf:RDF", NAMESPACES | {"xml:lang": "en"})
    scheme = BASE_IRI + "scheme"
    ElementTree.SubElement(root, "skos:ConceptScheme", {"rdf:about": scheme})
    concepts: dict[str, ElementTree.Element] = {}

    def point(subject: ElementTree.Element, relation: str, target: str) -> None:
        ElementTree.SubElement(subject, f"skos:{relation}", {"rdf:resource": target})

    def labelled(kind: str, iri: str, label: str) -> ElementTree.Element:
        element = ElementTree.SubElement(root, f"skos:{kind}", {"rdf:about": iri})
        ElementTree.SubElement(element, "skos:prefLabel").text = label
        return element

    def concept(term: str) -> str:
        iri = f"{BASE_IRI}term:{quote(term, safe='')}"
        if iri not in concepts:
            concepts[iri] = labelled("Concept", iri, term)
            point(concepts[iri], "inScheme", scheme)
        return iri

    for term in ontology.terms:
        concept(term.text)
    for link in ontology.links:
        narrower, broader = concept(link.narrower), concept(link.broader)
        point(concepts[narrower], "broader", broader)
        point(concepts[broader], "narrower", narrower)
    for number, cluster in enumerate(ontology.clusters, 1):
        collection = labelled("Collection", f"{BASE_IRI}cluster:{number}", ", ".join(cluster.nouns[:3]))
        for noun in cluster.nouns:
            point(collection, "member", concept(noun))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _graph(ontology: Ontology) -> Any:
    import graphviz

    graph = graphviz.Digraph(
        graph_attr={"rankdir": "LR", "pack": "true", "fontname": "Helvetica"},
        node_attr={"shape": "box", "style": "rounded", "fontname": "Helvetica"},
    )
    nodes: dict[str, str] = {}

    def node(parent: Any, term: str) -> str:
        if term not in nodes:
            nodes[term] = f"term{len(nodes)}"
            parent.node(nodes[term], graphviz.escape(term))
        return nodes[term]

    for number, cluster in enumerate(ontology.clusters[:PICTURED_CLUSTERS]):
        with graph.subgraph(name=f"cluster{number}") as box:
            box.attr(label=graphviz.escape(cluster.contexts[0]), style="filled", color="whitesmoke")
            for noun in cluster.nouns[:PICTURED_NOUNS]:
                node(box, noun)
    for link in ontology.links[:PICTURED_LINKS]:
        graph.edge(node(graph, link.narrower), node(graph, link.broader))
    return graph


def _image(name: str, ontology: Ontology) -> bytes:
    return bytes(_graph(ontology).pipe(name, quiet=True))


_WRITERS: dict[str, Callable[[Ontology], bytes]] = {
    "text": _text,
    "json": _json,
    "skos": _skos,
    "dot": lambda ontology: _graph(ontology).source.encode(),
    **{name: partial(_image, name) for name in IMAGES},
}
FORMATS = tuple(_WRITERS)
