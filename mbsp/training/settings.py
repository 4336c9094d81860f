"""The windows and learners of all stages: defaults.toml, and what a user lays over it."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from importlib import resources
from typing import Any, Self

from mbsp.errors import SettingsError
from mbsp.io.files import FilePath, read_text
from mbsp.learn.labeling.features import Feature
from mbsp.learn.labeling.settings import LabelerSettings
from mbsp.learn.memory import Settings
from mbsp.stages.learned import PROVIDED_COLUMNS
from mbsp.training import mbt

PATTERN_KEYS = {"known_pattern": "known", "unknown_pattern": "unknown"}
STAND_INS = {"lemma": "form.lower", "tag": "form.lower.labels2"}
TINY_SMOOTHING = 0.3
PRESETS = ("classic",)


def default_text() -> str:
    return (resources.files("mbsp.training") / "defaults.toml").read_text(encoding="utf-8")


def read_tables(path: FilePath) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path}: this is not valid TOML: {error}.") from None


@dataclass(frozen=True)
class StageSettings:
    by_stage: Mapping[str, LabelerSettings]
    own_windows: Collection[str] = ()  # the stages whose passes the user wrote
    own_tables: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # all that the user set

    @classmethod
    def read(cls, *overrides: FilePath | Mapping[str, Any]) -> Self:
        """Each key of a TOML file or a dictionary replaces the one before; `passes` is replaced whole."""
        tables, own_windows = tomllib.loads(default_text()), set()
        own_tables: dict[str, Any] = {}
        by_stage = {stage: _checked(table, f"[{stage}]") for stage, table in tables.items()}
        for given in overrides:
            place = "the settings" if isinstance(given, Mapping) else str(given)
            for stage, table in (given if isinstance(given, Mapping) else read_tables(given)).items():
                if stage not in tables or not isinstance(table, Mapping):
                    known = ", ".join(f"[{name}]" for name in tables)
                    raise SettingsError(f"{place}: {stage!r} is not one of the tables {known}.")
                where = f"{place}: [{stage}]"
                table = _with_patterns(table, where) if stage == "tagger" else table
                if "passes" in table:
                    own_windows.add(stage)
                tables[stage] |= table
                own_tables[stage] = own_tables.get(stage, {}) | dict(table)
                by_stage[stage] = _checked(tables[stage], where)
        return cls(by_stage, own_windows, own_tables)

    def for_treebank(self) -> Self:
        """With the default windows for other languages than English, under what the user set."""
        return self._with_defaults("treebank/windows.toml")

    def with_preset(self, name: str) -> Self:
        """With the windows and learners of one of the `PRESETS`, under what the user set."""
        if name not in PRESETS:
            raise SettingsError(f"there is no preset {name!r}. Choose from {', '.join(PRESETS)}.")
        return self._with_defaults(f"{name}.toml")

    def _with_defaults(self, file: str) -> Self:
        text = (resources.files("mbsp.training") / file).read_text(encoding="utf-8")
        tables = {
            stage: _checked(table | dict(self.own_tables.get(stage, {})), f"[{stage}]")
            for stage, table in tomllib.loads(text).items()
        }
        return replace(self, by_stage={**self.by_stage, **tables})

    def insists_on(self, stage: str) -> set[str]:
        """The columns in a window that the user wrote."""
        return {item.column for item in self.by_stage[stage].features} if stage in self.own_windows else set()

    def fitted(self, stage: str, available: Collection[str], tiny: bool = False) -> LabelerSettings:
        """A stage's settings. Default windows make do without the columns that no earlier stage provides.

        A `tiny` corpus has too little to hold out, so its every instance is stored and believed.
        """
        settings = self.by_stage[stage]
        if stage in self.own_windows:
            return settings

        def fit(window: str) -> str:
            texts = (_stand_in(Feature.parse(text), available) for text in window.split())
            return " ".join(dict.fromkeys(filter(None, texts)))

        passes = (
            replace(
                step,
                descents=tuple(dict.fromkeys(filter(None, map(fit, step.descents)))),
                neighbors=fit(step.neighbors),
            )
            for step in settings.passes
        )
        if tiny and not any(step.descents for step in settings.passes):
            settings = replace(settings, least_count=1)
        elif tiny:
            passes = (
                replace(step, below=1.0, least_gain=0.0, smoothing=TINY_SMOOTHING)
                for step in passes
                if step.descents
            )
        return replace(settings, passes=tuple(step for step in passes if step.features))


def _stand_in(feature: Feature, available: Collection[str]) -> str:
    if feature.column in available or feature.column not in PROVIDED_COLUMNS:
        return feature.text
    if feature.column in STAND_INS and feature.source == feature.column:
        return feature.text.replace(feature.column, STAND_INS[feature.column])
    return ""


def _with_patterns(table: Mapping[str, Any], where: str) -> Mapping[str, Any]:
    patterns = {name: str(table[key]) for key, name in PATTERN_KEYS.items() if key in table}
    if not patterns:
        return table
    if "passes" in table:
        raise SettingsError(f"{where} has both MBT patterns and passes. Keep one.")
    rest = {key: value for key, value in table.items() if key not in PATTERN_KEYS}
    try:
        return {"least_count": 2, "transition_weight": 0.0, **rest, "passes": mbt.passes_of(**patterns)}
    except SettingsError as error:
        raise SettingsError(f"{where}: {error}") from None


def _checked(table: Mapping[str, Any], where: str) -> LabelerSettings:
    """Finds now what would otherwise fail only when the stage's turn has come."""
    known = [item.name for item in fields(Settings)]
    try:
        settings = LabelerSettings.read(table, where)
        for feature in settings.features:
            if feature.column == "label" and feature.offset >= 0:
                raise SettingsError(f"{feature.text}: only labels to the left, like label[-1], are decided")
        for step in settings.passes:
            if unknown := [key for key in step.learner if key not in known]:
                raise SettingsError(f"a learner has no setting {unknown[0]!r}; it has {', '.join(known)}")
            Settings(**step.learner)
    except (SettingsError, TypeError, ValueError) as error:
        message = str(error).removesuffix(".")
        raise SettingsError(f"{message}." if message.startswith(where) else f"{where}: {message}.") from None
    return settings
