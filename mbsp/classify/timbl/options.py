"""What TiMBL's flags mean to the learner."""

import re
from dataclasses import replace

from mbsp.classify.timbl.flags import Flags, choose
from mbsp.classify.timbl.weight_files import SECTIONS, read_weights
from mbsp.errors import SettingsError
from mbsp.learn.knn.settings import Settings

ALGORITHMS = {"IB1": "ib1", "IGTree": "igtree", "TRIBL": "tribl", "IB2": "ib2", "TRIBL2": "tribl2"}
METRICS = {
    "O": "overlap",
    "M": "mvdm",
    "J": "jeffrey",
    "S": "jensen_shannon",
    "N": "numeric",
    "E": "euclidean",
    "L": "levenshtein",
    "DC": "dice",
    "C": "cosine",
    "D": "dot_product",
    "I": "ignore",
}
DECAYS = {"Z": "majority", "ID": "inverse_distance", "IL": "inverse_linear", "ED": "exponential"}
ORDERS = {
    "DO": "none",
    "GRO": "gain_ratio",
    "IGO": "information_gain",
    "X2O": "chi_square",
    "SVO": "shared_variance",
    "SDO": "standard_deviation",
    "1/V": "none:per_value",
    "G/V": "gain_ratio:per_value",
    "I/V": "information_gain:per_value",
    "X/V": "chi_square:per_value",
    "S/V": "shared_variance:per_value",
    "SD/V": "standard_deviation:per_value",
    "GxE": "gain_ratio:times_split",
    "IxE": "information_gain:times_split",
    "1/S": "none:per_split",
}
TIMBL_FORMULAS = {"euclidean": "timbl_euclidean", "standard_deviation": "timbl_deviation"}


def algorithm_of(flags: Flags) -> str:
    numbered = {str(number): name for number, name in enumerate(ALGORITHMS.values())}
    return flags.choice("-a", ALGORITHMS | numbered | {"IG": "igtree", "IB": "ib1"}, "ib1")


def weighting_code(flags: Flags) -> str:
    """The weighting's two-letter name, which is "ud" for a file."""
    codes = {str(number): code for number, code in enumerate(SECTIONS)} | {code: code for code in SECTIONS}
    return codes.get(flags.get("-w", "gr").lower(), "ud")


def settings_of(flags: Flags, n_features: int) -> Settings:
    algorithm = algorithm_of(flags)
    if "-q" in flags and algorithm != "tribl":
        raise SettingsError("-q applies only to TRIBL (-a 2).")
    if "-i" in flags and algorithm == "ib2":
        algorithm = "ib1"  # A saved base is already edited.
    renamed = TIMBL_FORMULAS if "--timbl-formulas" in flags else {}
    metric, exceptions = _metrics(flags.get("-m", "O"), n_features)
    code = weighting_code(flags)
    settings = Settings(
        algorithm=algorithm,
        metric=renamed.get(metric, metric),
        feature_metrics=tuple((feature, renamed.get(name, name)) for feature, name in exceptions.items()),
        weighting=_file_weights(flags.get("-w"), n_features)
        if code == "ud"
        else renamed.get(SECTIONS[code], SECTIONS[code]),
        tribl_depth=flags.integer("-q"),
        bins=flags.integer("-B", 20, least=2),
        bootstrap=flags.integer("-b"),
        order=flags.choice("--Treeorder", ORDERS, "auto"),
        diversify="--Diversify" in flags,
        tie_seed=flags.integer("-R", least=0) if "-R" in flags else None,
    )
    return with_search_flags(settings, flags)


def with_search_flags(settings: Settings, flags: Flags) -> Settings:
    """Apply the flags that can change after training."""
    wants_neighbors = flags.verbosity & {"n", "k"}
    if wants_neighbors and settings.algorithm == "igtree":
        raise SettingsError("IGTree finds no neighbours, so it does not take +v n or +v k.")
    settings = replace(
        settings,
        k=flags.integer("-k", 1),
        mvdm_threshold=flags.integer("-L", 1),
        exact_match="always" if "+x" in flags else "never" if wants_neighbors else "auto",
    )
    return _with_decay(settings, flags.get("-d", "Z"))


def _metrics(text: str, n_features: int) -> tuple[str, dict[int, str]]:
    first, *parts = text.split(":")
    exceptions: dict[int, str] = {}
    for part in parts:
        match = re.fullmatch(r"([A-Za-z]+)([0-9]{1,9}(-[0-9]{1,9})?(,[0-9]{1,9}(-[0-9]{1,9})?)*)", part)
        if not match:
            raise SettingsError(f"-m cannot read {part!r}. Write a metric and features, as in -mM:N3,5-7:I1.")
        for span in match[2].split(","):
            low, _, high = span.partition("-")
            if not 1 <= int(low) <= int(high or low) <= n_features:
                raise SettingsError(f"-m names feature {span}, but the features are 1-{n_features}.")
            exceptions |= dict.fromkeys(
                range(int(low) - 1, int(high or low)), choose("-m", match[1], METRICS)
            )
    return choose("-m", first, METRICS), exceptions


def _with_decay(settings: Settings, text: str) -> Settings:
    if not text.upper().startswith("ED"):
        return replace(settings, decay=choose("-d", text, DECAYS))
    try:
        numbers = [float(number) for number in text[2:].removeprefix(":").split(":", 1) if number]
    except ValueError:
        raise SettingsError(f"-d cannot read {text!r}. Write ED, ED:a or ED:a:b, with numbers.") from None
    alpha, beta, *_ = *numbers, 1.0, 1.0
    return replace(settings, decay="exponential", alpha=alpha, beta=beta)


def _file_weights(text: str, n_features: int) -> tuple[float, ...]:
    path, _, suffix = text.rpartition(":")
    section = weighting_code(Flags({"-w": suffix})) if path else "ud"
    return (
        read_weights(text, "gr", n_features) if section == "ud" else read_weights(path, section, n_features)
    )
