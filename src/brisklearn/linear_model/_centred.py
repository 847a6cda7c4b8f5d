"""The data of a least-squares problem, and the passes over it that direct solves make."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from brisklearn._base.types import Float64Array, Matrix
from brisklearn._native import core, descent, linalg
from brisklearn.linear_model._problem import Problem

# So many evenly spaced rows give a centre that is close enough to the mean to subtract first.
_CENTRE_ROWS = 1000

# A column is not told from a combination of others that is within this share of its length.
# That is well above the error of the factorisations.
_RESOLUTION = 1e-12

# The size of a dense block of rows: 2 MB.
_BLOCK_VALUES = 250_000


class CentredData(ABC):
    """Features and targets less their weighted means, if there is an intercept.

    A mean is held as a `centre` and the small `shift` that is left, which a large offset would round
    away. Lengths and products are weighted.
    """

    shift: Float64Array

    def __init__(
        self, call: core.Call, X: Matrix, Y: Float64Array, weights: Float64Array | None, has_intercept: bool
    ) -> None:
        self.call, self.X, self.weights, self.has_intercept = call, X, weights, has_intercept
        self.total_weight = len(Y) if weights is None else float(weights.sum())
        self.y_means = np.average(Y, axis=0, weights=weights) if has_intercept else np.zeros(Y.shape[1])
        self.Y: Float64Array = Y - self.y_means
        self.centre = self._rough_means() if has_intercept else np.zeros(X.shape[1])

    def _rough_means(self) -> Float64Array:
        if self.weights is None and isinstance(self.X, np.ndarray):
            sample = self.X[:: 1 + len(self.X) // _CENTRE_ROWS]
            if np.isfinite(sample).all():  # otherwise the whole pass finds the bad value's true row
                return linalg.column_means(self.call, sample)
        return linalg.column_means(self.call, self.X, self.weights)

    @property
    @abstractmethod
    def lengths(self) -> Float64Array:
        """The lengths of the centred columns."""

    def noise(self) -> Float64Array:
        """Return the length of the change to each column that rounding could account for."""
        lengths, offsets = self.lengths, abs(self.centre + self.shift) * self.total_weight**0.5
        noise = np.finfo(self.X.dtype).eps * np.hypot(lengths, offsets) + _RESOLUTION * lengths
        return np.where(noise > 0, noise, 1.0)

    def intercepts(self, coef: Float64Array) -> Float64Array:
        """Return the intercepts that go with coefficients, which have a column for each target."""
        return self.y_means - self.shift @ coef - self.centre @ coef

    def _require_finite(self, results: Float64Array) -> None:
        if not np.isfinite(results).all():
            core.require_finite(self.call, self.X)
            raise ValueError("X or y holds values so large that the sum of their squares is infinite in float64.")


class TallData(CentredData):
    """Data read once, in place, into the features' products with each other (`gram`) and the targets (`cross`)."""

    def __init__(
        self, call: core.Call, X: Matrix, Y: Float64Array, weights: Float64Array | None, has_intercept: bool
    ) -> None:
        super().__init__(call, X, Y, weights, has_intercept)
        cols = X.shape[1]
        sums = linalg.bordered_gram(call, X, self.Y, weights, self.centre)
        self._require_finite(sums)
        shifts = sums[-1] / self.total_weight * has_intercept
        sums -= np.outer(shifts, sums[-1])
        self.shift, self.gram, self.cross = shifts[:cols], sums[:cols, :cols], sums[:cols, cols:-1]

    @property
    def lengths(self) -> Float64Array:
        """The lengths of the centred columns."""
        return np.sqrt(abs(self.gram.diagonal()))

    def blocks(self) -> Iterator[Float64Array]:
        """Yield a few dense rows at a time of the features and then the targets, times the roots of their weights."""
        rows, cols = self.X.shape
        height = max(_BLOCK_VALUES // cols, cols)
        for start in range(0, rows, height):
            part = slice(start, start + height)
            X = self.X[part]
            block = np.hstack([(X if isinstance(X, np.ndarray) else X.toarray()) - self.centre, self.Y[part]])
            block[:, :cols] -= self.shift
            yield block if self.weights is None else block * np.sqrt(self.weights[part, None])

    def residuals(self, coef: Float64Array, Y: Float64Array) -> tuple[float, Float64Array]:
        """Return the sum of squares of ``X @ coef - Y``, and its products with the features."""
        problem = Problem(self.X, Y, "squared", Y.shape[1], self.weights)
        model = np.column_stack([coef.T, -self.shift @ coef])
        value, gradient = descent.evaluate(self.call, problem, model, self.centre)
        return 2 * value, gradient[:, :-1].T - np.outer(self.shift, gradient[:, -1])


class WideData(CentredData):
    """Data with fewer rows than columns, copied as one block of `features` and `targets`."""

    def __init__(
        self, call: core.Call, X: Matrix, Y: Float64Array, weights: Float64Array | None, has_intercept: bool
    ) -> None:
        super().__init__(call, X, Y, weights, has_intercept)
        self.roots = np.ones(len(Y)) if weights is None else np.sqrt(weights)
        self.features: Float64Array = X - self.centre
        self.targets = self.Y * self.roots[:, None]
        with np.errstate(invalid="ignore", over="ignore"):
            self.shift = self.roots**2 @ self.features * (has_intercept / self.total_weight)
            self.features -= self.shift
            if weights is not None:
                self.features *= self.roots[:, None]
            self.row_products = linalg.gram(call, self.features.T)
            self._require_finite(self.row_products.trace())

    @property
    def lengths(self) -> Float64Array:
        """The lengths of the centred columns."""
        return np.asarray(np.sqrt(np.einsum("ij,ij->j", self.features, self.features)), np.float64)
