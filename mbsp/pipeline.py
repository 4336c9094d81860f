"""A cascade of stages, and the calls that run text through it."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib import resources
from typing import Any, Protocol, Self

from mbsp.data.batch import Batch
from mbsp.data.corpus import Example
from mbsp.data.rows import concatenated
from mbsp.doc.document import Doc
from mbsp.doc.store import Store
from mbsp.errors import InputError, ModelError, SettingsError
from mbsp.io import modelfile
from mbsp.io.files import FilePath
from mbsp.io.lessons import lessons_path, read_lessons
from mbsp.stages import stage_class
from mbsp.stages.overlays.taught import taught
from mbsp.support.parallel import ordered_map, thread_count
from mbsp.tokenizer import from_words, join_words, tokenize, tokenize_in_parts, tokenize_many

MODEL_KIND = "pipeline"
BATCH_CHARACTERS = 150_000  # about 30,000 tokens
MAX_GIVEN_WORDS = 1000


class Stage(Protocol):
    """One step of the cascade. It keeps nothing between sentences, and threads may share it.

    To be saved, its class also needs a `kind` that `mbsp.stages.stage_class` knows.
    """

    @property
    def name(self) -> str: ...

    @property
    def requires(self) -> tuple[str, ...]:
        """The columns and tables that it reads, such as "tag" or "relations"."""

    @property
    def provides(self) -> tuple[str, ...]: ...

    @property
    def optional(self) -> bool:
        """Whether it runs only on request."""

    def __call__(self, batch: Batch) -> None: ...

    def state(self) -> dict[str, Any]: ...

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self: ...


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Pipeline:
    """The tokenizer and a list of stages. It is immutable, so any number of threads may use it."""

    stages: tuple[Stage, ...]
    active: tuple[Stage, ...]  # those that run
    card: dict[str, Any]

    def __init__(
        self, stages: Iterable[Stage], card: Mapping[str, Any] | None = None, *, enable: Iterable[str] = ()
    ) -> None:
        """Optional stages run only if named in `enable`. The card is any JSON that describes the model."""
        object.__setattr__(self, "stages", tuple(stages))
        object.__setattr__(self, "card", json.loads(json.dumps(dict(card or {}))))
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

    def __repr__(self) -> str:
        return f"Pipeline({', '.join(self.names)})"

    def __getitem__(self, name: str) -> Stage:
        self._known([name])
        return next(stage for stage in self.stages if stage.name == name)

    def enable(self, *names: str) -> "Pipeline":
        """A pipeline that also runs these optional stages."""
        return Pipeline(self.stages, self.card, enable=(*self.names, *names))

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
        return self._of([stage.fast() if hasattr(stage, "fast") else stage for stage in self.stages])

    def taught(self, lessons: Iterable[Example]) -> "Pipeline":
        """A pipeline that follows these corrected sentences, in place of any that it followed before."""
        return self._of(list(taught(self.stages, lessons)))

    def run(self, batch: Batch) -> Batch:
        """Fill in a batch of tokens, and return it."""
        if len(batch):
            for stage in self.active:
                stage(batch)
            batch.memo.clear()
        return batch

    @property
    def context(self) -> int:
        """How many characters of a text its stages want to see at once. Most need only the sentence."""
        return max((getattr(stage, "context", 0) for stage in self.active), default=0)

    def parse(self, text: str, *, tokenized: bool = False, threads: int | None = None) -> Doc:
        """Parse a text, by default on all cores if it is long.

        If `tokenized`, it has one sentence a line and spaces between tokens.
        """
        if isinstance(text, str) and len(text) > 2 * BATCH_CHARACTERS and not self.context:
            runs = tokenize_in_parts(text, tokenized)
            if parts := list(
                ordered_map(lambda run: (run[0], self.run(run[1])), runs, thread_count(threads))
            ):
                return Doc(text, concatenated(parts))
        return Doc(text, self.run(tokenize(text, tokenized=tokenized)))

    __call__ = parse

    def parse_words(self, sentences: Iterable[Sequence[str]]) -> Doc:
        """Parse sentences that are lists of words."""
        sentences = list(sentences)
        batch = from_words(sentences)
        if max(map(len, sentences), default=0) > MAX_GIVEN_WORDS:
            raise InputError(f"a sentence may have {MAX_GIVEN_WORDS:,} words at most. Split it.")
        return Doc(join_words(sentences), self.run(batch))

    def parse_many(
        self, texts: Iterable[str], *, tokenized: bool = False, threads: int | None = None
    ) -> Iterator[Doc]:
        """Yield a Doc for each text, in order. Short texts are parsed together, by default on all cores."""
        if isinstance(texts, str):
            raise TypeError("parse_many takes many texts. For one text, use parse.")

        def parse_group(group: list[str]) -> list[Doc]:
            if len(group) == 1:
                return [self.parse(group[0], tokenized=tokenized, threads=1)]
            batch, bounds = tokenize_many(group, tokenized=tokenized)
            store, firsts = Store(self.run(batch)), bounds.tolist()
            return [Doc.of_part(text, store, firsts[i], firsts[i + 1]) for i, text in enumerate(group)]

        return (
            doc for docs in ordered_map(parse_group, _groups(texts), thread_count(threads)) for doc in docs
        )

    def save(self, path: FilePath) -> None:
        """Write every stage to a model file. Optional stages are off again, and lessons stay out of it."""
        states = []
        for stage in self.stages:
            if not hasattr(stage, "kind"):
                raise SettingsError(f"the stage {stage.name!r} has no `kind`, so it cannot be saved.")
            states.append({"kind": stage.kind, **stage.state()})
        modelfile.save(path, MODEL_KIND, {"card": self.card, "stages": states})

    def _of(self, stages: Sequence[Stage]) -> "Pipeline":
        return Pipeline(stages, self.card, enable=[s.name for s in stages if s.name in self.names])

    def _known(self, names: Iterable[str]) -> set[str]:
        known, wanted = [stage.name for stage in self.stages], set(names)
        if unknown := sorted(wanted.difference(known)):
            raise SettingsError(f"there is no stage {unknown[0]!r}. This model has: {', '.join(known)}.")
        return wanted


def load(path: FilePath | None = None, *, lessons: FilePath | bool = True) -> Pipeline:
    """Load a model file; by default, the English model that comes with mbsp.

    It applies what it has been taught, or the `lessons` in another file, or with False none.
    """
    file = str(resources.files("mbsp.models") / "english.mbsp") if path is None else path
    state = modelfile.load(file, MODEL_KIND)
    try:
        pipeline = Pipeline([stage_class(s["kind"]).from_state(s) for s in state["stages"]], state["card"])
    except (ModelError, SettingsError) as error:
        raise ModelError(f"{file}: {error}") from None
    except modelfile.MALFORMED as error:
        raise ModelError(f"{file}: the model is malformed ({error!r}).") from None
    if lessons is True:
        lessons = lessons_path(path).is_file() and lessons_path(path)
    return pipeline if isinstance(lessons, bool) else pipeline.taught(read_lessons(lessons))


def english() -> Pipeline:
    """The English model, loaded anew only when its lessons have changed."""
    try:
        status = lessons_path(None).stat()
    except OSError:
        return _english(None)
    return _english((status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=1)
def _english(lessons_version: object) -> Pipeline:
    return load()


def as_pipeline(model: "Pipeline | FilePath | None") -> Pipeline:
    return model if isinstance(model, Pipeline) else english() if model is None else load(model)


def parse(text: str, *, tokenized: bool = False, threads: int | None = None) -> Doc:
    """Parse a text with the English model."""
    return english().parse(text, tokenized=tokenized, threads=threads)


def parse_many(texts: Iterable[str], *, tokenized: bool = False, threads: int | None = None) -> Iterator[Doc]:
    """Yield a Doc for each text, in order, with the English model."""
    return english().parse_many(texts, tokenized=tokenized, threads=threads)


def _check_order(stages: Sequence[Stage]) -> None:
    available = {"word"}
    for stage in stages:
        for need in stage.requires:
            if need not in available:
                raise SettingsError(
                    f"the stage {stage.name!r} needs {need!r}. Add or enable an earlier stage for that."
                )
        available.update(stage.provides)


def _groups(texts: Iterable[str]) -> Iterator[list[str]]:
    group: list[str] = []
    size = 0
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"text {number} is a {type(text).__name__}, not a str")
        if group and len(text) >= BATCH_CHARACTERS:  # A long text goes alone, and is parsed in parts.
            yield group
            group, size = [], 0
        group.append(text)
        size += len(text) + 10  # so that even empty texts fill a group
        if size >= BATCH_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group
