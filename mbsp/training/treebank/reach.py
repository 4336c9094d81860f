"""How far a treebank's links reach, and so which pairs of phrases the linking stages have to ask about."""

import numpy as np
from numpy.typing import NDArray

from mbsp.corpus.links import CORE_RELATIONS
from mbsp.data.corpus import Corpus
from mbsp.data.spans import read_spans, span_of_each
from mbsp.data.strings import Ints

COVERED = 0.99  # of the links on one side
FARTHEST = 14  # phrases
MOST_VERBS = 5
COMMON = 0.1  # A word order is provided for if this share of the links has it.
VERBAL_NOUNS = 0.03  # Verb chunks are asked about as arguments if they are this share of them.
AUXILIARY_REACH = 12  # phrases
LEAST_PERCENT = 32  # F1 is best if a link is made at about half of that F1, which is lower than in English.


def reach_of(corpus: Corpus) -> dict[str, int]:
    """The profile's `grammar.reach`; empty without chunks and relations."""
    if "chunk" not in corpus.labels or not corpus.links.keys() >= {"relation", "attachment"}:
        return {}
    chunks = read_spans(corpus.labels["chunk"], corpus.sentence_bounds)
    chunk_of, types = span_of_each(chunks, len(corpus.words)), np.array(chunks.labels["type"].tolist())
    in_phrase = np.roll(types == "PP", 1)
    arguments, verbs = np.isin(types, ("NP", "ADJP", "ADVP")) & ~in_phrase, types == "VP"

    def ends(layer: str, kinds: tuple[str, ...]) -> tuple[Ints, Ints]:
        links = corpus.links[layer]
        heads, dependents = (chunk_of[links.ints[end]] for end in ("head", "dependent"))
        kept = (
            links.labels["type"].map(kinds.__contains__)
            & (heads >= 0)
            & (dependents >= 0)
            & (heads != dependents)
        )
        return heads[kept], dependents[kept]

    heads, dependents = ends("relation", CORE_RELATIONS)
    reach = {"auxiliary": AUXILIARY_REACH, "relations_least_percent": LEAST_PERCENT}
    for side, chosen in (("left", dependents < heads), ("right", dependents > heads)):
        pairs = heads[chosen], dependents[chosen]
        reach[f"relations_{side}"] = min(_usual_count(arguments, *pairs) + 1, FARTHEST)
        reach[f"relations_across_{side}"] = min(_usual_count(verbs, *pairs), MOST_VERBS)
    reach["relations_across_left_of_infinitive"] = reach["relations_across_left"]
    reach["relations_left_adjectives"] = _is_common((dependents < heads)[types[dependents] == "ADJP"])
    reach["relations_verbal_nouns"] = int(verbs[dependents].sum() > VERBAL_NOUNS * len(dependents))
    heads, dependents = ends("attachment", ("PP",))
    follows_chunk = np.roll(chunks.ints["end"], 1) == chunks.ints["start"]
    reach["attachment_ahead"] = _is_common((heads > dependents) & follows_chunk[dependents])
    return reach


def _usual_count(marks: NDArray[np.bool_], ones: Ints, others: Ints) -> int:
    """How many marked chunks lie between two linked ones, at most, but for the longest links."""
    before = np.append(0, np.cumsum(marks))
    counts = before[np.maximum(ones, others)] - before[np.minimum(ones, others) + 1]
    return int(np.ceil(np.quantile(counts, COVERED))) if len(counts) else 0


def _is_common(marks: NDArray[np.bool_]) -> int:
    return int(marks.sum() > COMMON * len(marks))
