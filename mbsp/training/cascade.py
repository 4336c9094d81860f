"""From annotated sentences to a cascade."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from mbsp.corpus.reading import read_corpus
from mbsp.data.batch import Batch
from mbsp.data.corpus import Corpus
from mbsp.data.strings import Column
from mbsp.errors import InputError, SettingsError
from mbsp.io.files import FilePath
from mbsp.lang.profile import Profile
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.pipeline import Pipeline, load
from mbsp.stages import STAGES
from mbsp.stages.names import NameKeeper
from mbsp.stages.pairs import PairStage
from mbsp.stages.triples import TripleFinder
from mbsp.training.settings import StageSettings
from mbsp.training.treebank.language import has_penn_english, profile_of
from mbsp.training.treebank.layers import with_layers

# With fewer sentences, held-out predictions are too poor for a later stage to learn anything from.
FEWEST_FOR_FOLDS = 60
TINY_WORDS = 500
LONGEST_SENTENCE = 10_000
TRAINABLE = {stage.kind: stage for stage in STAGES if hasattr(stage, "layer")}


def train(
    corpus: Any,
    *,
    stages: str | Iterable[str] | None = None,
    settings: FilePath | Mapping[str, Any] | StageSettings | None = None,
    preset: str | None = None,
    base: Pipeline | FilePath | None = None,
    given_tags: bool = False,
    progress: Callable[[str], None] = lambda kind: None,
    **reading: Any,
) -> Pipeline:
    """Train a stage for each layer of the corpus: anything that `read_corpus(corpus, **reading)` takes.

    stages      train only these, and those that they cannot run without
    settings    a TOML file, or its contents as a dictionary, laid over defaults.toml
    preset      "classic" for exact k-NN throughout; the `settings` are then laid over classic.toml
    base        a model whose other stages are kept
    given_tags  later stages learn from the corpus's tags, not from the tagger's held-out guesses
    progress    called with the name of each stage as its training starts
    """
    if not isinstance(settings, StageSettings):
        settings = StageSettings.read(*([settings] if settings else []))
    asked = None if stages is None else _stage_names(stages)
    base = load(base) if isinstance(base, str | os.PathLike) else base
    gold = Corpus.of(read_corpus(corpus, **reading))
    _check_corpus(gold, given_tags)
    is_treebank, sources = "pos" in gold.annotated, _sources(gold)
    gold = with_layers(gold, keep_tags=bool(reading.get("tag_column")))
    if is_treebank and not has_penn_english(gold):
        settings = settings.for_treebank()
    if preset:
        settings = settings.with_preset(preset)

    before, kept, after = _around_cascade(base.stages if base else ())
    kinds = _plan(gold, asked, kept, settings, given_tags)
    ready = [stage for stage in kept if stage.name not in kinds]
    if base and "tagger" in kinds and "tagger" in base.names:
        _check_tag_set(gold, base, [*ready, *after])
    available, windows = {"word"}, {}
    for stage in _in_order([*ready, *(TRAINABLE[kind] for kind in kinds)]):
        if stage.kind in kinds and stage.kind in settings.by_stage:
            windows[stage.kind] = settings.fitted(stage.kind, available, tiny=len(gold.words) < TINY_WORDS)
        if stage.kind in kinds or not stage.optional:
            available.update(stage.provides)
    profile = base.profile if base else profile_of(gold, settings, progress) if is_treebank else None
    built = list(
        train_stages(gold, windows, ready, progress, kinds=kinds, given_tags=given_tags, profile=profile)
    )

    names = [stage.kind for stage in built]
    if lost := [kind for kind in asked or () if kind not in names]:
        raise InputError(f"the corpus has too few examples to train the stage {lost[0]!r}.")
    if "relations" in names and TripleFinder.kind not in names:
        built = _in_order([*built, TripleFinder()])
    if "entities" in kinds and "entities" in names and NameKeeper.kind not in names:
        built = _in_order([*built, NameKeeper()])
    card: dict[str, Any] = {"trained": [kind for kind in names if kind in kinds], "sources": sources}
    card |= {"given_tags": given_tags} | ({"base": base.card} if base else {})
    return Pipeline([*before, *built, *after], card, profile=profile)


def train_stages(
    corpus: Corpus,
    settings: Mapping[str, LabelerSettings],
    ready: Sequence[Any] = (),
    progress: Callable[[str], None] = lambda kind: None,
    *,
    kinds: Collection[str] = TRAINABLE,
    given_tags: bool = False,
    trusting: Collection[str] = (),
    profile: Profile | None = None,
) -> Iterator[Any]:
    """Yield a stage for each layer that the corpus has, or else the `ready` stage of that kind.

    Each stage learns from the cross-validated output of those before it, which is what it will meet in use.
    One that is `trusting` learns from the corpus's tags instead, and so follows a tag that a user corrects.
    """
    batch, given = corpus.batch(), {stage.kind: stage for stage in ready}
    batch.profile, available = profile, {"word"}
    for stage_type in STAGES:
        if (stage := given.get(stage_type.kind)) is not None:
            stage(batch)
        elif stage_type.kind in kinds and _can_learn(stage_type, corpus, batch, available):
            progress(stage_type.kind)
            relations, labels = batch.relations, dict(batch.tokens.labels)
            if stage_type.kind in trusting:
                impose_tags(batch, corpus.labels["tag"])
            try:
                stage = stage_type.train(batch, corpus, settings.get(stage_type.kind))
            except (InputError, SettingsError) as error:
                raise type(error)(f"[{stage_type.kind}]: {str(error).removesuffix('.')}.") from None
            if len(corpus.sources) < FEWEST_FOR_FOLDS or stage_type.kind in trusting:
                batch.relations, batch.tokens.labels = relations, labels  # Undo what training filled in.
                stage(batch)
        else:
            continue
        available.update(stage.provides)
        if given_tags and "tag" in stage.provides:
            impose_tags(batch, corpus.labels["tag"])
        yield stage


def impose_tags(batch: Batch, tags: Column) -> None:
    """Put these tags in place of the batch's, but for the tokens that have none."""
    if (guessed := batch.tokens.labels.get("tag")) is not None:
        rows = np.arange(len(tags)) + len(tags) * ~tags.map(bool)
        tags = tags.followed_by(guessed).take(rows).renamed(str)
    batch.tokens.labels["tag"] = tags


def _needs(stage_type: Any) -> tuple[str, ...]:
    return getattr(stage_type, "needs", None) or stage_type.requires


def _can_learn(stage_type: Any, corpus: Corpus, batch: Batch, available: set[str]) -> bool:
    if stage_type.layer not in corpus.annotated or not available.issuperset(_needs(stage_type)):
        return False
    if not issubclass(stage_type, PairStage):
        return True
    if not corpus.links[stage_type.layer].labels["type"].map(bool).any():
        return False
    answers, known = stage_type.answers(batch, stage_type.frame(batch), corpus)
    return bool((answers.map(bool) & known).any())


def _around_cascade(stages: Sequence[Any]) -> tuple[list[Any], list[Any], list[Any]]:
    """The stages of the cascade, between the others that a model may have: an extractor's first and last."""
    kinds = {stage.kind for stage in STAGES}
    own = [stage for stage in stages if getattr(stage, "kind", None) in kinds]
    before = [stage for stage in stages[:1] if stage not in own]
    return before, own, [stage for stage in stages[1:] if stage not in own]


def _in_order(stages: Iterable[Any]) -> list[Any]:
    order = [stage.kind for stage in STAGES]
    return sorted(stages, key=lambda stage: order.index(stage.kind))


def _stage_names(stages: str | Iterable[str]) -> list[str]:
    names = stages.replace(",", " ").split() if isinstance(stages, str) else list(stages)
    if unknown := [name for name in names or [""] if name not in TRAINABLE]:
        raise SettingsError(f"there is no stage {unknown[0]!r} to train. Choose from {', '.join(TRAINABLE)}.")
    return names


def _check_corpus(corpus: Corpus, given_tags: bool) -> None:
    if not len(corpus.sources):
        raise InputError("the corpus has no sentences.")
    if given_tags and "tag" not in corpus.annotated:
        raise InputError("--given-tags needs a corpus with tags.")
    lengths = np.diff(corpus.sentence_bounds)
    if lengths.max() > LONGEST_SENTENCE:
        raise InputError(
            f"{corpus.sources[int(lengths.argmax())]}: a sentence has {lengths.max():,} words, "
            f"and the limit is {LONGEST_SENTENCE:,}. End each sentence with an empty line or <utt>."
        )


def _plan(
    corpus: Corpus,
    asked: Sequence[str] | None,
    kept: Sequence[Any],
    settings: StageSettings,
    given_tags: bool,
) -> set[str]:
    """The kinds of stage to train."""
    provided = {"word", *(column for stage in kept for column in stage.provides)}
    possible, available = [], set(provided)
    for kind, stage_type in TRAINABLE.items():
        lacking = [need for need in _needs(stage_type) if need not in available]
        if stage_type.layer not in corpus.annotated:
            lacking = [stage_type.layer]
        if not lacking:
            possible.append(kind)
            available.update(stage_type.provides)
        elif kind in (asked or ()):
            raise SettingsError(
                f"the stage {kind!r} needs a corpus with {lacking[0]!r}, "
                f"and this one has {', '.join(corpus.annotated) or 'only words'}."
            )
    if not possible:
        raise InputError(
            f"{corpus.sources[0]}: no stage can be trained from {', '.join(['words', *corpus.annotated])} "
            "alone. A corpus needs tags, chunks or entities."
        )
    kinds, needed = set(asked or possible), {"tag"} if given_tags else set()
    for kind in reversed(possible):
        if kind in kinds or (needed - provided).intersection(TRAINABLE[kind].provides):
            kinds.add(kind)
            needed.update(_needs(TRAINABLE[kind]), settings.insists_on(kind))
    return kinds


def _check_tag_set(corpus: Corpus, base: Any, ready: Sequence[Any]) -> None:
    """The kept stages would run on, and be wrong about nearly everything."""
    tags, known = corpus.labels["tag"], set(base["tagger"].labeler.labels)
    readers = [stage.name for stage in ready if "tag" in stage.requires]
    if readers and 2 * tags.map(known.__contains__).sum() < tags.map(bool).sum():
        raise SettingsError(
            f"the corpus has another tag set than the base model's {readers[0]} reads. "
            "Leave out --base, or keep its tagger by naming other stages with --stages."
        )


def _sources(corpus: Corpus) -> list[dict[str, Any]]:
    codes, lengths = corpus.sources.codes, np.diff(corpus.sentence_bounds)
    sentences, words = np.bincount(codes), np.bincount(codes, lengths)
    layers = {layer: np.bincount(codes, mask) for layer, mask in corpus.annotated.items()}
    return [
        {
            "name": name,
            "sentences": int(sentences[code]),
            "words": int(words[code]),
            "layers": [layer for layer, counts in layers.items() if counts[code]],
        }
        for code, name in enumerate(corpus.sources.names)
    ]
