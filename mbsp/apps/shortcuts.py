"""The shortcuts of the original MBSP. Each runs only the stages it needs, and gives a sentence a line."""

from collections.abc import Callable
from functools import cache, lru_cache, partial

from mbsp.apps.search.filtering import only_for
from mbsp.data.batch import Batch
from mbsp.errors import SettingsError
from mbsp.formats.slashed import slash
from mbsp.io.files import FilePath
from mbsp.kernels.cascade._block import Block
from mbsp.kernels.io._writing import Writer
from mbsp.pipeline import Pipeline, as_pipeline
from mbsp.stages.compiled import empty_run
from mbsp.tokenizer import tokenize as split

Model = Pipeline | FilePath | None


def tokenize(text: str) -> str:
    """The tokens, with spaces between them."""
    return _lines(split(text), "word")


def tag(text: str, *, tokenized: bool = False, model: Model = None) -> str:
    """Each token as word/tag."""
    return _lines(up_to("tag", model).parse(text, tokenized=tokenized).batch, "word", "tag")


def chunk(text: str, *, tokenized: bool = False, model: Model = None) -> str:
    """Each token as word/tag/chunk/pnp."""
    return _lines(up_to("chunk", model).parse(text, tokenized=tokenized).batch, "word", "tag", "chunk", "pnp")


def lemmatize(text: str, *, tokenized: bool = False, model: Model = None) -> str:
    """The lemmas, with spaces between them."""
    return _lines(up_to("lemma", model).parse(text, tokenized=tokenized).batch, "lemma")


def up_to(column: str, model: Model) -> Pipeline:
    """The model with only the stages that `column` needs."""
    return _shortened(as_pipeline(model), column)


@lru_cache(maxsize=4)  # A new pipeline would compile its stages again at every call.
def _shortened(pipeline: Pipeline, column: str) -> Pipeline:
    if not any(column in stage.provides for stage in pipeline.active):
        raise SettingsError(f"this needs a model that gives each word a {column}, and {pipeline!r} does not.")
    return only_for(pipeline, [column])


@cache
def _slashed(*columns: str) -> Callable[[Block], Writer]:
    return partial(slash, columns=columns)


def _lines(batch: Batch, *columns: str) -> str:
    data, _ = empty_run(batch).render(batch, _slashed(*columns))
    return data.decode().removesuffix("\n")
