"""Terms, clusters of related nouns and is-a links, from plain text."""

from mbsp.apps.ontology.evidence import Evidence, gather_evidence
from mbsp.apps.ontology.extraction import build_ontology, extract_ontology
from mbsp.apps.ontology.model import Cluster, IsA, Ontology, Term
from mbsp.apps.ontology.output import FORMATS, render

__all__ = [
    "FORMATS",
    "Cluster",
    "Evidence",
    "IsA",
    "Ontology",
    "Term",
    "build_ontology",
    "extract_ontology",
    "gather_evidence",
    "render",
]
