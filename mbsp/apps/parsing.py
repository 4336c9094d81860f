"""How the applications get at the parser."""

from collections.abc import Iterable, Iterator

from mbsp.batch import Batch
from mbsp.errors import SettingsError
from mbsp.files import READ_SIZE
from mbsp.pipeline import Pipeline, as_pipeline
from mbsp.tokenizer import tokenize_stream

CLAUSES = ("tag", "lemma", "chunk", "relations", "anchor", "triples")


def parser_with(pipeline: Pipeline | None, needs: Iterable[str]) -> Pipeline:
    """The pipeline, by default the English one, once it is known to provide what is needed."""
    pipeline = as_pipeline(pipeline)
    provided = {name for stage in pipeline.active for name in stage.provides}
    if missing := [need for need in needs if need not in provided]:
        raise SettingsError(f"this needs a model that provides {', '.join(missing)}. Use the English model.")
    return pipeline


def tokenize_in_parts(text: str, tokenized: bool) -> Iterator[tuple[int, Batch]]:
    """Batches of a bounded size, each with the place in the text that its offsets count from."""
    blocks = (text[start : start + READ_SIZE] for start in range(0, len(text), READ_SIZE))
    return tokenize_stream(blocks, tokenized=tokenized)
