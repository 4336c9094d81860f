"""Draw a comparison's learning curves."""

from pathlib import Path
from textwrap import shorten

from mbsp.errors import SettingsError
from mbsp.io.files import FilePath, atomic_write
from mbsp.optimize.search import Report
from mbsp.support.extras import require

FORMATS = ("png", "svg", "pdf")


def plot_format(path: FilePath) -> str:
    """Also finds a missing matplotlib, so call it before long work."""
    name = Path(path).suffix.lower().removeprefix(".")
    if name not in FORMATS:
        raise SettingsError(f"{path}: a plot's name must end in .png, .svg or .pdf.")
    require("matplotlib", "plot")
    return name


def plot_curves(comparison: Report, path: FilePath) -> None:
    """The comparison must have been made with `curve=True`. A bar is a standard deviation over the folds."""
    name, curve = plot_format(path), comparison["curve"]
    figure = require("matplotlib.figure", "plot").Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    for system, means, deviations, marker in zip(
        comparison["systems"], curve["means"], curve["deviations"], "os", strict=True
    ):
        label = shorten(system["name"], 70, placeholder=" ...").replace("$", r"\$")
        # matplotlib hides a label that starts with an underscore.
        axes.errorbar(curve["sizes"], means, deviations, marker=marker, capsize=3, label=f" {label}")
    axes.set(xscale="log", xlabel=f"Training {curve['unit']}", ylabel="Accuracy (%)")
    axes.set_xticks(curve["sizes"], [f"{size:,}" for size in curve["sizes"]])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    with atomic_write(path) as file:
        figure.savefig(file, format=name)
