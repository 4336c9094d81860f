"""How the applications get at the parser."""

from collections.abc import Iterable

from mbsp.errors import SettingsError
from mbsp.pipeline import Pipeline, as_pipeline

CLAUSES = ("tag", "lemma", "chunk", "relations", "anchor", "triples")


def parser_with(pipeline: Pipeline | None, needs: Iterable[str]) -> Pipeline:
    """The pipeline, by default the English one, once it is known to provide what is needed."""
    pipeline = as_pipeline(pipeline)
    provided = {name for stage in pipeline.active for name in stage.provides}
    if missing := [need for need in needs if need not in provided]:
        raise SettingsError(f"this needs a model that provides {', '.join(missing)}. Use the English model.")
    return pipeline
