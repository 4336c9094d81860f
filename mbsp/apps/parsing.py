"""How the applications get at the parser."""

from collections.abc import Iterable

from mbsp.apps.search.filtering import only_for
from mbsp.errors import SettingsError
from mbsp.lang.profile import is_english
from mbsp.pipeline import Pipeline, as_pipeline

BEHIND_FACTS = ("facts", "link", "lemma", "entity", "anchor", "function")


def fact_finder(pipeline: Pipeline, also: Iterable[str] = ()) -> Pipeline:
    """The stages behind facts and the columns in `also`, without those that read beyond the sentence."""
    finder = only_for(pipeline.with_facts(), [*BEHIND_FACTS, *also])
    wide = [
        stage
        for stage in finder.active
        if "facts" not in stage.provides
        and (getattr(stage, "context", 0) > 0 or getattr(stage, "remembers", False))
    ]
    return finder.without(*(stage.name for stage in wide))


def english_parser(pipeline: Pipeline | None, command: str, needs: Iterable[str] = ()) -> Pipeline:
    """The fact finder of a model, by default the shipped one, for a command that knows only English."""
    pipeline = as_pipeline(pipeline)
    if not knows_english(pipeline):
        raise SettingsError(
            f"{command} works only on English with Penn tags, and this model is not for that."
        )
    provided = {name for stage in pipeline.active for name in stage.provides}
    if missing := [
        need for need in ("lemma", "chunk", "relations", "anchor", *needs) if need not in provided
    ]:
        raise SettingsError(
            f"{command} needs a model that provides {', '.join(missing)}. Use the English model."
        )
    return fact_finder(pipeline)


def knows_english(pipeline: Pipeline) -> bool:
    """Whether a model has the English profile and Penn tags."""
    tags = {
        tag
        for stage in pipeline.active
        if "tag" in stage.provides
        for tag in getattr(stage, "labels", ["NN"])
    }
    return "NN" in tags and is_english(pipeline.profile)
