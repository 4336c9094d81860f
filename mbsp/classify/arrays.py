"""Read a column of a NumPy array or pandas DataFrame as numbers or as texts."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mbsp.classify.tabular.columns import Cells, as_texts
from mbsp.errors import InputError

TIMES = (date, timedelta, np.datetime64, np.timedelta64)
NUMBERS = (Real, Decimal, np.bool_, type(None), *TIMES)
PANDAS_MISSING = ("NAType", "NaTType")  # by name, since pandas need not be installed


def from_series(series: Any) -> Cells:
    """A categorical holds texts, whatever its categories are."""
    if series.dtype.kind in "iufb":
        return from_array(series.to_numpy(dtype=np.float64, na_value=np.nan))
    if series.dtype.kind in "mM":
        ticks = series.array.as_unit("us").asi8.astype(np.float64)
        return np.where(series.isna().to_numpy(), np.nan, ticks)
    column = from_array(np.where(series.isna().to_numpy(), np.array(None), series.to_numpy(dtype=object)))
    return as_texts(column) if series.dtype.name == "category" else column


def from_array(values: NDArray[Any]) -> Cells:
    """Dates and durations become microseconds."""
    if values.dtype.kind in "mM":
        return _microseconds(values)
    if values.dtype.kind not in "iufb":
        values = values.astype(object, copy=False)
        kinds = set(map(type, values))
        if kinds == {str}:
            return values
        if missing := tuple(kind for kind in kinds if kind.__name__ in PANDAS_MISSING):
            return from_array(
                np.where([isinstance(item, missing) for item in values], np.array(None), values)
            )
        if not all(issubclass(kind, NUMBERS) for kind in kinds):
            return np.array([_spelled(item) for item in values], dtype=object)
        if any(issubclass(kind, TIMES) for kind in kinds):
            values = np.array([_time(item) if isinstance(item, TIMES) else item for item in values])
    numbers = values.astype(np.float64)
    if np.isinf(numbers).any():
        raise InputError(
            "X contains infinity, which has no distance to other numbers. Use NaN if it is missing."
        )
    return numbers


def _microseconds(times: NDArray[Any]) -> Cells:
    ticks = times.astype(f"{times.dtype.kind}8[us]").astype(np.int64)
    return np.where(np.isnat(times), np.nan, ticks)


def _time(item: Any) -> float:
    if isinstance(item, datetime) and item.tzinfo:
        item = item.astimezone(UTC).replace(tzinfo=None)
    kind = "m" if isinstance(item, timedelta | np.timedelta64) else "M"
    return float(_microseconds(np.array([item], dtype=f"{kind}8[us]"))[0])


def _spelled(item: object) -> str:
    if item is None or isinstance(item, Real):
        return as_texts(np.array([item], dtype=np.float64))[0]
    return str(item)
