"""What a stage looks at and how it learns, as read from a TOML table."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self

from mbsp.errors import SettingsError
from mbsp.learn.labeling.features import Feature


def checked(cls: type, table: Any, where: str) -> dict[str, Any]:
    """The table's items, if each is a field of `cls` and of the type of that field's default."""
    defaults = vars(cls())
    known = [item.name for item in fields(cls)]
    if not isinstance(table, Mapping):
        raise SettingsError(f"{where} must be a table of settings, not {table!r}")
    for key, value in table.items():
        if key not in known:
            raise SettingsError(f"{where} has no setting {key!r}; it has {', '.join(known)}")
        kind = type(defaults[key])
        if not isinstance(value, {float: (int, float), tuple: (list, tuple)}.get(kind, kind)):
            raise SettingsError(f"{where}: {key} must be like {defaults[key]!r}, not {value!r}")
    return dict(table)


@dataclass(frozen=True)
class Pass:
    """One instance base. It stores, and is asked about, only what the passes before it are unsure of."""

    below: float = 1.0  # the confidence under which an instance reaches this pass
    known: str = ""  # Only instances whose value for this feature is in its vocabulary come here,
    unknown: str = ""  # or only the others.
    descents: tuple[str, ...] = ()  # feature orders for back-off tries, each separated by spaces ...
    smoothing: float = 3.0
    least_gain: float = 0.0
    least_count: int = 1
    neighbors: str = ""  # ... or the features of a k-NN search,
    learner: dict[str, Any] = field(default_factory=dict)  # with the fields of mbsp.learn.memory.Settings

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return tuple(map(Feature.parse, dict.fromkeys(" ".join((*self.descents, self.neighbors)).split())))

    @property
    def gate(self) -> Feature | None:
        """The feature that has to be known, or unknown."""
        return Feature.parse(text) if (text := self.known or self.unknown) else None

    def orders(self) -> list[list[int]]:
        return [
            [self.features.index(Feature.parse(text)) for text in order.split()] for order in self.descents
        ]

    @classmethod
    def read(cls, table: Any, where: str) -> Self:
        items = checked(cls, table, where)
        items["descents"] = tuple(map(str, items.get("descents", ())))
        settings = cls(**items)
        if not settings.features or (settings.descents and settings.neighbors):
            raise SettingsError(f"{where} needs either `descents` or `neighbors`")
        if not (0 < settings.below <= 1 and settings.smoothing > 0):
            raise SettingsError(f"{where}: `below` must lie in (0, 1] and `smoothing` be above 0")
        return settings


@dataclass(frozen=True)
class LabelerSettings:
    passes: tuple[Pass, ...] = ()
    least_count: int = 2  # Rarer values are masked.
    transition_weight: float = 0.0  # of label pairs in Viterbi decoding, for stages that label sequences

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        gates = [step.gate for step in self.passes if step.gate]
        return tuple(dict.fromkeys([*(feature for step in self.passes for feature in step.features), *gates]))

    @classmethod
    def read(cls, table: Any, where: str) -> Self:
        items = checked(cls, table, where)
        passes = tuple(
            Pass.read(step, f"{where}, pass {n}") for n, step in enumerate(items.get("passes", ()), 1)
        )
        if not passes:
            raise SettingsError(f"{where} needs at least one pass")
        items["passes"] = passes
        return cls(**items)
