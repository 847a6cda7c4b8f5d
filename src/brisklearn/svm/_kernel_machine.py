"""What SVC, SVR and OneClassSVM share: the kernel, the solver's options and the fitted arrays."""

import sys
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from brisklearn._base.call import native_call
from brisklearn._base.estimator import Estimator
from brisklearn._base.parameters import (
    BOOLEAN,
    CALLABLE,
    N_JOBS,
    NON_NEGATIVE,
    POSITIVE,
    VERBOSE,
    Rule,
    integer,
    one_of,
    real,
)
from brisklearn._base.sparse import as_checked_csr
from brisklearn._base.types import Float64Array, Matrix, MatrixLike
from brisklearn._base.validation import as_matrix, csr_type, query_features, training_features
from brisklearn._native import svm as kernels
from brisklearn.svm._origin import choose_origin, relative_to, values_at
from brisklearn.svm._records import Kernel, Model, Task
from brisklearn.svm._reshape import collapse_linear, drop_empty_columns, is_worth_collapsing, machine_weights

if TYPE_CHECKING:
    from brisklearn._native.svm import Fit

KernelLike = str | Callable[[Any, Any], MatrixLike]


class KernelMachine(Estimator):
    """A model that is a weighted sum of a kernel's values at its support vectors."""

    _rules: ClassVar[dict[str, Rule]] = {
        "kernel": one_of("linear", "poly", "rbf", "sigmoid", "precomputed") | CALLABLE,
        "degree": integer(0, 2**31 - 1),
        "gamma": one_of("scale", "auto") | NON_NEGATIVE,
        "coef0": real(),
        "tol": POSITIVE,
        "shrinking": BOOLEAN,
        "cache_size": POSITIVE,
        "verbose": VERBOSE,
        "max_iter": integer(-1),
        "n_jobs": N_JOBS,
    }

    _coefficients_sum_to_zero: ClassVar[bool] = True

    kernel: KernelLike
    degree: int
    gamma: float | str
    coef0: float
    tol: float
    shrinking: bool
    cache_size: float
    max_iter: int
    n_jobs: int | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags

    @property
    def coef_(self) -> Matrix:
        """The weight of each feature in each machine, under the linear kernel. It is read-only."""
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        check_is_fitted(self)
        weights = machine_weights(self._model()) * self._sign(self.n_support_)
        if isinstance(weights, np.ndarray):
            weights.flags.writeable = False
            return weights
        weights.data.flags.writeable = False
        return csr_type()(weights)

    def _training_matrix(self, X: MatrixLike) -> Matrix:
        """Return the features, or the kernel's values if those are given or come from a callable."""
        self._screen(X)
        if not callable(self.kernel):
            self._forget("_training_rows")
            return training_features(self, X, any_width=True)
        self._forget("n_features_in_", "feature_names_in_")
        self._training_rows = X
        return self._call_kernel(self.kernel, X)

    def _screen(self, X: MatrixLike) -> None:
        """Refuse what cannot be used, before time or memory is spent on converting it."""
        shape: tuple[int, ...] = getattr(X, "shape", ())
        if len(shape) == 2:
            kernels.check_size(shape[0], 0 if sparse.issparse(X) else shape[1])
        if self.kernel == "precomputed" and sparse.issparse(X):
            raise TypeError("Sparse precomputed kernels are not supported.")

    def _call_kernel(self, kernel: Callable[[Any, Any], MatrixLike], X: MatrixLike) -> Matrix:
        values = as_matrix(kernel(X, self._training_rows), "kernel(X)")
        expected = _count_rows(X), _count_rows(self._training_rows)
        if values.shape != expected:
            raise ValueError(f"The kernel returned a matrix of shape {values.shape}, but it should be {expected}.")
        return values if isinstance(values, np.ndarray) else values.toarray()

    def _task(self, X: Matrix, weights: Float64Array | None, bounds: Float64Array) -> Task:
        """Settle gamma, with the rows counted as `weights` say, and gather what the solver needs."""
        self._gamma = self._find_gamma(X, weights)
        options = float(self.tol), int(self.max_iter), float(self.cache_size) * 2**20, bool(self.shrinking)
        may_move = self.kernel == "linear" and self._coefficients_sum_to_zero
        self._origin = choose_origin(X, np.flatnonzero(bounds)) if may_move else None
        return Task(drop_empty_columns(relative_to(self._origin, X))[0], bounds, self._kernel(), *options)

    def _find_gamma(self, X: Matrix, weights: Float64Array | None) -> float:
        if self.kernel not in ("poly", "rbf", "sigmoid"):
            return 0.0
        if not isinstance(self.gamma, str):
            return float(self.gamma)
        if self.gamma == "auto":
            return 1 / int(X.shape[1])
        variance = kernels.pooled_variance(native_call(self.n_jobs), X, weights)
        if 0 < variance < sys.float_info.min:
            raise ValueError("The values of X are too small: their variance underflows. Scale the features.")
        return 1 / (int(X.shape[1]) * variance) if variance else 1.0

    def _kernel(self) -> Kernel:
        name = self.kernel if isinstance(self.kernel, str) else "precomputed"
        return Kernel(name, self._gamma, float(self.coef0), int(self.degree))

    @staticmethod
    def _sign(counts: Any) -> int:
        """Return -1 for two classes, whose one machine scikit-learn shows as positive for the second."""
        return -1 if len(counts) == 2 else 1

    def _keep(self, X: Matrix, fit: "Fit") -> None:
        """Name the solver's results as scikit-learn does."""
        sign = self._sign(fit["counts"])
        coefficients = sign * fit["coefficients"] + 0.0
        self.support_, self.n_support_ = fit["support"], fit["counts"]
        self.intercept_: Float64Array = sign * fit["intercepts"]
        self.shape_fit_ = X.shape
        self.support_vectors_: Matrix
        self.dual_coef_: Matrix
        if isinstance(X, np.ndarray):
            self.support_vectors_ = np.empty((0, 0)) if self._kernel().name == "precomputed" else X[self.support_]
            self.dual_coef_ = coefficients
        else:
            self.support_vectors_ = csr_type()(X[self.support_])
            self.dual_coef_ = csr_type()(coefficients)
        if self._origin is not None:
            self.intercept_ -= sign * values_at(self._origin, machine_weights(self._model()))
        self.fit_status_ = int(fit["gap"] > self.tol)
        if self.fit_status_:
            warnings.warn(self._explain_gap(fit), ConvergenceWarning, stacklevel=4)

    def _explain_gap(self, fit: "Fit") -> str:
        if not fit["out_of_steps"]:
            stop, remedy = "at the limit of float64's precision", "raise tol"
        elif self.max_iter >= 0:
            stop, remedy = f"(max_iter={self.max_iter})", "raise max_iter"
        else:
            stop, remedy = f"after {fit['steps'].max()} steps, its default bound", "set a larger max_iter"
        return (
            f"Solver terminated early {stop}, with the optimality conditions violated by up to {fit['gap']:.3g} "
            f"(tol={self.tol:g}). The usual cause is features on a large scale, or a very large C. "
            f"Scale the features, for example with StandardScaler, or {remedy}."
        )

    def _model(self) -> Model:
        sign = self._sign(self.n_support_)
        coefficients, vectors = self.dual_coef_, self.support_vectors_
        if not isinstance(coefficients, np.ndarray):
            coefficients = as_checked_csr(coefficients, "dual_coef_").toarray()
        if not isinstance(vectors, np.ndarray):
            vectors = as_checked_csr(vectors, "support_vectors_")
        signed = np.asarray(coefficients if sign > 0 else -coefficients, np.float64)
        model = Model(self._kernel(), vectors, self.support_, self.n_support_, signed, sign * self.intercept_)
        kernels.check(model, self.shape_fit_[1])
        return model if self._origin is None else model._replace(support_vectors=relative_to(self._origin, vectors))

    def _model_and_queries(self, X: MatrixLike) -> tuple[Model, Matrix]:
        """Return the arguments of a native prediction, in their cheapest form."""
        self._screen(X)
        if callable(self.kernel):
            check_is_fitted(self)
            queries = self._call_kernel(self.kernel, X)
        else:
            queries = query_features(self, X, any_width=True)
        model = self._model()
        vectors, queries = drop_empty_columns(model.support_vectors, queries)
        model = model._replace(support_vectors=vectors)
        return collapse_linear(model) if is_worth_collapsing(model, queries.shape[0]) else model, queries

    def _decide(self, X: MatrixLike) -> Float64Array:
        return kernels.decide(native_call(self.n_jobs), *self._model_and_queries(X))


def scale_weights(weights: Float64Array | None, rows: int, C: float) -> Float64Array:
    """Return each row's weight times `C`. A weight of 0 stays 0, even if `C` is infinite."""
    if weights is None:
        return np.full(rows, float(C))
    return np.asarray(np.multiply(weights, float(C), out=np.zeros(rows), where=weights > 0))


def _count_rows(X: MatrixLike) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)
