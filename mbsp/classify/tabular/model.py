"""A classifier for spreadsheets: it knows its columns and classes by name."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mbsp.classify.tabular.classifier import Classifier, choose_metrics
from mbsp.classify.tabular.columns import Cells, Symbols, holds_numbers
from mbsp.classify.tabular.spreadsheet import Spreadsheet
from mbsp.errors import InputError, ModelError
from mbsp.io import modelfile
from mbsp.io.files import FilePath
from mbsp.learn.folds import all_but, stratified_folds
from mbsp.learn.knn.counts import Doubles, Integers
from mbsp.learn.knn.settings import Settings

KIND = "spreadsheet classifier"
MOST_CATEGORIES = 20
MOST_NUMBERED_CLASSES = 100  # More numbers than this may be measurements.


@dataclass(frozen=True, eq=False)
class Predictions:
    classes: Cells
    confidences: Doubles  # the winner's share of the votes


@dataclass(frozen=True, eq=False)
class Examples:
    """The columns of a sheet to learn from."""

    target: str
    classes: Cells
    names: list[str]
    columns: list[Cells]

    @classmethod
    def of(
        cls,
        sheet: Spreadsheet,
        target: str | None,
        ignored: Sequence[str],
        symbolic: Sequence[str],
        warn: Callable[[str], None],
        with_numbers: bool = True,
    ) -> Self:
        """The class is in the last column that is not ignored, unless `target` names another."""
        left_out = set(map(sheet.require, ignored))
        goal = sheet.require(target) if target else max(set(range(len(sheet.names))) - left_out, default=0)
        classes, name = classes_in(sheet, goal), sheet.names[goal]
        distinct = set(classes)
        if name in distinct:
            raise InputError(
                f"{sheet.source}: the first row seems to be data, since its {name!r} is also a class. "
                "Add a header, or pass --no-header."
            )
        skipped, texts = {goal, *left_out}, set(map(sheet.require, symbolic))
        if goal not in texts and _is_quantity(sheet, goal, len(distinct)):
            raise InputError(
                f"{sheet.source}: {name!r} has {len(distinct):,} different numbers, so it is a quantity and "
                "not a class. Name the class with --target, or group the numbers into ranges. If they are "
                f"names of classes, pass --symbolic {name!r}."
            )
        if len(distinct) > max(len(sheet) / 2, MOST_CATEGORIES):
            warn(f"{name!r} has {len(distinct)} values in {len(sheet)} rows. Is it the class? See --target.")
        names, columns = [], []
        for number in sorted(set(range(len(sheet.names))) - skipped):
            numeric = with_numbers and number not in texts and sheet.looks_numeric(number)
            column = sheet.numbers(number) if numeric else sheet.columns[number]
            if numeric and len(column) >= 10 and column[0] in (0, 1) and (np.diff(column) == 1).all():
                warn(f"{sheet.names[number]!r} only numbers the rows, and is left out.")
            else:
                names.append(sheet.names[number])
                columns.append(column)
        for title, column in zip([name, *names], [classes, *columns], strict=True):
            if not holds_numbers(column) and (twins := _twins(set(column))):
                warn(f"{title!r} has both {twins[0]!r} and {twins[1]!r}, which count as different values.")
        if not columns:
            raise InputError(f"{sheet.source}: no column is left to learn from.")
        return cls(name, classes, names, columns)

    def select(self, rows: Integers) -> Self:
        return replace(self, classes=self.classes[rows], columns=[column[rows] for column in self.columns])

    def settings(self, metric: str, base: Settings) -> Settings:
        metrics = choose_metrics(self.columns, metric, {})
        return replace(base, metric=metrics[0][1], feature_metrics=metrics)


@dataclass(frozen=True, eq=False)
class Model:
    target: str
    names: list[str]
    numeric: list[bool]
    classes: list[str]
    classifier: Classifier

    @classmethod
    def train(cls, examples: Examples, settings: Settings) -> Self:
        classes = Symbols([]).extended(examples.classes)
        classifier = Classifier.train(examples.columns, classes.ids(examples.classes), settings)
        numeric = list(map(holds_numbers, examples.columns))
        return cls(examples.target, examples.names, numeric, classes.values, classifier)

    def columns_in(self, sheet: Spreadsheet) -> list[Cells]:
        """The model's features, which may stand in any order among other columns."""
        found = zip(map(sheet.require, self.names), self.numeric, strict=True)
        return [sheet.numbers(number) if numeric else sheet.columns[number] for number, numeric in found]

    def predict(self, columns: Sequence[Cells], threads: int) -> Predictions:
        winners, confidences = [], []
        for shares in self.classifier.shares(columns, threads):
            winners.append(shares.argmax(axis=1))
            confidences.append(shares.max(axis=1))
        names = np.array(self.classes, dtype=object)
        return Predictions(names[np.concatenate(winners)], np.concatenate(confidences))

    def save(self, path: FilePath) -> None:
        modelfile.save(path, KIND, vars(self) | {"classifier": self.classifier.state()})

    @classmethod
    def load(cls, path: FilePath) -> Self:
        state = modelfile.load(path, KIND)
        try:
            state["classifier"] = Classifier.from_state(state["classifier"])
            model = cls(**state)
            memory, texts = model.classifier.memory, [model.target, *model.names, *model.classes]
            if not (
                len(model.classes) == memory.n_classes
                and len(model.names) == len(model.numeric) == memory.statistics.n_features
                and all(isinstance(text, str) for text in texts)
                and all(isinstance(flag, bool) for flag in model.numeric)
            ):
                raise ValueError("names are missing")
        except modelfile.MALFORMED as error:
            raise ModelError(f"{path}: the classifier is damaged ({error}).") from None
        return model


def _is_quantity(sheet: Spreadsheet, number: int, n_values: int) -> bool:
    """Numbers that name classes are whole, and each is used often."""
    if n_values <= MOST_NUMBERED_CLASSES or not sheet.looks_numeric(number):
        return False
    return n_values > len(sheet) / 10 or bool((sheet.numbers(number) % 1 > 0).any())


def _twins(values: set[str]) -> tuple[str, str] | None:
    """Two of a column's few values that are probably one, typed in two ways."""
    seen: dict[str, str] = {}
    for value in sorted(values) if len(values) <= MOST_CATEGORIES else ():
        plain = unicodedata.normalize("NFKC", value).casefold().rstrip(".") or value
        if seen.setdefault(plain, value) != value:
            return seen[plain], value
    return None


def classes_in(sheet: Spreadsheet, number: int) -> Cells:
    classes = sheet.columns[number]
    if not all(classes):
        line = sheet.lines[classes.tolist().index("")]
        raise InputError(
            f"{sheet.source}:{line}: this row has no {sheet.names[number]!r}. Fill it in or remove it."
        )
    return classes


def cross_validate(
    examples: Examples, settings: Settings, n_folds: int, seed: int, threads: int
) -> Predictions:
    """Predict each row from the other folds. Every fold gets its share of each class, at random."""
    n = len(examples.classes)
    ids = Symbols([]).extended(examples.classes).ids(examples.classes)
    folds = stratified_folds(np.arange(n), ids, n_folds, np.random.default_rng(seed))
    result = Predictions(np.empty(n, dtype=object), np.empty(n))
    for number, rows in enumerate(folds):
        model = Model.train(examples.select(np.sort(all_but(folds, number))), settings)
        predictions = model.predict(examples.select(rows).columns, threads)
        result.classes[rows], result.confidences[rows] = predictions.classes, predictions.confidences
    return result
