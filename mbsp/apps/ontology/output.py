"""An ontology as text, JSON, SKOS in XML or Turtle, or a Graphviz picture."""

import json
import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from mbsp.apps.ontology.model import Ontology
from mbsp.errors import SettingsError
from mbsp.io.escaping import json_line, printable
from mbsp.io.files import FileKind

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
    return printable("\n".join([*lines, ""])).encode(errors="replace")


def _json(ontology: Ontology) -> bytes:
    return json_line(asdict(ontology)).encode(errors="replace")


@dataclass
class _Resource:
    """Something that SKOS describes."""

    kind: str
    label: str | None = None
    links: list[tuple[str, str]] = field(default_factory=list)  # each a relation, and its target's IRI


def _resources(ontology: Ontology) -> dict[str, _Resource]:
    scheme = BASE_IRI + "scheme"
    resources = {scheme: _Resource("ConceptScheme")}

    def concept(term: str) -> str:
        iri = f"{BASE_IRI}term:{quote(term, safe='')}"
        resources.setdefault(iri, _Resource("Concept", term, [("inScheme", scheme)]))
        return iri

    for term in ontology.terms:
        concept(term.text)
    for link in ontology.links:
        narrower, broader = concept(link.narrower), concept(link.broader)
        resources[narrower].links.append(("broader", broader))
        resources[broader].links.append(("narrower", narrower))
    for number, cluster in enumerate(ontology.clusters, 1):
        members = [("member", concept(noun)) for noun in cluster.nouns]
        resources[f"{BASE_IRI}cluster:{number}"] = _Resource(
            "Collection", ", ".join(cluster.nouns[:3]), members
        )
    return resources


def _skos(ontology: Ontology) -> bytes:
    language = {"xml:lang": ontology.language} if ontology.language else {}
    root = ElementTree.Element("rdf:RDF", NAMESPACES | language)
    for iri, resource in _resources(ontology).items():
        element = ElementTree.SubElement(root, f"skos:{resource.kind}", {"rdf:about": iri})
        if resource.label is not None:
            ElementTree.SubElement(element, "skos:prefLabel").text = resource.label
        for relation, target in resource.links:
            ElementTree.SubElement(element, f"skos:{relation}", {"rdf:resource": target})
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _turtle(ontology: Ontology) -> bytes:
    blocks, language = (
        [f"@prefix skos: <{NAMESPACES['xmlns:skos']}> ."],
        ontology.language and f"@{ontology.language}",
    )
    for iri, resource in _resources(ontology).items():
        lines = [f"<{iri}> a skos:{resource.kind}"]
        if resource.label is not None:  # Turtle has JSON's escapes.
            lines.append(f"skos:prefLabel {json.dumps(resource.label, ensure_ascii=False)}{language}")
        lines += [f"skos:{relation} <{target}>" for relation, target in resource.links]
        blocks.append(" ;\n    ".join(lines) + " .")
    return ("\n\n".join(blocks) + "\n").encode()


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
    "turtle": _turtle,
    "dot": lambda ontology: _graph(ontology).source.encode(),
    **{name: partial(_image, name) for name in IMAGES},
}
FORMATS = tuple(_WRITERS)
# What a file in each format may replace.
FILE_KINDS = {
    "text": FileKind("an ontology as text", rb"Terms \(\d+\)"),
    "json": FileKind("an ontology as JSON", rb'\{"tokens": \d'),
    "skos": FileKind("an ontology in SKOS", rb"(?s)<\?xml.*" + BASE_IRI.encode()),
    "turtle": FileKind("an ontology in Turtle", rb"(?s)@prefix.*" + BASE_IRI.encode()),
    "dot": FileKind("a Graphviz file", rb"\s*digraph"),
    "svg": FileKind("an SVG picture", rb"(?s).*<svg"),
    "png": FileKind("a PNG picture", rb"\x89PNG"),
}
