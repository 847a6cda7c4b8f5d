"""What every linear model does once it has `coef_` and `intercept_`."""

import inspect
from copy import deepcopy
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from brisklearn._base.call import native_call
from brisklearn._base.estimator import Estimator
from brisklearn._base.types import FloatArray, MatrixLike
from brisklearn._base.validation import as_matrix, query_features
from brisklearn._native import linalg


class LinearModel(Estimator):
    """A model whose scores are ``X @ coef_.T + intercept_``."""

    # Where scikit-learn has its class of the same purpose, such as "linear_model.Ridge".
    _sklearn_class: ClassVar[str]

    coef_: Any
    intercept_: Any
    n_jobs: int | None

    def _dense_coef(self) -> FloatArray:
        return np.asarray(self.coef_.toarray() if hasattr(self.coef_, "toarray") else self.coef_)

    def _scores(self, X: MatrixLike) -> FloatArray:
        """Return a column for each row of `coef_`, or a vector if that is a vector."""
        set_by_hand = hasattr(self, "coef_") and not hasattr(self, "n_features_in_")
        X = as_matrix(X, for_product=True) if set_by_hand else query_features(self, X, for_product=True)
        coef = self._dense_coef()
        factors = np.atleast_2d(coef if coef.dtype == np.float32 else coef.astype(np.float64, copy=False)).T
        offsets = np.full(factors.shape[1], self.intercept_, np.float64)
        dtype = np.float32 if X.dtype == coef.dtype == np.float32 else np.float64
        scores = linalg.affine_map(native_call(self.n_jobs), X, factors, offsets, dtype=dtype)
        return scores if coef.ndim == 2 else scores[:, 0]

    def to_sklearn(self) -> BaseEstimator:
        """Return a fitted copy as scikit-learn's own class, for tools that go by the class."""
        check_is_fitted(self)
        module, name = f"sklearn.{self._sklearn_class}".rsplit(".", 1)
        twin_class = getattr(import_module(module), name)
        accepted = set(inspect.signature(twin_class).parameters) - {"n_jobs"}
        parameters = self._sklearn_parameters(accepted)
        if isinstance(parameters.get("random_state"), np.random.Generator):
            del parameters["random_state"]  # scikit-learn takes none
        twin = twin_class(**deepcopy({name: parameters[name] for name in accepted & parameters.keys()}))
        vars(twin).update(deepcopy({name: value for name, value in vars(self).items() if name.endswith("_")}))
        return twin

    def _sklearn_parameters(self, accepted: set[str]) -> dict[str, Any]:
        """Return the parameters in scikit-learn's terms. Those not among the `accepted` are then dropped."""
        parameters: dict[str, Any] = self.get_params(deep=False)
        return parameters

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class LinearRegressor(RegressorMixin, LinearModel):
    """A linear model whose scores are its predictions."""

    def predict(self, X: MatrixLike) -> FloatArray:
        """Return the predicted targets of each row."""
        return self._scores(X)


class SparsifiableModel(LinearModel):
    """A linear model whose coefficients may be mostly zeros."""

    def sparsify(self) -> Self:
        """Store `coef_` as a sparse matrix, which makes a saved model smaller."""
        check_is_fitted(self)
        if not sparse.issparse(self.coef_):
            self.coef_ = sparse.csr_array(self.coef_)
        return self

    def densify(self) -> Self:
        """Store `coef_` as an array again."""
        check_is_fitted(self)
        self.coef_ = self._dense_coef()
        return self


class LinearClassifier(ClassifierMixin, SparsifiableModel):
    """A linear model with a row of `coef_` for each class, or a single row for two classes."""

    classes_: NDArray[Any]

    def decision_function(self, X: MatrixLike) -> FloatArray:
        """Return each row's score for each class. With two classes, return that of the second."""
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: MatrixLike) -> NDArray[Any]:
        """Return the class with the highest score for each row."""
        scores = self.decision_function(X)
        return self.classes_.take((scores > 0).view(np.int8) if scores.ndim == 1 else scores.argmax(axis=1))

    def _probabilities(self, X: MatrixLike, *, against_rest: bool = False, logarithms: bool = False) -> FloatArray:
        """Read the scores as log odds: of the classes against each other, or of each against the rest."""
        scores = self.decision_function(X)
        columns = scores.reshape(len(scores), -1)
        return linalg.softmax(native_call(self.n_jobs), columns, against_rest=against_rest, logarithms=logarithms)
