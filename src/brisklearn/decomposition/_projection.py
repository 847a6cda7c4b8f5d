"""What the decompositions share: a linear map to a few coordinates, and one back."""

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from brisklearn._base.call import native_call
from brisklearn._base.estimator import Estimator
from brisklearn._base.types import Float64Array, FloatArray, Matrix, MatrixLike
from brisklearn._base.validation import as_matrix
from brisklearn._native import core, linalg


class Projection(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """A transformer with an output for each row of `components_`."""

    components_: FloatArray
    n_jobs: int | None

    def _map(
        self, X: Matrix, B: FloatArray, offset: Float64Array | None = None, centre: Float64Array | None = None
    ) -> FloatArray:
        """Return ``(X - centre) @ B + offset``, in float32 only if both `X` and `B` are."""
        call, dtype = native_call(self.n_jobs), np.result_type(X.dtype, B.dtype)
        if B.size:
            return linalg.affine_map(call, X, B, offset, centre, dtype)
        if X.shape[1]:
            core.require_finite(call, as_matrix(X))
        return np.full((X.shape[0], B.shape[1]), 0 if offset is None else offset, dtype)

    def _coordinates(self, X: MatrixLike) -> Matrix:
        """Convert the input of `inverse_transform`."""
        check_is_fitted(self)
        matrix = as_matrix(X)
        if matrix.shape[1] != self._n_features_out:
            name = type(self).__name__
            raise ValueError(f"X has {matrix.shape[1]} columns, but this {name} has {self._n_features_out} components.")
        return matrix

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
