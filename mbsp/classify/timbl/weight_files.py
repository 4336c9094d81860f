"""TiMBL's weights files."""

import math

from mbsp.errors import InputError
from mbsp.io.files import FileKind, atomic_write, read_lines
from mbsp.learn.knn.counts import entropy
from mbsp.learn.memory import Memory

SECTIONS = {  # in the order of -w's numbers
    "nw": "none",
    "gr": "gain_ratio",
    "ig": "information_gain",
    "x2": "chi_square",
    "sv": "shared_variance",
    "sd": "standard_deviation",
}
WEIGHTS = FileKind("a file of weights", rb"# (?:DB Entropy|\w\w\s+# Fea)")


def write_weights(path: str, memory: Memory) -> None:
    statistics, weighting = memory.statistics, memory.settings.weighting
    lines = [
        f"# DB Entropy: {entropy(memory.class_counts):g}",
        f"# Classes: {(memory.class_counts > 0).sum()}",
        f"# Lines of data: {memory.class_counts.sum()}",
    ]
    sections = {code: statistics.measure(SECTIONS[code]) for code in ("nw", "gr", "ig", "sv", "x2")}
    if isinstance(weighting, tuple):
        sections["gr"] = statistics.weights  # the section that is read back by default
    elif weighting.endswith("deviation"):
        sections = {"sd": statistics.measure(weighting)}
    used = set(statistics.order)
    for code, weights in sections.items():
        cells = (f"{weight:.15g}" if column in used else "Ignore" for column, weight in enumerate(weights))
        lines += [f"# {code}", "# Fea.\tWeight", *(f"{n}\t{cell}" for n, cell in enumerate(cells, 1)), "#"]
    with atomic_write(path, WEIGHTS) as file:
        file.write("".join(f"{line}\n" for line in lines).encode())


def read_weights(path: str, section: str, n_features: int) -> tuple[float, ...]:
    """Read one section, or a bare list of `feature weight` lines."""
    sections: dict[str, dict[int, float]] = {}
    current = ""
    for number, line in enumerate(read_lines(path), 1):
        if line.lstrip().startswith("#"):
            name = line.strip("# \t").lower()
            current = name if name in SECTIONS else current
        elif line.strip():
            try:
                feature, text = line.split()
                column, weight = int(feature) - 1, 0.0 if text.lower() == "ignore" else float(text)
            except ValueError:
                raise InputError(f"{path}:{number}: expected a feature's number and its weight.") from None
            # A gain that is 0 can be written as a rounding error below 0.
            if not (0 <= column < n_features and -1e-12 < weight < math.inf):
                raise InputError(
                    f"{path}:{number}: expected a feature from 1 to {n_features} and a weight of at least 0."
                )
            sections.setdefault(current, {})[column] = max(weight, 0.0)
    weights = sections.get(section, sections.get(""))
    if weights is None:
        raise InputError(f"{path}: there are no {section} weights in this file.")
    if missing := set(range(n_features)) - weights.keys():
        raise InputError(f"{path}: there is no weight for feature {min(missing) + 1}.")
    return tuple(weights[column] for column in range(n_features))
