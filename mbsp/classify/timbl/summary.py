"""What TiMBL prints about the data and the learner before a test."""

from collections.abc import Iterator

from mbsp.classify.timbl.flags import VERBOSITIES, Flags
from mbsp.classify.timbl.learner import Learner
from mbsp.classify.timbl.options import weighting_code
from mbsp.classify.timbl.output import LineWriter, algorithm_name
from mbsp.learn.knn.counts import entropy

WEIGHTINGS = {
    "nw": "No Weighting",
    "gr": "GainRatio",
    "ig": "InfoGain",
    "x2": "Chi-square",
    "sv": "Shared Variance",
    "sd": "Standard Deviation",
    "ud": "User Defined",
}
COLUMNS = {
    "chi_square": "X-square",
    "shared_variance": "Variance",
    "information_gain": "InfoGain",
    "gain_ratio": "GainRatio",
}


def describe_data(learner: Learner, flags: Flags) -> Iterator[str]:
    layout, memory, statistics = learner.reader.layout, learner.memory, learner.memory.statistics
    yield f"Number of Features: {layout.n_features}"
    yield f"InputFormat       : {layout.format}\n"
    yield f"Lines of data     : {memory.class_counts.sum()}"
    yield f"DB Entropy        : {entropy(memory.class_counts):#.8g}"
    yield f"Number of Classes : {(memory.class_counts > 0).sum()}\n"
    if "f" in flags.verbosity:
        shown = list(COLUMNS)[0 if "-W" in flags or weighting_code(flags) in ("x2", "sv") else 2 :]
        yield "\t".join(["Feats", "Vals", *(COLUMNS[name] for name in shown)])
        levels = {level.column: level for level in statistics.levels}
        for column in range(layout.n_features):
            if column not in levels:
                yield f"{column + 1:5} (ignored) "
                continue
            cells = "".join(f"\t{statistics.measure(name)[column]:#.8g}" for name in shown)
            kind = "" if levels[column].numbers is None else " NUMERIC"
            yield f"{column + 1:5}{statistics.measure('values')[column]:7.0f}{cells}{kind}"
        yield ""
    yield "Feature Permutation :"
    yield f"< {', '.join(str(column + 1) for column in statistics.order)} >"


def describe_learner(learner: Learner, flags: Flags) -> Iterator[str]:
    settings = learner.memory.settings
    yield f"Algorithm     : {algorithm_name(flags)}"
    yield f"Global metric : {settings.metric.replace('_', ' ').title()}"
    for column, metric in settings.feature_metrics:
        yield f"   Feature[{column + 1}] : {metric.replace('_', ' ').title()}"
    yield f"Weighting     : {WEIGHTINGS[weighting_code(flags)]}"
    if "f" in flags.verbosity:
        for column, weight in enumerate(learner.memory.statistics.weights, 1):
            yield f"Feature {column}\t : {weight:.15f}"
    yield ""


def describe_settings(writer: LineWriter, flags: Flags) -> Iterator[str]:
    """Those of TiMBL's settings that mean something here, under its names."""
    layout, settings = writer.learner.reader.layout, writer.learner.memory.settings
    metric, _, exceptions = flags.get("-m", "O").upper().partition(":")
    values = {
        "FLENGTH": layout.width,
        "MAXBESTS": writer.most_listed,
        "TRIBL_OFFSET": settings.tribl_depth,
        "INPUTFORMAT": layout.format.replace(".", ""),
        "WEIGHTING": weighting_code(flags),
        "BIN_SIZE": settings.bins,
        "IB2_OFFSET": settings.bootstrap,
        "TARGET_POS": layout.target,
        "DO_DIVERSIFY": str(settings.diversify).lower(),
        "DECAY": flags.get("-d", "Z")[:2].upper(),
        "SEED": flags.get("-R", "-1"),
        "BEAM_SIZE": writer.beam,
        "DECAYPARAM_A": f"{settings.alpha:#g}",
        "DECAYPARAM_B": f"{settings.beta:#g}",
        "VERBOSITY": "+".join(level.upper() for level in VERBOSITIES if level in flags.verbosity),
        "EXACT_MATCH": str("+x" in flags).lower(),
        "GLOBAL_METRIC": metric,
        "METRICS": exceptions,
        "MVD_LIMIT": settings.mvdm_threshold,
        "NEIGHBORS": settings.k,
    }
    yield "Current Experiment Settings :"
    yield from (f"{name:20} : {value}" for name, value in values.items())
