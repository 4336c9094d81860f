"""MBT's pattern strings, such as ddfa and dFapsss, as passes of the tagger."""

import re
from typing import Any

from mbsp.errors import SettingsError

KNOWN_PATTERN, UNKNOWN_PATTERN = "ddfa", "dFapsss"
AMBIGUITY_CLASS = "form.labels4"
CONTEXT = re.compile(r"(?P<left>[daw]*)(?P<focus>[fF]W?|W)(?P<right>[aw]*)")
MOST_LETTERS = 9


def features_of(pattern: str) -> list[str]:
    context = CONTEXT.fullmatch(re.sub("[pshcn]", "", pattern))
    if not context or max(pattern.count("p"), pattern.count("s")) > MOST_LETTERS:
        raise SettingsError(
            f"{pattern!r} is no MBT pattern. It has d, a or w to the left of one focus (f, F or W), a or w "
            f"to the right, and anywhere h, c, n and up to {MOST_LETTERS} each of p and s."
        )
    features = [AMBIGUITY_CLASS] * ("f" in pattern) + ["form"] * ("W" in pattern)
    for letters, direction in ((context["left"][::-1], -1), (context["right"], 1)):
        # Tags and words count their distances from the focus apart.
        for distance, letter in enumerate(letters.replace("w", ""), 1):
            features.append(f"{'label' if letter == 'd' else AMBIGUITY_CLASS}[{direction * distance}]")
        features += [f"form[{direction * distance}]" for distance in range(1, letters.count("w") + 1)]
    features += [f"form.prefix{place}.suffix1" for place in range(1, pattern.count("p") + 1)]
    features += [f"form.suffix{place}.prefix1" for place in range(1, pattern.count("s") + 1)]
    features += ["form.shape"] * bool(set(pattern) & set("hcn"))
    if not features:
        raise SettingsError(f"the MBT pattern {pattern!r} has no features.")
    return features


def passes_of(known: str = KNOWN_PATTERN, unknown: str = UNKNOWN_PATTERN) -> list[dict[str, Any]]:
    """As in MBT: IGTree for known words and IB1 for the others."""
    return [
        {
            "known": AMBIGUITY_CLASS,
            "neighbors": " ".join(features_of(known)),
            "learner": {"algorithm": "igtree"},
        },
        {"unknown": AMBIGUITY_CLASS, "neighbors": " ".join(features_of(unknown))},
    ]
