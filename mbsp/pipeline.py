"""A cascade of stages, and the calls that run text through it."""

import json
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib import import_module
from itertools import groupby
from numbers import Real
from pathlib import Path
from typing import Any, Literal, Protocol, Self

from mbsp import formats
from mbsp.data.batch import Batch
from mbsp.data.corpus import Example
from mbsp.data.relay import Relay, relays, running
from mbsp.data.rows import concatenated
from mbsp.doc.document import Doc
from mbsp.doc.store import Store
from mbsp.errors import InputError, ModelError, SettingsError
from mbsp.io import modelfile
from mbsp.io.files import FilePath
from mbsp.io.lessons import read_lessons
from mbsp.lang.profile import Profile, english_profile
from mbsp.stages import stage_class
from mbsp.stages.compiled import CompiledRun, CompiledStage
from mbsp.stages.facts import NO_RELATIONS, FactFinder, FactRun, LinkFinder
from mbsp.stages.language import language_of
from mbsp.support.parallel import ordered_map, thread_count
from mbsp.tokenizer import Splitter, from_words, join_words, tokenize, tokenize_in_parts, tokenize_many

MODEL_KIND = "pipeline"
BATCH_CHARACTERS = 150_000  # about 30,000 tokens
MAX_GIVEN_WORDS = 1000
SHIPPED = ("english", "classic")  # the names of the models that come with mbsp

Lessons = FilePath | Literal[False] | None  # a file that `teach` wrote, or none


class Stage(Protocol):
    """One step of the cascade. It keeps nothing between calls, and threads may share it.

    To be saved, its class also needs a `kind` that `mbsp.stages.stage_class` knows.
    """

    @property
    def name(self) -> str:
        """What `--without` and `pipeline[name]` call it."""

    @property
    def requires(self) -> tuple[str, ...]:
        """The columns and tables that it reads, such as "tag" or "relations"."""

    @property
    def provides(self) -> tuple[str, ...]:
        """The columns and tables that it fills in."""

    @property
    def optional(self) -> bool:
        """Whether it runs only on request."""

    def __call__(self, batch: Batch) -> None: ...

    def state(self) -> dict[str, Any]:
        """What a model file holds of it: a nested dict of JSON values and arrays."""

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """The reverse of `state`."""


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Pipeline:
    """The tokenizer and a list of stages. It is immutable, so any number of threads may use it.

    `pipeline(text)` is short for `pipeline.parse(text)`, and `pipeline[name]` is one of its `stages`.
    `card` describes the model, and `profile` is what its rules know of the language.
    """

    stages: tuple[Stage, ...]
    active: tuple[Stage, ...]  # those that run
    card: dict[str, Any]
    profile: Profile  # what the rules know of the language

    def __init__(
        self,
        stages: Iterable[Stage],
        card: Mapping[str, Any] | None = None,
        *,
        enable: Iterable[str] = (),
        profile: Profile | None = None,
    ) -> None:
        """Optional stages run only if named in `enable`. The card is any JSON that describes the model."""
        object.__setattr__(self, "stages", tuple(stages))
        object.__setattr__(self, "card", json.loads(json.dumps(dict(card or {}))))
        object.__setattr__(self, "profile", english_profile() if profile is None else profile)
        enabled = self._known(enable)
        active = tuple(stage for stage in self.stages if not stage.optional or stage.name in enabled)
        object.__setattr__(self, "active", active)
        names = [stage.name for stage in self.stages]
        if len(set(names)) < len(names):
            raise SettingsError(f"stages need names of their own, but these are {', '.join(names)}.")
        _check_order(self.stages)
        _check_order(active)

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the stages that run."""
        return tuple(stage.name for stage in self.active)

    @property
    def splitter(self) -> Splitter:
        """Its tokenizer, for the calls of `mbsp.tokenizer`."""
        return language_of(self.profile).splitter

    @cached_property
    def _parts(self) -> list[Callable[[Batch], None]]:
        """Each run of compiled stages as one call, and the stages in Python between them."""
        parts: list[Callable[[Batch], None]] = []
        for compiled, stages in groupby(self.active, _is_compiled):
            run: list[Any] = list(stages)
            parts += [CompiledRun(run, language_of(self.profile))] if compiled else run
        return parts

    @cached_property
    def _whole(self) -> CompiledRun | None:
        """The one run that takes a text through all stages, if there is one."""
        return self._parts[0] if len(self._parts) == 1 and isinstance(self._parts[0], CompiledRun) else None

    @cached_property
    def _fact_run(self) -> FactRun | None:
        """What a Doc calls on for its facts, if the model has links to give that a parse leaves out."""
        links = [stage for stage in self.stages if isinstance(stage, LinkFinder) and stage not in self.active]
        return FactRun(language_of(self.profile), links[0]) if links else None

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("stages", "active", "card", "profile")}

    def __repr__(self) -> str:
        return f"Pipeline({', '.join(self.names)})"

    def __getitem__(self, name: str) -> Stage:
        self._known([name])
        return next(stage for stage in self.stages if stage.name == name)

    def enable(self, *names: str) -> "Pipeline":
        """A pipeline that also runs these optional stages."""
        if set(names) <= set(self.names):
            return self
        return Pipeline(self.stages, self.card, enable=(*self.names, *names), profile=self.profile)

    def with_facts(self) -> "Pipeline":
        """A pipeline that finds facts as it parses, which is quicker than when a Doc is asked for them."""
        if not {"tag", "chunk", "relations"} <= {
            column for stage in self.active for column in stage.provides
        }:
            raise ModelError(NO_RELATIONS)
        full = self if any(isinstance(s, FactFinder) for s in self.stages) else self.append(FactFinder())
        return full.enable(*(s.name for s in full.stages if isinstance(s, LinkFinder | FactFinder)))

    def without(self, *names: str) -> "Pipeline":
        """A pipeline without these stages, and without those that cannot run without them."""
        dropped = self._known(names)
        kept, available = [], {"word"}
        for stage in self.stages:
            if stage.name not in dropped and available.issuperset(stage.requires):
                kept.append(stage)
                available.update(stage.provides)
        return self._of(kept)

    def replace(self, name: str, stage: Stage) -> "Pipeline":
        """A pipeline with `stage` in the place of the one called `name`."""
        old = self[name]
        return self._of([stage if other is old else other for other in self.stages])

    def append(self, stage: Stage) -> "Pipeline":
        """A pipeline with a new final stage."""
        return self._of([*self.stages, stage])

    def fast(self) -> "Pipeline":
        """A pipeline that gives up a little accuracy for speed."""
        return self._of(
            [stage.fast() if isinstance(stage, CompiledStage) else stage for stage in self.stages]
        )

    def taught(
        self, lessons: Iterable[Example], origin: str = "lessons", *, keep: bool = False
    ) -> "Pipeline":
        """A pipeline that follows these corrected sentences. `origin` is what reports call them.

        They take the place of any that it followed before or, with `keep`, go on top of those.
        """
        from mbsp.stages.overlays.taught import taught, untaught

        stages = self.stages if keep else untaught(self.stages)
        return self._of(list(taught(stages, self.profile, lessons, origin)))

    @property
    def lessons(self) -> tuple[str, ...]:
        """Where the lessons in force came from. It is empty for a model as it was trained."""
        found = (recall for stage in self.active for recall in getattr(stage, "lessons", ()))
        return tuple(dict.fromkeys(recall.origin for recall in found))

    def run(self, batch: Batch) -> Batch:
        """Fill in a batch of tokens, and return it."""
        batch.profile = self.profile
        if len(batch):
            for part in self._parts:
                part(batch)
            batch.memo.clear()
        batch.relay = None
        return batch

    def run_parts(
        self, parts: Iterable[tuple[int, Batch]], threads: int | None = None
    ) -> Iterator[tuple[int, Batch]]:
        """Fill in the batches that `tokenize_stream` makes of one text, as if the text were whole."""

        def run_part(task: tuple[tuple[int, Batch], Relay]) -> tuple[int, Batch]:
            (offset, batch), relay = task
            batch.relay = relay
            with running(relay):
                return offset, self.run(batch)

        return ordered_map(run_part, zip(parts, relays(), strict=False), thread_count(threads))

    @cached_property
    def remembers(self) -> bool:
        """Whether the earlier sentences of a text can change how a later one is parsed."""
        return any(getattr(stage, "remembers", False) for stage in self.active)

    @cached_property
    def context(self) -> int:
        """How many characters of a text its stages want to see at once. Most need only the sentence."""
        return max((getattr(stage, "context", 0) for stage in self.active), default=0)

    def parse(self, text: str, *, tokenized: bool = False, threads: int | None = None) -> Doc:
        """Parse a text, by default on all cores if it is long.

        If `tokenized`, it has one sentence a line and spaces between tokens.
        """
        if isinstance(text, str) and len(text) <= 2 * BATCH_CHARACTERS and self._whole:
            return Doc(text, self._whole.parse(text, tokenized), self._fact_run)
        if isinstance(text, str) and len(text) > 2 * BATCH_CHARACTERS and not self.context:
            runs = tokenize_in_parts(text, tokenized, splitter=self.splitter)
            if parts := list(self.run_parts(runs, threads)):
                return Doc(text, concatenated(parts), self._fact_run)
        return Doc(
            text, self.run(tokenize(text, tokenized=tokenized, splitter=self.splitter)), self._fact_run
        )

    __call__ = parse

    def render(
        self, source: str | Batch, format: str, origin: formats.Origin | None = None
    ) -> formats.Rendered:
        """Parse a short text or a batch of tokens straight to an output format, without header or footer."""
        writer = formats.format_named(format).writer
        if self._whole:
            return formats.Rendered(*self._whole.render(source, writer, origin))
        batch = source if isinstance(source, Batch) else tokenize(source, splitter=self.splitter)
        return formats.render(self.run(batch), format, origin)

    def parse_words(self, sentences: Iterable[Sequence[str]]) -> Doc:
        """Parse sentences that are lists of words."""
        sentences = list(sentences)
        batch = from_words(sentences)
        if max(map(len, sentences), default=0) > MAX_GIVEN_WORDS:
            raise InputError(f"a sentence may have {MAX_GIVEN_WORDS:,} words at most. Split it.")
        batch.text_bounds = None
        return Doc(join_words(sentences), self.run(batch), self._fact_run)

    def parse_many(
        self, texts: Iterable[str], *, tokenized: bool = False, threads: int | None = None
    ) -> Iterator[Doc]:
        """Yield a Doc for each text, in order. Short texts are parsed together, by default on all cores."""
        _check_many(texts)

        def parse_group(group: list[str]) -> list[Doc]:
            if len(group) == 1:
                return [self.parse(group[0], tokenized=tokenized, threads=1)]
            batch, bounds = tokenize_many(group, tokenized=tokenized, splitter=self.splitter)
            store, firsts = Store(self.run(batch), self._fact_run), bounds.tolist()
            return [Doc.of_part(text, store, firsts[i], firsts[i + 1]) for i, text in enumerate(group)]

        return (
            doc
            for docs in ordered_map(parse_group, text_groups(texts), thread_count(threads))
            for doc in docs
        )

    def save(self, path: FilePath) -> None:
        """Write every stage to a model file. Optional stages are off again, and lessons stay out of it."""
        states = []
        for stage in self.stages:
            if not hasattr(stage, "kind"):
                raise SettingsError(f"the stage {stage.name!r} has no `kind`, so it cannot be saved.")
            states.append({"kind": stage.kind, **stage.state()})
        modelfile.save(path, MODEL_KIND, {"card": self.card, "profile": self.profile, "stages": states})

    def _of(self, stages: Sequence[Stage]) -> "Pipeline":
        if len(stages) == len(self.stages) and all(map(operator.is_, stages, self.stages)):
            return self  # with the plans that it has compiled
        enabled = [stage.name for stage in stages if stage.name in self.names]
        return Pipeline(stages, self.card, enable=enabled, profile=self.profile)

    def _known(self, names: Iterable[str]) -> set[str]:
        known, wanted = [stage.name for stage in self.stages], set(names)
        if unknown := sorted(wanted.difference(known)):
            raise SettingsError(f"there is no stage {unknown[0]!r}. This model has: {', '.join(known)}.")
        return wanted


def model_path(model: FilePath | None) -> FilePath:
    """A model's file. The name of a model that comes with mbsp stands for it, unless a file has that name."""
    if model is None or (model in SHIPPED and not Path(model).is_file()):
        return str(Path(import_module("mbsp.models").__path__[0], f"{model or SHIPPED[0]}.mbsp"))
    return model


def load(path: FilePath | None = None, *, lessons: Lessons = None, mapped: bool = False) -> Pipeline:
    """Load a model file; by default, the English model that comes with mbsp.

    It follows the corrections in the file `lessons`, and no others. A `mapped` file is not copied: it is
    ready sooner and processes share it, but it parses about a tenth more slowly.
    """
    file = model_path(path)
    state = modelfile.load(file, MODEL_KIND, mapped=mapped)
    try:
        stages = [stage_class(stage["kind"]).from_state(stage) for stage in state["stages"]]
        # Format version 1 stored no profile, and its rules were those for English.
        pipeline = Pipeline(stages, state["card"], profile=state.get("profile"))
        # What does not compile is found now.
        for part in (*pipeline._parts, CompiledRun([], language_of(pipeline.profile))):
            if isinstance(part, CompiledRun):
                part.give_back(part.take())
    except (ModelError, SettingsError) as error:
        raise ModelError(f"{file}: {error}") from None
    except modelfile.MALFORMED as error:
        raise ModelError(f"{file}: the model is malformed ({error!r}).") from None
    return _following(pipeline, lessons)


@cache
def english() -> Pipeline:
    """The English model, loaded once."""
    return load()


def as_pipeline(model: "Pipeline | FilePath | None", lessons: Lessons = None) -> Pipeline:
    """What the arguments `model` and `lessons` of a call stand for."""
    pipeline = model if isinstance(model, Pipeline) else english() if model is None else load(model)
    if not lessons or isinstance(lessons, bool):
        return _following(pipeline, lessons)
    state = Path(lessons).stat()
    return _following_again(pipeline, str(Path(lessons)), (state.st_ino, state.st_mtime_ns, state.st_size))


def parse(text: str, *, tokenized: bool = False, threads: int | None = None, lessons: Lessons = None) -> Doc:
    """Parse a text with the English model, and the corrections in the file `lessons`."""
    pipeline = as_pipeline(None, lessons) if lessons else english()
    return pipeline.parse(text, tokenized=tokenized, threads=threads)


def parse_many(
    texts: Iterable[str], *, tokenized: bool = False, threads: int | None = None, lessons: Lessons = None
) -> Iterator[Doc]:
    """Yield a Doc for each text, in order, with the English model and the corrections in `lessons`."""
    return as_pipeline(None, lessons).parse_many(texts, tokenized=tokenized, threads=threads)


def _following(pipeline: Pipeline, lessons: Lessons | bool) -> Pipeline:
    if lessons is True:
        raise SettingsError('lessons apply only where they are named. Give lessons="FILE".')
    return pipeline.taught(read_lessons(lessons), str(lessons)) if lessons else pipeline


@lru_cache(maxsize=2)  # A loop of calls reads the file again only when it has changed.
def _following_again(pipeline: Pipeline, lessons: str, version: tuple[int, ...]) -> Pipeline:
    return _following(pipeline, lessons)


def _is_compiled(stage: Stage) -> bool:
    return isinstance(stage, CompiledStage) and stage.is_compiled


def _check_many(texts: object) -> None:
    if isinstance(texts, str):
        raise TypeError("parse_many takes many texts. For one text, use parse.")
    if isinstance(texts, Mapping):
        raise TypeError("parse_many would parse this dictionary's keys. Give it the .values().")
    if getattr(texts, "ndim", 1) > 1:
        raise TypeError('parse_many takes one column of a table, such as df["text"], not the table.')


def _is_missing(value: Any) -> bool:
    """As pandas marks an empty cell."""
    return (
        value is None
        or type(value).__name__ in ("NAType", "NaTType")
        or (isinstance(value, Real) and value != value)
    )


def _check_order(stages: Sequence[Stage]) -> None:
    available = {"word"}
    for stage in stages:
        for need in stage.requires:
            if need not in available:
                raise SettingsError(
                    f"the stage {stage.name!r} needs {need!r}. Add or enable an earlier stage for that."
                )
        available.update(stage.provides)


def text_groups(texts: Iterable[str], characters: int = BATCH_CHARACTERS) -> Iterator[list[str]]:
    """The texts in lists that make a batch of a good size. A missing value becomes an empty text."""
    group: list[str] = []
    size = 0
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            if not _is_missing(text):
                raise TypeError(f"text {number} is a {type(text).__name__}, not a str")
            text = ""
        if group and len(text) >= characters:  # A long text goes alone, and is parsed in parts.
            yield group
            group, size = [], 0
        group.append(text)
        size += len(text) + 10  # so that even empty texts fill a group
        if size >= characters:
            yield group
            group, size = [], 0
    if group:
        yield group
