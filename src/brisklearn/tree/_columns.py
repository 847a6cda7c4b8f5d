"""One column of an array or a frame, as numbers or as codes for its distinct values."""

import sys
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from brisklearn._base.containers import is_frame_of, is_missing
from brisklearn._native import tree as kernels

# Any mix of these has a common type that NumPy knows.
_PLAIN_POLARS_TYPES = {"Float64", "Float32", "Int64", "Int32", "Int16", "Int8", "UInt32", "UInt16", "UInt8"}


class Column(Protocol):
    """What encoding needs of a column, whichever library holds it."""

    def is_categorical(self) -> bool:
        """Say whether it holds strings, categories or booleans."""

    def numbers(self) -> NDArray[Any]:
        """Return the values as numbers, with NaN for gaps and seconds for times."""

    def distinct(self) -> tuple[list[Any], NDArray[np.integer[Any]]]:
        """Return the distinct values, and each cell's position among them. A gap is one of them, or -1."""


def _is_period(value: Any) -> bool:
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].Period)


def _is_time(value: Any) -> bool:
    return isinstance(value, (date, time, timedelta, np.datetime64, np.timedelta64)) or _is_period(value)


def _is_numeric(value: Any) -> bool:
    return (isinstance(value, (Real, Decimal)) and not isinstance(value, bool)) or _is_time(value)


def _seconds(times: Any) -> Any:
    durations = times - np.datetime64(0, "s") if times.dtype.kind == "M" else times
    return durations / np.timedelta64(1, "s")


def time_as_seconds(value: Any) -> Any:
    """Return a time as a column of NumPy's times would have it, and any other cell as it is."""
    if isinstance(value, (str, int, float)) or not _is_time(value):
        return value
    if isinstance(value, time):
        value = datetime.combine(date.min, value, None) - datetime.min
    elif _is_period(value):
        value = value.start_time
    elif isinstance(value, datetime) and value.tzinfo:
        value = value.astimezone(UTC).replace(tzinfo=None)
    if hasattr(value, "to_numpy"):  # pandas' own, which have nanoseconds
        value = value.to_numpy()
    return float(_seconds(np.array(value, "m8" if isinstance(value, (timedelta, np.timedelta64)) else "M8")))


class ArrayColumn:
    """A one-dimensional NumPy array."""

    def __init__(self, values: NDArray[Any]) -> None:
        self.values = values

    def is_categorical(self) -> bool:
        if self.values.dtype.kind != "O":
            return self.values.dtype.kind in "bSUT"
        return not all(_is_numeric(value) or is_missing(value) for value in self.values)

    def numbers(self) -> NDArray[Any]:
        values, kind = self.values, self.values.dtype.kind
        if kind == "c":
            raise ValueError("Complex data not supported")
        if kind in "mM":
            return np.asarray(_seconds(values))
        if kind == "O":
            distinct, positions = self.distinct()
            numbers = [np.nan if is_missing(value) else float(time_as_seconds(value)) for value in distinct]
            return np.take(numbers, positions)
        return values if kind in "biuf" else values.astype(np.float64)

    def distinct(self) -> tuple[list[Any], NDArray[np.integer[Any]]]:
        if self.values.dtype.kind in "OT":
            return kernels.number_objects(self.values)
        distinct, positions = np.unique(
            self.numbers() if self.values.dtype.kind in "mMc" else self.values, return_inverse=True
        )
        return distinct.tolist(), positions


class PandasColumn:
    """A pandas Series."""

    def __init__(self, series: Any) -> None:
        self.series = series

    def is_categorical(self) -> bool:
        dtype = self.series.dtype
        if dtype.name == "category" or dtype.kind != "O":
            return dtype.kind in "bOSU"
        return ArrayColumn(np.asarray(self.series.array)).is_categorical() if dtype.type is not str else True

    def numbers(self) -> NDArray[Any]:
        dtype = self.series.dtype
        if dtype.kind in "biuf" and not isinstance(dtype, np.dtype):
            return np.asarray(self.series.to_numpy(np.float64, na_value=np.nan))
        series = self.series.dt.tz_convert(None) if getattr(dtype, "tz", None) else self.series
        return ArrayColumn(series.to_numpy()).numbers()

    def distinct(self) -> tuple[list[Any], NDArray[np.integer[Any]]]:
        dtype = self.series.dtype
        if dtype.name == "object" or getattr(dtype, "storage", None) == "python":
            return kernels.number_objects(np.asarray(self.series.array))
        if dtype.kind in "mM":
            return ArrayColumn(self.numbers()).distinct()
        positions, distinct = self.series.factorize()
        return distinct.tolist(), positions


class PolarsColumn:
    """A Polars Series."""

    def __init__(self, series: Any) -> None:
        self.series = series
        self.polars = sys.modules["polars"]

    def _holds_text(self) -> bool:
        return self.series.dtype in (self.polars.String, self.polars.Categorical, self.polars.Enum)

    def is_categorical(self) -> bool:
        if self.series.dtype == self.polars.Object:
            return ArrayColumn(self.series.to_numpy()).is_categorical()
        return self._holds_text() or self.series.dtype in (self.polars.Boolean, self.polars.Binary)

    def numbers(self) -> NDArray[Any]:
        if self.series.dtype.is_nested():
            raise TypeError(f"a cell cannot be a {self.series.dtype}")
        series = self.series.cast(self.polars.Float64) if self.series.dtype.is_numeric() else self.series
        return ArrayColumn(series.to_numpy()).numbers()

    def distinct(self) -> tuple[list[Any], NDArray[np.integer[Any]]]:
        if self.series.dtype.is_integer():  # NumPy would round long identifiers, if some are null
            ranks = self.series.rank("dense").cast(self.polars.Int64).fill_null(0)
            return self.series.drop_nulls().unique().sort().to_list(), ranks.to_numpy() - 1
        if not self._holds_text():
            return ArrayColumn(self.series.to_numpy()).distinct()
        text = self.series.cast(self.polars.String)
        distinct = text.unique().drop_nulls()
        positions = text.cast(self.polars.Enum(distinct)).to_physical().cast(self.polars.Int32).fill_null(-1)
        return distinct.to_list(), positions.to_numpy()


def is_frame(X: Any) -> bool:
    """Say whether `X` is a pandas or Polars frame."""
    return is_frame_of("pandas", X) or is_frame_of("polars", X)


def _leaves_out_zeros(dtype: Any) -> bool:
    is_sparse = isinstance(dtype, sys.modules["pandas"].SparseDtype)
    return is_sparse and dtype.kind in "biuf" and not is_missing(dtype.fill_value) and dtype.fill_value == 0


def whole_frame(X: Any) -> Any:
    """Return a frame as one array if it is all plain numbers, or as a sparse matrix if all sparse ones. Else None."""
    if 0 in X.shape:
        return None
    if is_frame_of("polars", X):
        return X.to_numpy() if {type(dtype).__name__ for dtype in X.dtypes} <= _PLAIN_POLARS_TYPES else None
    dtypes = set(X.dtypes.tolist())
    if all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes):
        return X.to_numpy()
    return X.sparse.to_coo() if all(map(_leaves_out_zeros, dtypes)) else None


def columns_of(X: Any) -> list[Column]:
    """Split a frame, or whatever NumPy can make a two-dimensional array of."""
    if is_frame_of("pandas", X):
        return [PandasColumn(series) for _, series in X.items()]
    if is_frame_of("polars", X):
        return [PolarsColumn(series) for series in X.get_columns()]
    if np.ma.is_masked(X):
        X = np.where(X.mask, np.array(None), X.data)
    array = np.asarray(X) if hasattr(X, "__array__") else np.array(X, object)
    if array.ndim != 2:
        raise ValueError(f"Expected a 2D array as X, got shape {array.shape}. Reshape your data.")
    return [ArrayColumn(values) for values in array.T]
