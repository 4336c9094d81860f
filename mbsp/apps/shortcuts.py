"""The shortcuts of the original MBSP. Each runs only the stages it needs, and gives a sentence a line."""

from mbsp.data.batch import Batch
from mbsp.errors import SettingsError
from mbsp.formats.classic import slashed
from mbsp.io.files import FilePath
from mbsp.kernels.io import _render
from mbsp.pipeline import Pipeline, as_pipeline
from mbsp.tokenizer import tokenize as split

Model = Pipeline | FilePath | None


def tokenize(text: str) -> str:
    """The tokens, with spaces between them."""
    return _lines(split(text), "word")


def tag(text: str, *, tokenized: bool = False, model: Model = None) -> str:
    """Each token as word/tag."""
    return _lines(up_to("tag", model).run(split(text, tokenized=tokenized)), "word", "tag")


def chunk(text: str, *, tokenized: bool = False, model: Model = None) -> str:
    """Each token as word/tag/chunk/pnp."""
    return _lines(up_to("chunk", model).run(split(text, tokenized=tokenized)), "word", "tag", "chunk", "pnp")


def lemmatize(text: str, *, tokenized: bool = False, model: Model = None) -> str:
    """The lemmas, with spaces between them."""
    return _lines(up_to("lemma", model).run(split(text, tokenized=tokenized)), "lemma")


def up_to(column: str, model: Model) -> Pipeline:
    """The model without the stages that follow the last one to provide `column`."""
    pipeline = as_pipeline(model)
    providers = [number for number, stage in enumerate(pipeline.active) if column in stage.provides]
    if not providers:
        raise SettingsError(f"this needs a model that gives each word a {column}, and {pipeline!r} does not.")
    return pipeline.without(*pipeline.names[providers[-1] + 1 :])


def _lines(batch: Batch, *columns: str) -> str:
    data, _ = _render.render(slashed(batch, columns) if len(batch) else [])
    return data.decode().removesuffix("\n")
