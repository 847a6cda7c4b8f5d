"""Kernel support vector machines by sequential minimal optimisation.

Every model is the same dual problem in the signed coefficients b of its decision function:
minimise ``b'Kb / 2 - t'b + epsilon * sum(|b|)``, within bounds on each b and with their sum fixed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brisklearn._base.types import Float64Array

Kernel = Callable[[Float64Array, Float64Array], Float64Array]


def rbf(gamma: float) -> Kernel:
    """Return the kernel ``exp(-gamma |a - b|^2)``, as a function of two matrices of rows."""

    def kernel(A: Float64Array, B: Float64Array) -> Float64Array:
        distances = np.einsum("ij,ij->i", A, A)[:, None] + np.einsum("ij,ij->i", B, B) - 2 * A @ B.T
        return np.asarray(np.exp(-gamma * distances))

    return kernel


@dataclass(frozen=True)
class Machine:
    """The function kernel(X, vectors) @ coefficients + intercept."""

    kernel: Kernel
    vectors: Float64Array
    coefficients: Float64Array
    intercept: float

    def __call__(self, X: Float64Array) -> Float64Array:
        """Return the value at each row."""
        return self.kernel(X, self.vectors) @ self.coefficients + self.intercept


def solve(
    kernel: Kernel,
    X: Float64Array,
    targets: Float64Array,
    bounds: tuple[Float64Array, Float64Array],
    start: Float64Array,
    epsilon: float = 0,
    tol: float = 1e-3,
) -> Machine:
    """Move weight within one pair at a time, chosen as by Fan, Chen and Lin, until none gains by `tol`."""
    row = cache(lambda i: kernel(X[i : i + 1], X)[0])
    diagonal = np.concatenate([kernel(block, block).diagonal() for block in np.array_split(X, 1 + len(X) // 64)])
    lower, upper = bounds
    b = start.copy()
    residuals = targets - kernel(X, X[b != 0]) @ b[b != 0]
    while True:
        # The rates at which the objective falls as each b rises, and rises as each b falls.
        rise = np.where(b < upper, residuals - np.where(b >= 0, epsilon, -epsilon), -np.inf)
        fall = np.where(b > lower, residuals - np.where(b > 0, epsilon, -epsilon), np.inf)
        i = rise.argmax()
        slopes = np.maximum(rise[i] - fall, 0)
        if slopes.max() <= tol:
            break
        curvatures = np.maximum(diagonal[i] + diagonal - 2 * row(i), 1e-12)
        j = (slopes**2 / curvatures).argmax()
        ceiling, floor = 0 if b[i] < 0 < epsilon else upper[i], 0 if b[j] > 0 < epsilon else lower[j]
        step = min(slopes[j] / curvatures[j], ceiling - b[i], b[j] - floor)
        b[i] = ceiling if step == ceiling - b[i] else b[i] + step
        b[j] = floor if step == b[j] - floor else b[j] - step
        residuals -= step * (row(i) - row(j))
    free = (b != 0) & (lower < b) & (b < upper)
    intercept = rise[free].mean() if free.any() else (rise.max() + fall.min()) / 2
    return Machine(kernel, X[b != 0], b[b != 0], float(intercept))


@dataclass(frozen=True)
class OneVsOne:
    """A machine for each pair of classes, positive for the first of the two."""

    classes: NDArray[Any]
    machines: list[Machine]

    def predict(self, X: Float64Array) -> NDArray[Any]:
        """Return the class with most votes."""
        votes = np.zeros((len(X), len(self.classes)))
        for (first, second), machine in zip(combinations(range(len(self.classes)), 2), self.machines, strict=True):
            votes[np.arange(len(X)), np.where(machine(X) > 0, first, second)] += 1
        return np.asarray(self.classes[votes.argmax(axis=1)])


def svc(X: Float64Array, y: NDArray[Any], kernel: Kernel | None = None, C: float = 1, tol: float = 1e-3) -> OneVsOne:
    """Fit a classifier. The default kernel, here and below, is the RBF with gamma="scale"."""
    kernel = kernel or _scaled_rbf(X)
    classes, machines = np.unique(y), []
    for first, second in combinations(classes, 2):
        rows = (y == first) | (y == second)
        signs = np.where(y[rows] == first, 1.0, -1.0)
        bounds = np.minimum(C * signs, 0), np.maximum(C * signs, 0)
        machines.append(solve(kernel, X[rows], signs, bounds, np.zeros(len(signs)), tol=tol))
    return OneVsOne(classes, machines)


def svr(
    X: Float64Array,
    y: Float64Array,
    kernel: Kernel | None = None,
    C: float = 1,
    epsilon: float = 0.1,
    tol: float = 1e-3,
) -> Machine:
    """Fit a function whose errors within `epsilon` cost nothing."""
    bound = np.full(len(X), float(C))
    return solve(kernel or _scaled_rbf(X), X, y, (-bound, bound), np.zeros(len(X)), epsilon, tol)


def one_class(X: Float64Array, kernel: Kernel | None = None, nu: float = 0.5, tol: float = 1e-3) -> Machine:
    """Fit a function that is negative on at most the share `nu` of the rows."""
    zeros, start = np.zeros(len(X)), np.clip(nu * len(X) - np.arange(len(X)), 0, 1)
    return solve(kernel or _scaled_rbf(X), X, zeros, (zeros, np.ones(len(X))), start, tol=tol)


def _scaled_rbf(X: Float64Array) -> Kernel:
    return rbf(1 / (X.shape[1] * float(X.var())))
