"""What an ontology consists of."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    text: str
    head: str
    count: int


@dataclass(frozen=True)
class Cluster:
    nouns: tuple[str, ...]  # the commonest first
    contexts: tuple[str, ...]  # what they most share, such as "object of inhibit"
    cohesion: float  # the mean cosine between two of the nouns


@dataclass(frozen=True)
class IsA:
    """`narrower` is a `broader`."""

    narrower: str
    broader: str
    count: int
    pattern: str
    example: str


@dataclass(frozen=True)
class Ontology:
    """Terms and links come commonest first, and clusters tightest first."""

    tokens: int
    terms: tuple[Term, ...]
    clusters: tuple[Cluster, ...]
    links: tuple[IsA, ...]
