"""The statistics that TiMBL prints after a test."""

import math
from collections.abc import Iterator, Set
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mbsp.learn.knn.counts import Doubles, Integers


@dataclass(frozen=True, eq=False)
class Scores:
    gold: Integers
    predicted: Integers
    exact: NDArray[np.bool_]
    tied: NDArray[np.bool_]
    class_names: dict[int, str]  # of the training data

    @property
    def n_correct(self) -> int:
        return int(np.count_nonzero(self.gold == self.predicted))

    def percentage_file(self) -> str:
        n, correct = len(self.gold), self.n_correct
        return f"{100 * correct / n:g}\ntested {n} lines \ncorrect {correct} lines \n"

    def report(self, verbosity: Set[str]) -> Iterator[str]:
        if "as" in verbosity:
            yield from self._class_scores("cs" in verbosity)
        n, correct, exact, ties = len(self.gold), self.n_correct, self.exact.sum(), self.tied.sum()
        matches = f", of which {exact} exact matches " if exact else ""
        yield f"overall accuracy:        {correct / n:.6f}  ({correct}/{n}){matches}"
        if ties:
            resolved = np.count_nonzero(self.tied & (self.gold == self.predicted))
            verb, noun = ("was", "tie") if ties == 1 else ("were", "ties")
            share = f"{resolved} ({100 * resolved / ties:.2f}%)"
            yield f"There {verb} {ties} {noun} of which {share} {verb} correctly resolved"
        if "cm" in verbosity:
            yield from self._confusion_matrix()

    def _per_class(self, classes: Integers) -> Integers:
        return np.bincount(classes, minlength=max(self.class_names) + 1)[list(self.class_names)]

    def _class_scores(self, with_table: bool) -> Iterator[str]:
        tp, support = self._per_class(self.gold[self.gold == self.predicted]), self._per_class(self.gold)
        fp, fn = self._per_class(self.predicted) - tp, support - tp
        tn = len(self.gold) - tp - fp - fn
        with np.errstate(invalid="ignore"):
            precision, recall, fpr = tp / (tp + fp), tp / support, fp / (fp + tn)
            f_score, auc = 2 * precision * recall / (precision + recall), (1 + recall - fpr) / 2
        if with_table:
            yield "Scores per Value Class:"
            yield "class  |\tTP\tFP\tTN\tFN\tprecision\trecall(TPR)\tFPR\t\tF-score\t\tAUC"
            for i, name in enumerate(self.class_names.values()):
                counts = "".join(f"\t{column[i]}   " for column in (tp, fp, tn)) + f"\t{fn[i]}"
                ratios = (column[i] for column in (precision, recall, fpr, f_score, auc))
                cells = "".join(" \t (nan)\t" if math.isnan(ratio) else f" \t{ratio:.5f}" for ratio in ratios)
                yield f"{name:>6} |    {counts}{cells}"
        yield from _averages("F-Score beta=1, {}av: ", f_score, support)
        yield from _averages("AUC, {}av:            ", auc, support)

    def _confusion_matrix(self) -> Iterator[str]:
        yield "\nConfusion Matrix:"
        yield " " * 8 + "".join(f"{name:>6} " for name in self.class_names.values())
        yield " " * 8 + "-" * 7 * len(self.class_names)
        rows = ((name, self.gold == class_id) for class_id, name in self.class_names.items())
        for name, chosen in (*rows, ("-*-", ~np.isin(self.gold, list(self.class_names)))):
            yield f"{name:>6} | " + "".join(
                f"{count:>6} " for count in self._per_class(self.predicted[chosen])
            )
        yield ""


def _averages(label: str, scores: Doubles, support: Integers) -> Iterator[str]:
    """TiMBL's "micro" average weighs each class's score by its test lines; it does not pool the counts."""
    known = ~np.isnan(scores)
    micro = (scores[known] * support[known]).sum() / support.sum() if support.any() else math.nan
    yield label.format("micro") + f"{micro:.6f}"
    yield label.format("macro") + f"{scores[known].mean() if known.any() else math.nan:.6f}"
