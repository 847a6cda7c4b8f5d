"""FastICA's iteration around a contrast that is a Python function, which the kernel cannot call."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.linalg.lapack import dgesdd

from brisklearn._base.types import Float64Array

# From sources, along the last axis, to g of each value and g', or its mean over each source.
Contrast: TypeAlias = Callable[..., tuple[Float64Array, Float64Array]]


def unmix(
    white: Float64Array, start: Float64Array, contrast: Contrast, *, deflate: bool, max_iter: int, tol: float
) -> tuple[Float64Array, int, bool]:
    """Return what the kernel of this name does, for signals that are the columns of `white`."""
    count = white.shape[1]
    if start.shape != (count, count):
        raise ValueError(f"w_init must have shape {(count, count)}, but has {start.shape}.")

    signals = np.ascontiguousarray(white.T)

    def iterate(rows: Float64Array, earlier: Float64Array) -> tuple[Float64Array, int, bool]:
        """Step a matrix of directions, or a single one, at right angles to the `earlier` ones."""
        rows = _orthonormal(rows)
        for step in range(1, max_iter + 1):
            values, slopes = contrast(rows @ signals)
            slopes = np.asarray(slopes).reshape(*rows.shape[:-1], -1)
            moved = values @ signals.T / len(white) - slopes.sum(axis=-1, keepdims=True) / slopes.shape[-1] * rows
            if len(earlier):
                moved -= moved @ earlier.T @ earlier
            before, rows = rows, _orthonormal(moved)
            if abs(abs((rows * before).sum(axis=-1)) - 1).max() < tol:
                return rows, step, True
        return rows, max_iter, False

    if not deflate:
        return iterate(start, start[:0])
    rotation, most_steps, all_converged = np.empty_like(start), 0, True
    for i in range(count):
        rotation[i], steps, converged = iterate(start[i], rotation[:i])
        most_steps, all_converged = max(most_steps, steps), all_converged and converged
    return rotation, most_steps, all_converged


def _orthonormal(rows: Float64Array) -> Float64Array:
    if not np.isfinite(rows).all():
        raise ValueError("FastICA's function fun returned NaN or infinity.")
    left, _, right, failed = dgesdd(rows.reshape(-1, rows.shape[-1]), full_matrices=False)
    if failed:
        raise np.linalg.LinAlgError("FastICA could not make its directions orthogonal.")
    return np.asarray((left @ right).reshape(rows.shape))
