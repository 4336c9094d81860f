"""Run a model over a corpus's own tokens, and score each layer that both have."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mbsp.corpus.links import CORE_RELATIONS
from mbsp.corpus.reading import read_corpus
from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus
from mbsp.data.spans import read_spans, span_of_each
from mbsp.data.strings import Column, Ints
from mbsp.errors import InputError, SettingsError
from mbsp.formats.upos import universal_tags
from mbsp.io.files import FilePath
from mbsp.kernels.cascade._framing import RARE
from mbsp.learn.labeling.labeler import Labeler
from mbsp.pipeline import Lessons, Pipeline, as_pipeline
from mbsp.stages.units import Units
from mbsp.training.cascade import impose_tags
from mbsp.training.evaluation import conventions
from mbsp.training.evaluation.raw import raw_scores, universal_features
from mbsp.training.evaluation.scores import (
    Item,
    Scores,
    agreement,
    item_scores,
    label_confusions,
    percent,
    span_items,
)


def evaluate(
    corpus: Any,
    model: Pipeline | FilePath | None = None,
    *,
    given_tags: bool = False,
    raw: bool = False,
    lessons: Lessons = None,
    **reading: Any,
) -> Scores:
    """Percentages such as `tag_accuracy` and `chunk_f1`, for each layer that corpus and model share.

    The corpus is anything that `read_corpus(corpus, **reading)` takes, and the default model is the English
    one. With `given_tags`, later stages read the corpus's tags instead of the tagger's. With `raw`, the
    model splits a treebank's text itself, and the scores are those of `udeval`. Any lessons in force are
    named under the key `lessons`.
    """
    pipeline = as_pipeline(model, lessons)
    if raw:
        return _raw(corpus, pipeline, given_tags, reading)
    tagger = _labeler(pipeline, "tagger")
    if tagger and conventions.is_universal(tagger.labels.items) and not reading.get("tag_column"):
        reading["tag_column"] = "upos"
    gold = Corpus.of(read_corpus(corpus, **reading))
    if not len(gold.sources):
        raise InputError("the corpus has no sentences.")
    batch = _parsed(pipeline, gold, _given_tags(gold, tagger) if given_tags else None)

    shared = gold.labels.keys() & batch.tokens.labels.keys()
    scores: Scores = {}
    if "tag" in shared and not given_tags:
        scores |= _tag_scores(gold.labels["tag"], batch, tagger)
    if "pos" in gold.labels and "tag" in batch.tokens.labels and not given_tags:
        wanted, found = gold.labels["pos"], universal_tags(batch)
        if found.map(bool).any():
            scores["upos_accuracy"] = _accuracy(agreement(wanted, found), wanted.map(bool))
    if "morph" in shared:
        wanted, found = (
            labels["morph"].renamed(universal_features) for labels in (gold.labels, batch.tokens.labels)
        )
        scores["features_accuracy"] = _accuracy(agreement(wanted, found), gold.labels["morph"].map(bool))
    if "lemma" in shared:
        wanted, found = (labels["lemma"].renamed(str.lower) for labels in (gold.labels, batch.tokens.labels))
        scores["lemma_accuracy"] = _accuracy(agreement(wanted, found), wanted.map(bool))
    if "chunk" in shared:
        scores |= item_scores("chunk", *_spans("chunk", gold, batch))
    if "chunk" in batch.tokens.labels and "tag" in batch.tokens.labels:
        scores |= _link_scores(gold, batch)
    if "entity" in shared:
        foreign = "entities" not in pipeline.card.get("trained", ())  # not from the user's own corpus
        scores |= _entity_scores(gold, batch, _labeler(pipeline, "entities"), foreign)
    if not scores:
        raise InputError(
            f"there is nothing to score: the corpus has {', '.join(['words', *gold.annotated])}, "
            f"and the model's stages are {', '.join(pipeline.names)}."
        )
    if pipeline.lessons:
        scores["lessons"] = list(pipeline.lessons)
    return {"sentences": len(gold.sources), "tokens": len(batch)} | scores


def _raw(corpus: Any, pipeline: Pipeline, given_tags: bool, reading: dict[str, Any]) -> Scores:
    if given_tags:
        raise SettingsError("raw text has no tags to give. Leave out --given-tags or --raw.")
    gold = Corpus.of(read_corpus(corpus, **reading | {"tag_column": "xpos"}))
    if "tag" in gold.labels:
        gold.labels["xpos"] = gold.labels["tag"]
    scores = raw_scores(gold, pipeline) | ({"lessons": list(pipeline.lessons)} if pipeline.lessons else {})
    return {"sentences": len(gold.sources), "tokens": len(gold.words)} | scores


def _labeler(pipeline: Pipeline, name: str) -> Labeler | None:
    return getattr(pipeline[name], "labeler", None) if name in pipeline.names else None


def _given_tags(gold: Corpus, tagger: Labeler | None) -> Column:
    """The corpus's tags, spelled as the model spells them."""
    if "tag" not in gold.labels:
        raise InputError("--given-tags needs a corpus with tags.")
    known = set(tagger.labels if tagger else ())
    spellings = {conventions.tag_meaning(tag): tag for tag in sorted(known)}
    return gold.labels["tag"].renamed(
        lambda tag: tag if tag in known else spellings.get(conventions.tag_meaning(tag), tag)
    )


def _parsed(pipeline: Pipeline, gold: Corpus, tags: Column | None) -> Batch:
    batch = gold.batch()
    batch.profile = pipeline.profile
    for stage in pipeline.active:
        stage(batch)
        if tags is not None and "tag" in stage.provides:
            impose_tags(batch, tags)
    return batch


def _accuracy(right: NDArray[np.bool_], counted: NDArray[np.bool_]) -> float:
    return percent((right & counted).sum(), counted.sum())


def _tag_scores(wanted: Column, batch: Batch, tagger: Labeler | None) -> Scores:
    found, counted, scores = batch.tokens.labels["tag"], wanted.map(bool), {}
    if conventions.is_universal(wanted.names.items) and not conventions.is_universal(found.names.items):
        universal = universal_tags(batch)
        if 2 * universal.map(bool).sum() > len(universal):
            found, scores["tags_compared_as"] = universal, "upos"
            wanted = wanted.renamed(lambda tag: "CCONJ" if tag == "CONJ" else tag)
    right = agreement(wanted.renamed(conventions.tag_meaning), found.renamed(conventions.tag_meaning))
    details: Scores = {}
    if tagger and (known := _known_words(tagger, batch)) is not None:
        details["unknown_words"] = _accuracy(~known, counted)
        for name, among in (("known", counted & known), ("unknown", counted & ~known)):
            if among.any():
                details[f"{name}_tag_accuracy"] = _accuracy(right, among)
    confusions = label_confusions(wanted, found, counted & ~right)
    return {"tag_accuracy": _accuracy(right, counted), **details, **scores, "tag_confusions": confusions}


def _known_words(tagger: Labeler, batch: Batch) -> NDArray[np.bool_] | None:
    """The words that the tagger remembers. Its ambiguity classes, if any, list all that it has seen."""
    whole_words = [
        feature
        for feature in tagger.settings.features
        if feature.column in ("form", "word") and set(feature.spelling) <= {"lower"}
    ]
    if not whole_words:
        return None
    feature = min(whole_words, key=lambda feature: (not feature.labels, len(feature.spelling)))
    words = batch.tokens.labels[feature.column]
    return tagger.vocabularies[feature.source].ids(feature.names(words))[words.codes] != RARE


def _spans(layer: str, gold: Corpus, batch: Batch) -> tuple[set[Item], set[Item]]:
    counted = gold.labels[layer].map(bool)
    wanted, found = (
        span_items(read_spans(labels[layer], gold.sentence_bounds), counted)
        for labels in (gold.labels, batch.tokens.labels)
    )
    return wanted, found


def _entity_scores(gold: Corpus, batch: Batch, labeler: Labeler | None, foreign: bool) -> Scores:
    """A model made for another scheme is not blamed for the types that this corpus does not mark."""
    wanted, found = _spans("entity", gold, batch)
    corpus_types, found_types = ({kind for _, kind in items} for items in (wanted, found))
    model_types = found_types | {label[2:] for label in (labeler.labels if labeler else ())}
    names = conventions.corpus_entity_names(corpus_types, model_types)
    found = {(place, names.get(kind, kind)) for place, kind in found}
    notes: Scores = {"entity_types_renamed": names} if names else {}
    if (names or foreign) and corpus_types and (ignored := {kind for _, kind in found} - corpus_types):
        notes["entity_types_ignored"] = sorted(ignored)
        found = {item for item in found if item[1] not in ignored}
    return item_scores("entity", wanted, found) | notes


def _link_scores(gold: Corpus, batch: Batch) -> Scores:
    """A link is right if it joins the units that hold the gold link's two words."""
    units, chunks, scores = Units.of(batch), batch.chunks, {}
    unit_of_chunk = units.of_token[chunks.ints["head"]]

    def score(layer: str, types: Collection[str], heads: Ints, dependents: Ints, kinds: Column) -> None:
        sentences = units.sequence[unit_of_chunk[heads]]
        kept = gold.annotated[layer][sentences] & kinds.map(types.__contains__)
        places = zip(
            unit_of_chunk[heads[kept]].tolist(), unit_of_chunk[dependents[kept]].tolist(), strict=True
        )
        found: set[Item] = set(zip(places, kinds.take(kept).tolist(), strict=True))
        scores.update(item_scores(layer, _gold_links(gold, layer, types, units.of_token), found))

    if "type" in batch.relations.labels:
        links = batch.relations.ints["verb"], batch.relations.ints["argument"], batch.relations.labels["type"]
        if "relation" in gold.links:
            score("relation", CORE_RELATIONS, *links)
        if "function" in gold.links and "function" in chunks.labels:
            types = {*links[2].names, *gold.links["function"].labels["type"].names} - {"", *CORE_RELATIONS}
            score("function", types, *links)
    if "attachment" in gold.links and "anchor" in chunks.ints:
        phrases = np.flatnonzero(chunks.ints["anchor"] >= 0).astype(np.int32)
        score("attachment", ["PP"], chunks.ints["anchor"][phrases], phrases, Column.of(["PP"] * len(phrases)))
    return scores


def _gold_links(gold: Corpus, layer: str, types: Collection[str], unit_of: Ints) -> set[Item]:
    links = gold.links[layer]
    own_units = np.arange(len(unit_of))
    if "chunk" in gold.labels:  # The conjuncts of one chunk have one link between them.
        chunk_of = span_of_each(read_spans(gold.labels["chunk"], gold.sentence_bounds), len(unit_of))
        own_units = np.where(chunk_of < 0, -1 - own_units, chunk_of)
    rows = zip(links.ints["head"], links.ints["dependent"], links.labels["type"].tolist(), strict=True)
    distinct = {(own_units[row[0]], own_units[row[1]], row[2]): row for row in rows if row[2] in types}
    items: set[Item] = set()
    for head, dependent, kind in distinct.values():
        place = int(unit_of[head]), int(unit_of[dependent])
        # If the model has merged two arguments, one of them is missed.
        items.add(((*place, int(dependent)) if (place, kind) in items else place, kind))
    return items
