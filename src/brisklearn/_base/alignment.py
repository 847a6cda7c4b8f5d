"""Realigning arrays that were unpickled in place from a message, as Dask's are. Kernels refuse them as they come."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

_OWNERS_OF_ARRAYS = ("brisklearn.", "scipy.sparse.", "functools")
_PLAIN = {str, bytes, int, float, bool, type(None)}


def aligned(value: Any) -> Any:
    """Return freshly unpickled `value` with each array in it aligned. Containers are changed in place."""
    return _aligned(value, set())


def _aligned(value: Any, seen: set[int]) -> Any:
    if isinstance(value, np.ndarray):
        return value if _is_aligned(value) else value.copy()
    if type(value) is tuple or (isinstance(value, tuple) and hasattr(value, "_make")):
        return getattr(value, "_make", tuple)(_aligned(item, seen) for item in value)
    if isinstance(value, (list, dict)):
        if id(value) not in seen:
            seen.add(id(value))
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                if type(item) not in _PLAIN:
                    value[key] = _aligned(item, seen)
    elif type(value).__module__.startswith(_OWNERS_OF_ARRAYS):
        _aligned(getattr(value, "__dict__", None), seen)
        _aligned(getattr(value, "keywords", None), seen)  # of a partial
    return value


def _is_aligned(array: NDArray[Any]) -> bool:
    # The flag would pass an array of packed records, such as a tree's nodes, at any address.
    return array.flags.aligned if array.dtype.names is None else array.ctypes.data % math.gcd(array.itemsize, 8) == 0
