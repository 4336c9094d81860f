"""Corpora and models that mean the same, but spell it differently."""

from collections.abc import Collection

from mbsp.corpus.conllu import UNIVERSAL_TAGS
from mbsp.corpus.sheet import BRACKETS

SAME_ENTITIES = {
    name: names[0]
    for names in (
        ("PERSON", "PER", "PERS"),
        ("LOC", "LOCATION", "GPE"),
        ("ORG", "ORGANIZATION", "ORGANISATION", "CORPORATION"),
        ("MISC", "MISCELLANEOUS"),
    )
    for name in names
}


def is_universal(tags: Collection[str]) -> bool:
    return all(tag in UNIVERSAL_TAGS for tag in tags if tag)


def tag_meaning(tag: str) -> str:
    return BRACKETS.get(tag, tag)


def entity_meaning(kind: str) -> str:
    return SAME_ENTITIES.get(kind.upper(), kind.upper())


def corpus_entity_names(corpus_types: Collection[str], model_types: Collection[str]) -> dict[str, str]:
    """The model's types that the corpus knows by another name, with that name."""
    spare = {entity_meaning(kind): kind for kind in sorted(corpus_types) if kind not in model_types}
    return {
        kind: spare[entity_meaning(kind)]
        for kind in sorted(model_types)
        if kind not in corpus_types and entity_meaning(kind) in spare
    }
