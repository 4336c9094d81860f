"""What an ontology consists of."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    """A noun with its modifiers, and how often it occurs."""

    text: str
    head: str
    count: int


@dataclass(frozen=True)
class Cluster:
    """Nouns that are used alike."""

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
    language: str = "en"  # "" for any other, since a model does not name its language
