"""SGD on just the columns that have entries, which in a batch of hashed features are few.

The weights of the others meet no row. They stay at 0 if they start there, and under an L2 penalty
alone they all decay by one factor. One more empty column stands for them all.
"""

from dataclasses import dataclass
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

    @classmethod
    def find(cls, X: Matrix, models: int) -> Self | None:
        """Leave out the empty columns, if that is worthwhile."""
        if isinstance(X, np.ndarray) or models * X.shape[1] < _WEIGHTS_AN_ENTRY * X.nnz + _WEIGHTS_A_CALL:
            return None
        used, columns = kernels.narrow(X)
        if 2 * len(used) > X.shape[1]:
            return None
        columns = columns.astype(X.indices.dtype, copy=False)
        shape = X.shape[0], len(used) + 1
        return cls(wrap_csr(type(X), X.data[: X.nnz], columns, X.indptr, shape), used)

    def take(self, coef: FloatArray, *, decays: bool) -> Float64Array:
        """Return the weights for `X`. If the others are not all 0, the last starts at 1 to measure their decay."""
        return np.column_stack([coef.take(self.used, axis=1), np.full(len(coef), float(decays))])

    def put(self, start: FloatArray, narrow: NDArray[Any]) -> FloatArray:
        """Return the weights for all columns, in the type of `narrow`, from those at the `start`."""
        decay = narrow[:, -1:]
        whole = np.multiply(start, decay, dtype=narrow.dtype) if decay.any() else np.zeros(start.shape, narrow.dtype)
        for row, values in zip(whole, narrow, strict=True):
            row[self.used] = values[:-1]
        return np.asarray(whole)
