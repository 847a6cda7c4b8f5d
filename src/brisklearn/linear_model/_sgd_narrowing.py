"""SGD on just the columns that have entries, which in a batch of hashed features are few.

The weights of the others meet no row. Under an L2 penalty alone they all decay by one factor, which
one more empty column measures. Otherwise those that are not 0 are kept, and the rest stay at 0.
"""

from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from brisklearn._base.sparse import wrap_csr
from brisklearn._base.types import Float64Array, FloatArray, IndexArray, Matrix
from brisklearn._native import sgd as kernels

# Renumbering an entry costs as much as the passes over this many weights, and a call as much as this many more.
_WEIGHTS_AN_ENTRY = 2
_WEIGHTS_A_CALL = 20_000


@dataclass(frozen=True)
class Narrowing:
    """`X` holds the `used` columns, and last the empty one."""

    X: Matrix
    used: IndexArray
    decays: bool

    @classmethod
    def find(cls, X: Matrix, starts: list[FloatArray], *, decays: bool) -> Self | None:
        """Leave out the empty columns, if that is worthwhile. `starts` are the weights to go on from."""
        if isinstance(X, np.ndarray) or starts[0].size < _WEIGHTS_AN_ENTRY * X.nnz + _WEIGHTS_A_CALL:
            return None
        kept = np.empty(0, np.intp)
        if not decays:
            kept = np.flatnonzero(reduce(np.logical_or, (row != 0 for start in starts for row in start)))
        used, columns = kernels.narrow(X, kept)
        if 2 * len(used) > X.shape[1]:
            return None
        columns = columns.astype(X.indices.dtype, copy=False)
        shape = X.shape[0], len(used) + 1
        return cls(wrap_csr(type(X), X.data[: X.nnz], columns, X.indptr, shape), used, decays)

    def take(self, coef: FloatArray) -> Float64Array:
        """Return the weights for `X`. If the others decay, the last starts at 1."""
        return np.column_stack([coef.take(self.used, axis=1), np.full(len(coef), float(self.decays))])

    def put(self, start: FloatArray, narrow: NDArray[Any]) -> FloatArray:
        """Return the weights for all columns, in the type of `narrow`, from those at the `start`."""
        decay = narrow[:, -1:]
        whole = np.multiply(start, decay, dtype=narrow.dtype) if decay.any() else np.zeros(start.shape, narrow.dtype)
        for row, values in zip(whole, narrow, strict=True):
            row[self.used] = values[:-1]
        return np.asarray(whole)
