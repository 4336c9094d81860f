"""A language profile, in the forms that kernels read."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mbsp.data.strings import Strings
from mbsp.errors import ModelError
from mbsp.kernels.text._forms import Forms
from mbsp.lang.profile import Profile, english_profile
from mbsp.learn.hashtable import HashTable
from mbsp.stages.cues import CueTables
from mbsp.tokenizer import Splitter, forms_of, splitter_of

FARTHEST_REACH = 1000
MOST_KEPT = 16


class Language:
    """Makes each table once. Threads may share it."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self._tables: dict[tuple[str, ...], HashTable] = {}

    @cached_property
    def splitter(self) -> Splitter:
        return splitter_of(self.profile)

    @cached_property
    def forms(self) -> Forms:
        return forms_of(self.profile)

    @cached_property
    def cues(self) -> CueTables:
        return CueTables(self.entry("facts") or {})

    @property
    def knows_negation(self) -> bool:
        """Whether the profile can tell that a verb is negated, by a word or by its features."""
        return bool(self.entry("facts.words.negation") or self.entry("facts.features.negation"))

    @property
    def knows_passives(self) -> bool:
        """Whether the profile can tell that a verb is passive, by its auxiliary or by its features."""
        return bool(self.entry("grammar.lemmas.passive_auxiliary") or self.entry("grammar.features.passive"))

    @cached_property
    def given_names(self) -> HashTable:
        """From given names in lower case to 1 for a man's and 2 for a woman's."""
        genders = {
            name: number
            for number, gender in enumerate(("masculine", "feminine"), 1)
            for name in str(self.entry(f"names.given.{gender}") or "").split()
        }
        return HashTable.of(Strings.of(genders).hashes, np.array(list(genders.values()), np.int64))

    def entry(self, path: str) -> Any:
        """The profile's value at a path such as "grammar.words.negation", or None."""
        found: Any = self.profile
        for key in path.split("."):
            if not isinstance(found, Mapping):
                raise ModelError(f"the language profile has no table on the way to {path}.")
            if (found := found.get(key)) is None:
                break
        return found

    def listed(self, path: str) -> list[str]:
        """The strings at a path; none if the profile has no such entry."""
        found = self.entry(path) or []
        if not isinstance(found, list) or not all(isinstance(item, str) for item in found):
            raise ModelError(f"the language profile's {path} must be a list of strings.")
        return found

    def reach(self, name: str) -> int:
        """How far a kind of link may reach. Where the profile is silent, as far as in English."""
        reach = self.entry(f"grammar.reach.{name}")
        if reach is None:
            reach = english_profile()["grammar"]["reach"][name]
        if type(reach) is not int or not 0 <= reach <= FARTHEST_REACH:
            raise ModelError(f"the language profile's {name} must be a number up to {FARTHEST_REACH:,}.")
        return reach

    def bits(self, path: str, classes: Sequence[str]) -> HashTable:
        """From each string listed under `path` to its classes, of which the n-th is bit n."""
        if (key := (path, *classes)) not in self._tables:
            found: dict[str, int] = {}
            for bit, name in enumerate(classes):
                for member in self.listed(f"{path}.{name}"):
                    found[member] = found.get(member, 0) | 1 << bit
            self._tables[key] = HashTable.of(
                Strings.of(found).hashes, np.array(list(found.values()), np.int64)
            )
        return self._tables[key]

    def numbered(self, names: Sequence[str]) -> HashTable:
        """From each name to its place, counting from 1."""
        if (key := ("", *names)) not in self._tables:
            self._tables[key] = HashTable.of(Strings.of(names).hashes, np.arange(1, len(names) + 1))
        return self._tables[key]


_KEPT: dict[int, Language] = {}  # Each keeps its profile alive, so no id is used twice.


def language_of(profile: Profile | None) -> Language:
    """By default, English."""
    profile = english_profile() if profile is None else profile
    if (language := _KEPT.get(id(profile))) is None:
        if len(_KEPT) >= MOST_KEPT:
            _KEPT.clear()
        language = _KEPT[id(profile)] = Language(profile)
    return language
