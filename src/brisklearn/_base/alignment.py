"""Realigning arrays that were unpickled in place from a message, as Dask's are. Kernels refuse them as they come."""

import math
from typing import Any

import numpy as np

_OWNERS_OF_ARRAYS = ("brisklearn.", "scipy.sparse.", "functools")
_PLAIN = {str, bytes, int, float}


def aligned(value: Any) -> Any:
    """Return freshly unpickled `value` with each array in it aligned. Containers are changed in place."""
    return _aligned(value, set())


def _aligned(value: Any, seen: set[int]) -> Any:
    if isinstance(value, np.ndarray):
        # `flags.aligned` would pass an array of packed records, such as a tree's nodes, at any address.
        return value.copy() if value.ctypes.data % math.gcd(value.itemsize, 8) else value
    if type(value) is tuple or (isinstance(value, tuple) and hasattr(value, "_make")):
        return getattr(value, "_make", tuple)(_aligned(item, seen) for item in value)
    if isinstance(value, (list, dict)):
        kinds = set(map(type, value.values() if isinstance(value, dict) else value))
        if id(value) not in seen and not kinds <= _PLAIN:  # a vocabulary is too long to walk
            seen.add(id(value))
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                value[key] = _aligned(item, seen)
    elif type(value).__module__.startswith(_OWNERS_OF_ARRAYS):
        _aligned(getattr(value, "__dict__", None), seen)
        _aligned(getattr(value, "keywords", None), seen)  # of a partial
    return value
