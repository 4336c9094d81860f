"""The options that choose a model and its stages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from mbsp.errors import SettingsError
from mbsp.io.lessons import read_lessons
from mbsp.pipeline import Pipeline, load, model_path


@dataclass(frozen=True)
class ModelChoice:
    """What the options say."""

    path: str | None = None
    enabled: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    replace: tuple[str, ...] = ()
    fast: bool = False
    lessons: str | None = None
    no_lessons: bool = False

    def load(self, *, for_much_text: bool = False) -> Pipeline:
        """The model, with its stages chosen and its lessons applied."""
        pipeline = load(self.path, mapped=not for_much_text)
        for replacement in self.replace:
            name, _, path = replacement.partition("=")
            if not path:
                raise SettingsError(
                    f"--replace takes STAGE=PATH, such as tagger=my.mbsp, not {replacement!r}."
                )
            pipeline = pipeline.replace(name, load(path)[name])
        enabled = _names(self.enabled)
        pipeline = pipeline.enable(*enabled).without(*_names(self.without))
        if lost := [name for name in enabled if name not in pipeline.names]:
            raise SettingsError(f"--with {lost[0]} needs a stage that --without leaves out.")
        pipeline = pipeline.fast() if self.fast else pipeline
        if self.lessons and not self.no_lessons:
            return pipeline.taught(read_lessons(self.lessons), self.lessons)
        return pipeline

    def files(self) -> list[str]:
        """The files that decide what the model does, lessons included."""
        models = [self.path, *(replacement.partition("=")[2] for replacement in self.replace)]
        names = [*map(model_path, models), *([self.lessons] if self.lessons and not self.no_lessons else [])]
        return [str(name) for name in names if Path(name).is_file()]


def _names(options: Sequence[str]) -> list[str]:
    return [name.strip() for option in options for name in option.split(",")]


OPTIONS = (
    click.option("--model", "path", metavar="PATH", help="A model file, or classic. [default: english]"),
    click.option("--with", "enabled", metavar="STAGE", multiple=True, help="Also run an optional stage."),
    click.option(
        "--without", metavar="STAGE", multiple=True, help="Leave out a stage and those that need it."
    ),
    click.option("--replace", metavar="STAGE=PATH", multiple=True, help="Take a stage from another model."),
    click.option("--fast", is_flag=True, help="Give up a little accuracy for speed."),
    click.option("--lessons", metavar="FILE", help="Apply the corrections that `mbsp teach` saved here."),
    click.option("--no-lessons", is_flag=True, help="Apply no corrections, even with --lessons."),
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
