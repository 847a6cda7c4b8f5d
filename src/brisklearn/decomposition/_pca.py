"""Principal component analysis."""

from numbers import Integral
from typing import ClassVar, Self

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from brisklearn._base import parameters as rules
from brisklearn._base.call import native_call
from brisklearn._base.estimator import fitting
from brisklearn._base.lapack import lapack_threads
from brisklearn._base.seeds import draw_seed
from brisklearn._base.types import Float64Array, FloatArray, Matrix, MatrixLike, RandomStateLike
from brisklearn._base.validation import query_features, training_features
from brisklearn._native import linalg as kernels
from brisklearn.decomposition import _axes
from brisklearn.decomposition._products import Centred, require_normal_variance
from brisklearn.decomposition._projection import Projection

# Up to this side, a dense Gram matrix costs less than the products of a typical Lanczos run.
_MOST_DENSE_GRAM_SIDE = 5000
# A rough cost, for each element and axis, that decides whether LAPACK is worth threads.
_FACTORING_FLOPS = 10


class PCA(Projection):
    """Project rows onto the directions in which they vary most.

    Parameters
    ----------
    n_components : int, float, "mle" or None, default=None
        How many directions to keep, or the share of the variance that they must exceed. None keeps all,
        and "mle" as many as Minka's estimate finds likeliest.
    copy : bool, default=True
        Has no effect: `X` is never changed.
    whiten : bool, default=False
        Whether `transform` scales each component to unit variance.
    svd_solver : {"auto", "full", "covariance_eigh", "arpack", "randomized"}, default="auto"
        How the directions are found. "auto" picks among the first three, which are exact, by shape.
    tol : float, default=0.0
        The tolerance of "arpack"; 0 is machine precision.
    iterated_power : int or "auto", default="auto"
        The rounds of power iteration of "randomized".
    n_oversamples : int, default=10
        The directions that "randomized" follows beyond those asked for.
    power_iteration_normalizer : {"auto", "QR", "LU", "none"}, default="auto"
        Has no effect: QR, the most accurate, is always used.
    random_state : int, RandomState, Generator or None, default=None
        Seeds "arpack" and "randomized".
    n_jobs : int or None, default=None
        The most threads to use. None allows every usable core.

    Attributes
    ----------
    components_ : ndarray of shape (n_components_, n_features_in_)
        Orthonormal directions, each with its entry of greatest magnitude positive.
    explained_variance_, explained_variance_ratio_, singular_values_ : ndarray of shape (n_components_,)
        The variance along each, its share of the total, and the singular value of the centred data.
    mean_ : ndarray of shape (n_features_in_,)
        The mean of each column, in float64.
    noise_variance_ : float
        The mean variance of the directions that were dropped.
    n_components_, n_samples_, n_features_in_ : int
        The directions kept, and the shape of the training data.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from brisklearn.decomposition import PCA
    >>> PCA(2).fit(load_iris().data).explained_variance_ratio_.round(3)
    array([0.925, 0.053])
    """

    _rules: ClassVar[dict[str, rules.Rule]] = {
        "n_components": rules.NONE | rules.integer(0) | rules.real(0, 1, "()") | rules.one_of("mle"),
        "copy": rules.BOOLEAN,
        "whiten": rules.BOOLEAN,
        "svd_solver": rules.one_of("auto", "full", "covariance_eigh", "arpack", "randomized"),
        "tol": rules.NON_NEGATIVE,
        "iterated_power": rules.one_of("auto") | rules.integer(0),
        "n_oversamples": rules.integer(1),
        "power_iteration_normalizer": rules.one_of("auto", "QR", "LU", "none"),
        "random_state": rules.RANDOM_STATE,
        "n_jobs": rules.N_JOBS,
    }

    def __init__(
        self,
        n_components: float | str | None = None,
        *,
        copy: bool = True,
        whiten: bool = False,
        svd_solver: str = "auto",
        tol: float = 0.0,
        iterated_power: int | str = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: RandomStateLike = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.copy = copy
        self.whiten = whiten
        self.svd_solver = svd_solver
        self.tol = tol
        self.iterated_power = iterated_power
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.n_jobs = n_jobs

    @fitting
    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Find the principal directions of `X`."""
        X = training_features(self, X)
        rows, most = X.shape[0], min(X.shape)
        if rows < 2:
            raise ValueError("PCA needs at least 2 rows to measure variance, but X has 1 sample.")
        self.mean_ = kernels.column_means(native_call(self.n_jobs), X)
        spectrum = self._spectrum(X)
        axes, squares, total = spectrum = spectrum.first(0) if self.n_components == 0 else spectrum
        require_normal_variance(total, X)
        count = len(axes)
        self.components_ = np.ascontiguousarray(spectrum.components(X.dtype))
        self.explained_variance_ = (squares / (rows - 1)).astype(X.dtype)
        self.explained_variance_ratio_ = spectrum.shares.astype(X.dtype)
        self.singular_values_ = np.sqrt(squares).astype(X.dtype)
        self.noise_variance_ = (
            max(total - float(squares.sum()), 0) / (rows - 1) / (most - count) if count < most else 0.0
        )
        self.n_components_, self.n_samples_ = count, rows
        return self

    def transform(self, X: MatrixLike) -> FloatArray:
        """Return the coordinates of each row along the components."""
        X = query_features(self, X, for_product=True)
        return self._map(X, self._scaled_components(-1).T, centre=self.mean_)

    def inverse_transform(self, X: MatrixLike) -> FloatArray:
        """Return the rows, in the span of the components, that have the coordinates `X`."""
        return self._map(self._coordinates(X), self._scaled_components(1), offset=self.mean_)

    def get_covariance(self) -> Float64Array:
        """Return the covariance of the probabilistic model: the components' own, and noise across them."""
        check_is_fitted(self)
        return self._model_matrix(self.explained_variance_, self.noise_variance_)

    def get_precision(self) -> Float64Array:
        """Return the inverse of `get_covariance`."""
        check_is_fitted(self)
        return self._model_matrix(*self._precisions())

    def score_samples(self, X: MatrixLike) -> Float64Array:
        """Return the log-likelihood of each row under the probabilistic model of Tipping and Bishop."""
        X = query_features(self, X, for_product=True)
        along, across = self._precisions()
        axes = self.components_.astype(np.float64)
        coordinates = self._map(X, axes.T, centre=self.mean_)
        deviance = np.einsum("ij,ij,j->i", coordinates, coordinates, along) - np.log(along / (2 * np.pi)).sum()
        if dropped := self.n_features_in_ - self.n_components_:
            residuals = self._map(coordinates, axes, offset=self.mean_)
            residuals -= X if isinstance(X, np.ndarray) else X.toarray()
            deviance += across * np.einsum("ij,ij->i", residuals, residuals) - dropped * np.log(across / (2 * np.pi))
        return np.asarray(deviance / -2)

    def score(self, X: MatrixLike, y: object = None) -> float:
        """Return the mean log-likelihood of the rows."""
        return float(self.score_samples(X).mean())

    def _precisions(self) -> tuple[Float64Array, float]:
        """Return the inverses of the model's variances along the components, and across them."""
        lacks_some = self.n_components_ < self.n_features_in_
        if not self.explained_variance_.all() or (lacks_some and self.noise_variance_ == 0):
            raise ValueError("The model has no variance in some direction, so no precision. Keep fewer components.")
        return 1 / self.explained_variance_.astype(np.float64), 1 / self.noise_variance_ if lacks_some else 0

    def _model_matrix(self, along: FloatArray, across: float) -> Float64Array:
        """Return the symmetric matrix with these eigenvalues along the components and across them."""
        axes = self.components_.astype(np.float64)
        return np.asarray((axes.T * (along.astype(np.float64) - across)) @ axes + across * np.eye(axes.shape[1]))

    def _scaled_components(self, power: int) -> FloatArray:
        """Return the components, under `whiten` times a power of the deviation along each."""
        if not self.whiten:
            return self.components_
        deviations = self.singular_values_.astype(np.float64) / np.sqrt(self.n_samples_ - 1)
        least = deviations.max(initial=0) * np.finfo(self.components_.dtype).eps
        scales = np.maximum(deviations, least or 1.0) ** power
        return np.asarray(self.components_ * scales[:, None], self.components_.dtype)

    def _spectrum(self, X: Matrix) -> _axes.Spectrum:
        most = min(X.shape)
        count = max(int(self.n_components), 1) if isinstance(self.n_components, Integral) else most
        if count > most:
            raise ValueError(f"n_components={count} must be between 0 and min(n_samples, n_features)={most}.")
        if self.n_components == "mle" and X.shape[0] < X.shape[1]:
            raise ValueError("n_components='mle' is only supported if n_samples >= n_features.")
        solver = self._solver_for(X, count) if self.svd_solver == "auto" else self.svd_solver
        if solver in ("full", "covariance_eigh"):
            return self._direct_spectrum(X, count, solver)
        if not isinstance(self.n_components, Integral | None):
            raise ValueError("A share of the variance, or 'mle', needs svd_solver='full' or 'covariance_eigh'.")
        if solver == "arpack" and (self.n_components == most or most == 1):
            raise ValueError(f"n_components must be less than min(n_samples, n_features)={most} with {solver!r}.")
        centred, seed = Centred(native_call(self.n_jobs), X, self.mean_), draw_seed(self.random_state)
        with lapack_threads(1, X.size * count):  # the kernels have the threads
            if solver == "arpack":
                return _axes.by_lanczos(centred, min(count, most - 1), self.tol, seed)
            rounds = (7 if count < most / 10 else 4) if self.iterated_power == "auto" else int(self.iterated_power)
            return _axes.by_sketch(centred, count, self.n_oversamples, rounds, seed)

    def _direct_spectrum(self, X: Matrix, count: int, solver: str) -> _axes.Spectrum:
        call, may_choose = native_call(self.n_jobs), self.svd_solver == "auto"
        if solver == "covariance_eigh":
            gram = _axes.centred_gram(call, X, self.mean_)
            with lapack_threads(self.n_jobs, _FACTORING_FLOPS * len(gram) ** 3):
                kept = self._chosen(_axes.by_eigenvectors(gram, count), X)
                if not (may_choose and _axes.needs_svd(X, gram, kept, self.whiten)):
                    return kept
                if not isinstance(X, np.ndarray):
                    return self._chosen(_axes.by_gram_root(gram, count), X)
        elif may_choose and count < X.shape[0]:
            with lapack_threads(self.n_jobs, _FACTORING_FLOPS * X.shape[0] ** 3):
                if found := _axes.by_short_gram(Centred(call, X, self.mean_), count):
                    return found
        if not isinstance(X, np.ndarray):
            raise TypeError('svd_solver="full" would make sparse X dense. Use any other solver.')
        with lapack_threads(self.n_jobs, _FACTORING_FLOPS * X.size * min(X.shape)):
            return self._chosen(_axes.by_svd(X, self.mean_, count), X)

    def _chosen(self, spectrum: _axes.Spectrum, X: Matrix) -> _axes.Spectrum:
        """Keep the axes that `n_components` asks for, if it is not simply their number."""
        if isinstance(self.n_components, str):
            return spectrum.first(_axes.likeliest_count(spectrum, X.shape[0]))
        share = self.n_components or 0
        return spectrum.exceeding(share) if 0 < share < 1 else spectrum

    @staticmethod
    def _solver_for(X: Matrix, count: int) -> str:
        rows, columns = X.shape
        if isinstance(X, np.ndarray):
            if min(X.shape) > max(_MOST_DENSE_GRAM_SIDE, 20 * count):
                return "arpack"
            return "covariance_eigh" if columns <= rows else "full"
        if columns <= _axes.MOST_GRAM_COLUMNS or count == columns:
            return "covariance_eigh"
        return "arpack" if count < min(X.shape) else "randomized"  # a sketch of full rank is exact

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self.svd_solver != "full"
        return tags
