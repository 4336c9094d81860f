"""The genes of a cascade stage. A candidate is a TOML table for `mbsp train --settings`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import tomli_w

from mbsp.learn.knn.settings import DECAYS, WEIGHTINGS, Settings
from mbsp.learn.labeling.features import Feature
from mbsp.learn.labeling.settings import LabelerSettings, Pass
from mbsp.optimize.problem import Candidate, Gene, Genome, scale

SPARE_DESCENTS = 4  # that the search may add to a pass
FEATURE_SURCHARGE = 0.0002  # Each feature in a window costs time at every parse.
METRICS = ("overlap", "mvdm", "jeffrey")
PASS_SCALES = {
    "smoothing": (0.5, 1.0, 2.0, 3.0, 5.0, 8.0, 12.0, 20.0),
    "least_gain": (0.0, 0.5, 1.0, 2.0, 3.0, 4.0, 6.0),
    "least_count": (1, 2, 3),
}
BELOW = (0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995)


class StageSpace:
    """Genes are named by place: `2.smoothing` is of the second pass, `2.5+` extends its fifth descent."""

    def __init__(self, kind: str, start: LabelerSettings, labels_sequences: bool) -> None:
        self._kind, self._start = kind, start
        self.genes = [scale("least_count", (1, 2, 3, 5, 8), start.least_count)]
        if labels_sequences:
            self.genes.append(scale("transition_weight", (0.0, 0.1, 0.2, 0.4, 0.7), start.transition_weight))
        # What this or an earlier pass reads is sure to exist by now.
        pool: dict[str, None] = {}
        for number, step in enumerate(start.passes, 1):
            pool |= dict.fromkeys(text for feature in step.features for text in _with_neighbors(feature))
            if step.below < 1:
                self.genes.append(scale(f"{number}.below", BELOW, step.below))
            self.genes += (_descent_genes if step.descents else _neighbor_genes)(number, step, tuple(pool))

    def seeds(self) -> Sequence[Mapping[str, Any]]:
        """Move one parameter in all passes at once, which mutation would take long to do."""

        def moved(name: str, steps: int) -> dict[str, Any]:
            return {
                gene.name: gene.values[
                    min(max(gene.values.index(gene.default) + steps, 0), len(gene.values) - 1)
                ]
                for gene in self.genes
                if gene.name.lstrip("0123456789") == name
            }

        moves = (
            (".least_gain", -2),
            (".smoothing", 2),
            (".smoothing", -1),
            ("transition_weight", 2),
            (".k", 3),
        )
        return [moved(*move) for move in (*moves, (".below", 1), ("least_count", -1), ("least_count", 1))]

    def candidate(self, genome: Genome) -> Candidate | None:
        passes = [_pass_table(n, step, genome) for n, step in enumerate(self._start.passes, 1)]
        windows = [" ".join(table.get("descents", [table.get("neighbors")])).split() for table in passes]
        if not all(windows):
            return None
        table = {name: genome.get(name, value) for name, value in asdict(self._start).items()}
        text = tomli_w.dumps({self._kind: table | {"passes": passes}}, indent=2)
        return Candidate(text, FEATURE_SURCHARGE * sum(map(len, windows)))


def _with_neighbors(feature: Feature) -> list[str]:
    """The feature, and if it has an offset, the same one place nearer and farther."""
    offsets = [feature.offset - 1, feature.offset + 1] if 0 < abs(feature.offset) < 9 else []
    return [feature.text, *(f"{feature.text.partition('[')[0]}[{offset}]" for offset in offsets if offset)]


def _descent_genes(number: int, step: Pass, pool: tuple[str, ...]) -> Iterator[Gene]:
    for name, values in PASS_SCALES.items():
        yield scale(f"{number}.{name}", values, getattr(step, name))
    for place, descent in enumerate(step.descents, 1):
        words = descent.split()
        shorter = (" ".join(words[:gap] + words[gap + 1 :]) for gap in range(len(words)))
        yield Gene(f"{number}.{place}", (descent, "", *shorter), descent, selects=True, off="")
        yield Gene(f"{number}.{place}+", ("", *pool), "", selects=True)
    stems = dict.fromkeys(" ".join(descent.split()[:size]) for descent in step.descents for size in (1, 2))
    spares = ("", *(f"{stem} {text}" for stem in stems for text in pool))
    for place in range(1, SPARE_DESCENTS + 1):
        yield Gene(f"{number}.{len(step.descents) + place}", spares, "", selects=True)


def _neighbor_genes(number: int, step: Pass, pool: tuple[str, ...]) -> Iterator[Gene]:
    learner = Settings(**step.learner)
    if learner.algorithm != "igtree":
        yield scale(f"{number}.k", (1, 3, 5, 7, 11, 15, 25, 35), learner.k)
        yield scale(f"{number}.alpha", (1.0, 2.0, 5.0, 10.0, 20.0, 40.0), learner.alpha, ())
        yield Gene(f"{number}.decay", DECAYS, learner.decay, grid=DECAYS)
        yield Gene(f"{number}.metric", METRICS, learner.metric, grid=METRICS[:2])
    if not _is_bound_to_window(learner):
        yield Gene(f"{number}.weighting", WEIGHTINGS[:5], learner.weighting, grid=WEIGHTINGS[:5])
        choices = ("", "ignore", "ignore", *(() if learner.algorithm == "igtree" else METRICS))
        own = {step.features[column].text: metric for column, metric in learner.feature_metrics}
        for text in (feature.text for feature in step.features):
            yield Gene(f"{number}:{text}", choices, own.get(text, ""), selects=True, off="ignore")
    yield Gene(f"{number}+", ("",) if _is_bound_to_window(learner) else ("", *pool), "", selects=True)


def _is_bound_to_window(learner: Settings) -> bool:
    """Weights, an order or a depth that were given feature by feature would not fit another window."""
    return isinstance(learner.weighting, tuple) or isinstance(learner.order, tuple) or learner.tribl_depth > 0


def _pass_table(number: int, step: Pass, genome: Genome) -> dict[str, Any]:
    def chosen(values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: genome.get(f"{number}.{name}", value) for name, value in values.items()}

    table = chosen(asdict(step))
    if step.descents:
        descents = (
            f"{descent} {genome.get(f'{number}.{place}+', '')}".split()
            for place in range(1, len(step.descents) + SPARE_DESCENTS + 1)
            if (descent := genome[f"{number}.{place}"])
        )
        table["descents"] = list(dict.fromkeys(" ".join(dict.fromkeys(words)) for words in descents))
    else:
        usual, learner = asdict(Settings()), chosen(asdict(Settings(**step.learner)))
        if not _is_bound_to_window(Settings(**step.learner)):
            texts = filter(None, [*(feature.text for feature in step.features), genome[f"{number}+"]])
            metrics = {text: genome.get(f"{number}:{text}", "") for text in texts}
            metrics = {text: metric for text, metric in metrics.items() if metric != "ignore"}
            table["neighbors"] = " ".join(metrics)
            learner["feature_metrics"] = tuple(pair for pair in enumerate(metrics.values()) if pair[1])
        table["learner"] = {name: value for name, value in learner.items() if value != usual[name]}
    window, blank = "descents" if step.descents else "neighbors", asdict(Pass())
    return {name: value for name, value in table.items() if name == window or value != blank[name]}
