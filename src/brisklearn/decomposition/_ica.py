"""Independent component analysis."""

import warnings
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_array

from brisklearn._base import parameters as rules
from brisklearn._base.call import native_call_with_progress
from brisklearn._base.estimator import fitting
from brisklearn._base.lapack import lapack_threads
from brisklearn._base.types import Float64Array, FloatArray, Matrix, MatrixLike, RandomStateLike
from brisklearn._base.validation import query_features, training_features
from brisklearn._native import ica as kernels
from brisklearn.decomposition import _custom_contrast
from brisklearn.decomposition._pca import PCA
from brisklearn.decomposition._projection import Projection

# Singular values down to this share of the greatest keep six digits in a float64 Gram matrix.
_LEAST_GRAM_RATIO = 1e-5
# An SVD's singular values are noise below about this share of the greatest.
_LEAST_SVD_RATIO = 1e-14

_NAMED_FUN_ARGS = rules.Rule(
    lambda value: value.keys() <= {"alpha"} and rules.real(1, 2, "[]").accepts(value.get("alpha", 1)),
    "a dict whose only key is 'alpha', from 1 to 2",
)


class FastICA(Projection):
    """Separate linear mixtures into independent sources, by Hyvärinen's fixed-point method.

    Parameters
    ----------
    n_components : int or None, default=None
        How many sources to find. None is one for each direction in which the data vary.
    algorithm : {"parallel", "deflation"}, default="parallel"
        Whether the sources are found together or one after another.
    whiten : {"unit-variance", "arbitrary-variance"} or False, default="unit-variance"
        Whether each source is scaled to unit variance or unit norm. False says that `X` is white already.
    fun : {"logcosh", "exp", "cube"} or callable, default="logcosh"
        The contrast that measures how far a source is from Gaussian. A function takes sources, and returns
        the contrast's derivative at each value and the mean of its second derivative along the last axis.
    fun_args : dict or None, default=None
        ``{"alpha": a}`` sets the steepness of "logcosh", from 1 (the default) to 2. A function gets these as keywords.
    max_iter : int, default=200
        The most steps.
    tol : float, default=1e-4
        Steps end when 1 - cos of the angle that each direction turns through is below this.
    w_init : array-like of shape (n_components, n_components) or None, default=None
        The rotation to start from. None draws one.
    whiten_solver : {"svd", "eigh"}, default="svd"
        Has no effect: eigenvectors are used where they are accurate, and an SVD elsewhere.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the start. An int gives the start that it gives in scikit-learn.
    n_jobs : int or None, default=None
        The most threads to use. None allows every usable core.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features_in_)
        Maps centred rows to sources.
    mixing_ : ndarray of shape (n_features_in_, n_components)
        Its pseudo-inverse, which maps sources back.
    mean_, whitening_ : ndarray
        The mean of each column, in float64, and the map to white signals. Not set if ``whiten=False``.
    n_iter_ : int
        The steps taken; under deflation, by the slowest source.

    Examples
    --------
    >>> import numpy as np
    >>> from brisklearn.decomposition import FastICA
    >>> sources = np.random.default_rng(0).laplace(size=(5000, 2))
    >>> found = FastICA(random_state=0).fit_transform(sources @ [[1, 2], [3, 1]])
    >>> np.abs(np.corrcoef(sources.T, found.T)[:2, 2:]).max(axis=1).round(2)
    array([1., 1.])
    """

    _rules: ClassVar[dict[str, rules.Rule]] = {
        "n_components": rules.NONE | rules.integer(1),
        "algorithm": rules.one_of("parallel", "deflation"),
        "whiten": rules.one_of("unit-variance", "arbitrary-variance")
        | rules.Rule(lambda value: rules.BOOLEAN.accepts(value) and not value, "False"),
        "fun": rules.one_of("logcosh", "exp", "cube") | rules.CALLABLE,
        "fun_args": rules.NONE | rules.instance_of(dict, "a dict"),
        "max_iter": rules.integer(1),
        "tol": rules.NON_NEGATIVE,
        "w_init": rules.NONE | rules.ARRAY,
        "whiten_solver": rules.one_of("svd", "eigh"),
        "random_state": rules.RANDOM_STATE,
        "n_jobs": rules.N_JOBS,
        "verbose": rules.VERBOSE,
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        algorithm: str = "parallel",
        whiten: str | bool = "unit-variance",
        fun: str | _custom_contrast.Contrast = "logcosh",
        fun_args: dict[str, Any] | None = None,
        max_iter: int = 200,
        tol: float = 1e-4,
        w_init: ArrayLike | None = None,
        whiten_solver: str = "svd",
        random_state: RandomStateLike = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_components = n_components
        self.algorithm = algorithm
        self.whiten = whiten
        self.fun = fun
        self.fun_args = fun_args
        self.max_iter = max_iter
        self.tol = tol
        self.w_init = w_init
        self.whiten_solver = whiten_solver
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @fitting
    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Find the map from the rows of `X` to their sources."""
        X = _dense(training_features(self, X))
        rows, columns = X.shape
        if rows < 2:
            raise ValueError("FastICA needs at least 2 rows, but X has 1 sample.")
        if self.whiten:
            self.mean_, axes, norms = self._principal_axes(X)
            self.whitening_ = (axes / norms[:, None]).astype(X.dtype)
            deviations = norms / np.sqrt(rows)
            rotation = self._rotation(X, self.mean_, axes.T / deviations)
            scales = deviations if self.whiten == "unit-variance" else norms
            components, mixing = (rotation / scales) @ axes, axes.T @ (rotation * scales).T
        else:
            if self.n_components is not None:
                warnings.warn("n_components is ignored with whiten=False.", stacklevel=3)
            self._forget("mean_", "whitening_")
            components = self._rotation(X, np.zeros(columns), np.eye(columns))
            mixing = components.T
        self.components_, self.mixing_ = components.astype(X.dtype), mixing.astype(X.dtype)
        return self

    def transform(self, X: MatrixLike, copy: bool = True) -> FloatArray:
        """Return the sources of each row. `X` is never changed, whatever `copy` is."""
        X = _dense(query_features(self, X))
        return self._map(X, self.components_.T, centre=getattr(self, "mean_", None))

    def inverse_transform(self, X: MatrixLike, copy: bool = True) -> FloatArray:
        """Mix the sources `X` again."""
        return self._map(_dense(self._coordinates(X)), self.mixing_.T, offset=getattr(self, "mean_", None))

    def _principal_axes(self, X: FloatArray) -> tuple[Float64Array, Float64Array, Float64Array]:
        """Return the mean, the leading axes along which `X` really varies, and its norm along each."""
        count = min(self.n_components or X.shape[1], *X.shape)
        precise = X.astype(np.float64, copy=False)
        with lapack_threads(self.n_jobs, X.size * min(X.shape)):
            pca = PCA(count, random_state=0, n_jobs=self.n_jobs).fit(precise)
            if pca.singular_values_[-1] <= _LEAST_GRAM_RATIO * pca.singular_values_[0]:
                pca.set_params(svd_solver="full").fit(precise)
        axes, norms = pca.components_, pca.singular_values_

        # Whitening would blow the mere rounding of X's values up into a source.
        magnitudes = np.sqrt(len(X)) * np.abs(pca.mean_) + norms @ np.abs(axes)
        real = norms > np.finfo(X.dtype).eps * (np.abs(axes) @ magnitudes) + _LEAST_SVD_RATIO * norms[0]
        if not real.any():
            raise ValueError("FastICA cannot find sources in X, because all its rows are the same, or too near zero.")
        if self.n_components is not None and self.n_components > real.sum():
            message = f"n_components={self.n_components} is too large: X varies in only {real.sum()} direction(s)."
            warnings.warn(message, stacklevel=4)
        # With scikit-learn's choice of signs, the same start leads to the same sources.
        return pca.mean_, (axes * np.where(axes[:, :1] < 0, -1, 1))[real], norms[real]

    def _rotation(self, X: FloatArray, centre: Float64Array, whitening: Float64Array) -> Float64Array:
        start, arguments = self._start(whitening.shape[1]), self.fun_args or {}
        options: dict[str, Any] = {"deflate": self.algorithm == "deflation", "max_iter": self.max_iter, "tol": self.tol}
        if callable(self.fun):
            white = np.asarray(self._map(X, whitening, centre=centre), np.float64)
            outcome = _custom_contrast.unmix(white, start, partial(self.fun, **arguments), **options)
        else:
            _NAMED_FUN_ARGS.check("fun_args", arguments, "FastICA")
            with native_call_with_progress(self.n_jobs, self.verbose, "FastICA", cost_name="change") as call:
                alpha = arguments.get("alpha", 1.0)
                outcome = kernels.unmix(call, X, centre, whitening, start, fun=self.fun, alpha=alpha, **options)
        rotation, self.n_iter_, converged = outcome
        if not converged:
            message = f"FastICA did not converge in {self.max_iter} steps. Raise max_iter or tol."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        return rotation

    def _start(self, count: int) -> Float64Array:
        if self.w_init is not None:
            return np.asarray(check_array(self.w_init, dtype=np.float64, input_name="w_init"))
        seed = self.random_state
        generator = seed if isinstance(seed, np.random.Generator) else check_random_state(seed)
        return np.asarray(generator.normal(size=(count, count)))


def _dense(X: Matrix) -> FloatArray:
    if not isinstance(X, np.ndarray):
        raise TypeError("Sparse data was passed, but FastICA needs dense data. Use X.toarray().")
    return X
