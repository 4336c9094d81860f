"""From texts, or from what was counted in them, to an ontology."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from mbsp.apps.ontology.clusters import cluster_nouns, commonest_nouns
from mbsp.apps.ontology.evidence import Evidence, gather_evidence
from mbsp.apps.ontology.model import IsA, Ontology, Term
from mbsp.errors import SettingsError
from mbsp.pipeline import Pipeline, as_pipeline
from mbsp.tokenizer import tokenize_in_parts

TERMS, NOUNS = 1000, 1000
MAX_NOUNS = 5000  # Ward's method needs the distance between every two.
NOUNS_PER_CLUSTER = 6
TOKENS_PER_REQUIRED_MENTION = 20_000
HIGHEST_DEFAULT_COUNT = 5


def extract_ontology(
    texts: str | Iterable[str],
    pipeline: Pipeline | None = None,
    *,
    tokenized: bool = False,
    threads: int | None = None,
    terms: int = TERMS,
    nouns: int = NOUNS,
    clusters: int | None = None,
    min_count: int | None = None,
    verbs_only: bool = False,
) -> Ontology:
    """The ontology of a text, or of many. The last five options are those of `build_ontology`."""
    _check(terms, nouns, clusters, min_count)
    text = texts if isinstance(texts, str) else "\n\n".join(texts)
    pipeline = as_pipeline(pipeline)
    batches = (batch for _, batch in tokenize_in_parts(text, tokenized, splitter=pipeline.splitter))
    evidence = gather_evidence(batches, pipeline, threads=threads)
    return build_ontology(
        evidence, terms=terms, nouns=nouns, clusters=clusters, min_count=min_count, verbs_only=verbs_only
    )


def build_ontology(
    evidence: Evidence,
    *,
    terms: int = TERMS,
    nouns: int = NOUNS,
    clusters: int | None = None,
    min_count: int | None = None,
    verbs_only: bool = False,
) -> Ontology:
    """List the commonest `terms`, and put the commonest `nouns` into at most `clusters` groups.

    Both must occur `min_count` times: by default from once in a short text to five times in a corpus.
    Nouns are compared by their verbs and, unless `verbs_only`, by the phrases that they stand in.
    """
    _check(terms, nouns, clusters, min_count)
    min_count = min_count or min(1 + evidence.tokens // TOKENS_PER_REQUIRED_MENTION, HIGHEST_DEFAULT_COUNT)
    frequent = [Term(text, evidence.heads[text], n) for text, n in evidence.terms.items() if n >= min_count]
    frequent.sort(key=lambda term: (-term.count, term.text))
    chosen = commonest_nouns(evidence.verbs, nouns, min_count)
    # A handful of nouns makes smaller groups than a thousand do.
    clusters = clusters or max(len(chosen) // NOUNS_PER_CLUSTER, round(len(chosen) ** 0.5), 1)
    groups = cluster_nouns(evidence.verbs if verbs_only else evidence.parsed_contexts(), chosen, clusters)
    language = "en" if evidence.is_english else ""
    return Ontology(
        evidence.tokens, tuple(frequent[:terms]), tuple(groups), tuple(_merged(evidence)), language
    )


def _check(terms: int, nouns: int, clusters: int | None, min_count: int | None) -> None:
    for name, value in {"terms": terms, "nouns": nouns, "clusters": clusters, "min_count": min_count}.items():
        if value is not None and value < 1:
            raise SettingsError(f"{name} must be at least 1, not {value}.")
    if nouns > MAX_NOUNS:
        raise SettingsError(f"at most {MAX_NOUNS:,} nouns can be clustered, not {nouns:,}.")


def _merged(evidence: Evidence) -> list[IsA]:
    """Each link once, with its count and first example, unless its reverse is as common."""
    counts = Counter((link.narrower, link.broader) for link in evidence.links)
    examples = {(link.narrower, link.broader): link for link in reversed(evidence.links)}
    links = [replace(examples[pair], count=n) for pair, n in counts.items() if n > counts[pair[::-1]]]
    return sorted(links, key=lambda link: (-link.count, -evidence.terms[link.narrower], link.broader))
