"""The compiled rules of a language profile."""

from functools import lru_cache

from mbsp.kernels.text._forms import Forms
from mbsp.kernels.text._splitter import Splitter
from mbsp.kernels.text._tokenize import Rules
from mbsp.lang.profile import Profile, english_profile


def splitter_of(profile: Profile) -> Splitter:
    """The profile's learned `tokenizer`, or else the rules with the words of its `tokens` section, if any."""
    if "tokenizer" in profile:
        from mbsp.tokenizer.learned import learned_splitter  # English does not wait for this.

        return learned_splitter(profile["tokenizer"], splitter_of({}))
    entries = profile.get("tokens", {}).items()
    return _rules(tuple(entry for entry in entries if isinstance(entry[1], str)))


def forms_of(profile: Profile) -> Forms:
    """What spells each word as the models of this profile read it."""
    return Forms(profile.get("tokens", {}))


def or_english(splitter: Splitter | None) -> Splitter:
    """The given splitter, or else the rules for English."""
    return splitter or splitter_of(english_profile())


@lru_cache(maxsize=16)
def _rules(section: tuple[tuple[str, str], ...]) -> Rules:
    return Rules(dict(section))
