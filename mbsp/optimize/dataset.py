"""An instance file to search or compare on."""

import shlex
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from mbsp.classify.timbl.flags import Flags
from mbsp.classify.timbl.formats import Instances, Reader
from mbsp.errors import InputError, SettingsError
from mbsp.io.files import FilePath, input_name
from mbsp.learn.folds import Rows

LAYOUT_FLAGS = ("-F", "-N", "-l", "-T")
FEWEST_INSTANCES = 10


def flags_of(text: str) -> Flags:
    def refuse(message: str) -> None:
        raise SettingsError(f"{text!r}: {message}")

    try:
        return Flags().updated(shlex.split(text), refuse)
    except SettingsError:
        raise
    except ValueError as error:
        raise SettingsError(f"cannot read the flags {text!r}: {error}.") from None


@dataclass(frozen=True, eq=False)
class Dataset:
    reader: Reader
    instances: Instances
    layout: str  # TiMBL's flags for reading the file

    @classmethod
    def read(cls, path: FilePath, layout: str = "") -> Self:
        flags = flags_of(layout)
        if others := [flag for flag in flags.values if flag not in LAYOUT_FLAGS]:
            raise SettingsError(f"a layout has only the flags {', '.join(LAYOUT_FLAGS)}, not {others[0]}.")
        reader, instances = Reader.first(str(path), flags)
        if len(instances) < FEWEST_INSTANCES:
            raise InputError(
                f"{input_name(path)}: found {len(instances)} instances, and at least {FEWEST_INSTANCES} are "
                "needed to hold some out."
            )
        if not instances.classes.any():
            raise InputError(
                f"{input_name(path)}: all instances have the same class. If the class is not the last "
                "field, name its field with -T."
            )
        return cls(reader, instances, layout)

    def followed_by(self, path: FilePath) -> Self:
        more = self.reader.read(str(path), flags_of(self.layout), "test")
        return replace(self, instances=Instances(np.concatenate([self.instances.ids, more.ids])))

    def __len__(self) -> int:
        return len(self.instances)

    @property
    def n_features(self) -> int:
        return self.reader.layout.n_features

    @cached_property
    def n_classes(self) -> int:
        return int(self.instances.classes.max()) + 1

    def take(self, rows: Rows) -> Instances:
        return Instances(self.instances.ids[rows])
