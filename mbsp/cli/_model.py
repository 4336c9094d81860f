"""The options that choose a model and its stages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from typing import Any

import click

from mbsp.errors import SettingsError
from mbsp.pipeline import Pipeline, load


@dataclass(frozen=True)
class ModelChoice:
    path: str | None = None
    enabled: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    replace: tuple[str, ...] = ()
    fast: bool = False
    lessons: str | None = None
    no_lessons: bool = False

    def load(self) -> Pipeline:
        pipeline = load(self.path, lessons=False if self.no_lessons else self.lessons or True)
        for replacement in self.replace:
            name, _, path = replacement.partition("=")
            if not path:
                raise SettingsError(
                    f"--replace takes STAGE=PATH, such as tagger=my.mbsp, not {replacement!r}."
                )
            pipeline = pipeline.replace(name, load(path, lessons=not self.no_lessons)[name])
        enabled = _names(self.enabled)
        pipeline = pipeline.enable(*enabled).without(*_names(self.without))
        if lost := [name for name in enabled if name not in pipeline.names]:
            raise SettingsError(f"--with {lost[0]} needs a stage that --without leaves out.")
        return pipeline.fast() if self.fast else pipeline


def _names(options: Sequence[str]) -> list[str]:
    return [name.strip() for option in options for name in option.split(",")]


OPTIONS = (
    click.option("--model", "path", metavar="PATH", help="A model file, instead of the English model."),
    click.option("--with", "enabled", metavar="STAGE", multiple=True, help="Also run an optional stage."),
    click.option(
        "--without", metavar="STAGE", multiple=True, help="Leave out a stage and those that need it."
    ),
    click.option("--replace", metavar="STAGE=PATH", multiple=True, help="Take a stage from another model."),
    click.option("--fast", is_flag=True, help="Give up a little accuracy for speed."),
    click.option("--lessons", metavar="FILE", help="Apply these corrections instead of the model's own."),
    click.option("--no-lessons", is_flag=True, help="Apply no corrections."),
)


def model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass them to the command as one `model: ModelChoice`."""

    @wraps(command)
    def with_model(**options: Any) -> None:
        model = ModelChoice(**{item.name: options.pop(item.name) for item in fields(ModelChoice)})
        command(model=model, **options)

    for option in reversed(OPTIONS):
        option(with_model)
    return with_model
