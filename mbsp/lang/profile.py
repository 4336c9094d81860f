"""A language profile: the word lists, tag classes and limits that the rules read."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

# Sections of JSON values by name, such as "grammar" or "tokens". A rule whose entry is absent has no answer.
Profile = Mapping[str, Mapping[str, Any]]


def is_english(profile: Profile) -> bool:
    """False for a profile that was derived from a treebank, in which the rules for English find nothing."""
    return "forms" not in profile.get("grammar", {})


@cache
def english_profile() -> Profile:
    """One section for each TOML file in the folder `english`."""
    import tomllib  # A parse reads the profile in its model, and does not wait for this.

    files = sorted(Path(__file__).with_name("english").glob("*.toml"))
    return {file.stem: tomllib.loads(file.read_text("utf-8")) for file in files}
