"""Reading frames, series and lists that hold plain numbers.

scikit-learn's general conversion takes longer than a small fit does, so it is kept for everything else.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

_NUMBERS = "biuf"


def _is(library: str, kind: str, value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


def is_frame_of(library: str, X: object) -> bool:
    """Say whether `X` is a frame of "pandas" or "polars", without importing either."""
    return _is(library, "DataFrame", X)


def is_lazy_frame(X: object) -> bool:
    """Say whether `X` is a query of Polars that has not been run."""
    return _is("polars", "LazyFrame", X)


def is_missing(value: Any) -> bool:
    """Say whether a cell is None, NaN, NaT or pandas' NA."""
    differs = value != value
    return value is None or not isinstance(differs, (bool, np.bool_)) or bool(differs)


def column_names(X: Any) -> list[str] | None:
    """Return the names of a frame's columns if they are distinct strings, and None in every other case."""
    names = X.columns.tolist() if is_frame_of("pandas", X) else X.columns if is_frame_of("polars", X) else []
    return names if set(map(type, names)) == {str} and len(set(names)) == len(names) else None


def as_floats(values: NDArray[Any]) -> NDArray[Any]:
    """Return aligned float32 or float64 values: `values` themselves if they are that already."""
    floats: NDArray[Any] = values.astype(_float_type(values.dtype), copy=False)
    return floats if floats.flags.aligned else floats.copy()


def _float_type(dtype: np.dtype[Any]) -> type:
    return np.float32 if dtype == np.float32 else np.float64


def plain_numbers(values: Any) -> NDArray[Any] | None:
    """Return `values` as an array if they are all NumPy's own numbers or booleans, and otherwise None."""
    if type(values) is np.ndarray:
        array = values
    elif is_frame_of("pandas", values):
        dtypes = set(values.dtypes.tolist())
        if not dtypes or not all(map(_is_number_type, dtypes)):
            return None
        array = values.to_numpy(_float_type(np.result_type(*dtypes)))
    elif _is("pandas", "Series", values):
        if not _is_number_type(values.dtype):
            return None
        array = values.to_numpy()
    elif is_frame_of("polars", values) or _is("polars", "Series", values):
        array = values.to_numpy()
    elif type(values) is list:
        array = np.asarray(values)
    else:
        return None
    return array if array.size and _is_number_type(array.dtype) else None


def _is_number_type(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in _NUMBERS
