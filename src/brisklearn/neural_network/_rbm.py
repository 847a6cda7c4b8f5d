"""The restricted Boltzmann machine with binary units."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state

from brisklearn._base import parameters as rules
from brisklearn._base.call import native_call, native_call_with_progress
from brisklearn._base.estimator import Estimator, fitting
from brisklearn._base.seeds import draw_seed
from brisklearn._base.types import FloatArray, Matrix, MatrixLike, RandomStateLike
from brisklearn._base.validation import as_matrix, query_features, require_fitted, training_features
from brisklearn._native import core
from brisklearn._native import nets as kernels
from brisklearn.neural_network._trainer import dense_outputs

# The deviation of the first weights.
_SPREAD = 0.01

# Few enough that NumPy's temporary arrays stay in cache.
_VALUES_A_BLOCK = 16_384


class BernoulliRBM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """Learns binary hidden features of data from 0 to 1, by persistent contrastive divergence.

    Parameters
    ----------
    n_components : int, default=256
        The hidden units.
    learning_rate : float, default=0.1
        The factor on the gradient. It is worth tuning.
    batch_size : int, default=10
        The rows in each step, and the number of Markov chains.
    n_iter : int, default=10
        The passes that `fit` makes over the rows, in their order.
    verbose : bool, default=False
        Whether to show a progress bar.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the first weights, all sampling, and the features that `score_samples` flips.
    n_jobs : int or None, default=None
        The most threads to use. None is every core.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The weights.
    intercept_hidden_, intercept_visible_ : ndarray
        The biases.
    h_samples_ : ndarray of shape (batch_size, n_components)
        The hidden units of the chains.

    Examples
    --------
    >>> from brisklearn.neural_network import BernoulliRBM
    >>> X = [[1, 1, 0, 0], [0, 0, 1, 1]] * 50
    >>> model = BernoulliRBM(4, n_iter=100, random_state=0).fit(X)
    >>> model.transform(X).shape
    (100, 4)
    >>> seen, unseen = model.score_samples([[1, 1, 0, 0], [1, 0, 1, 0]])
    >>> bool(seen > unseen)
    True
    """

    _rules: ClassVar = {
        "n_components": rules.integer(1),
        "learning_rate": rules.POSITIVE,
        "batch_size": rules.integer(1),
        "n_iter": rules.integer(0),
        "verbose": rules.VERBOSE,
        "random_state": rules.RANDOM_STATE,
        "n_jobs": rules.N_JOBS,
    }

    components_: FloatArray
    intercept_hidden_: FloatArray
    intercept_visible_: FloatArray
    h_samples_: FloatArray

    def __init__(
        self,
        n_components: int = 256,
        *,
        learning_rate: float = 0.1,
        batch_size: int = 10,
        n_iter: int = 10,
        verbose: bool | int = 0,
        random_state: RandomStateLike = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.n_iter = n_iter
        self.verbose = verbose
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @fitting
    def fit(self, X: MatrixLike, y: ArrayLike | None = None) -> Self:
        """Learn from fresh weights. `y` is not used."""
        return self._learn(self._start(X), self.n_iter)

    @fitting
    def partial_fit(self, X: MatrixLike, y: ArrayLike | None = None) -> Self:
        """Go on learning, for one pass over these rows. `y` is not used."""
        if not hasattr(self, "components_"):
            return self._learn(self._start(X), 1)
        if self.n_components != len(self.components_):
            raise ValueError(f"n_components was {len(self.components_)}, and partial_fit cannot change it. Use fit.")
        return self._learn(query_features(self, X, any_order=True), 1)

    def transform(self, X: MatrixLike) -> FloatArray:
        """Return the probability that each hidden unit is on, given each row."""
        return self._hidden(query_features(self, X, any_order=True), kernels.Activation.logistic)

    def gibbs(self, v: MatrixLike) -> NDArray[np.bool_]:
        """Draw hidden units given the visible ones `v`, a row or several, and return visible ones drawn given those."""
        require_fitted(self)
        is_one_row = np.ndim(v) == 1 and not sparse.issparse(v)
        matrix = as_matrix(np.reshape(v, (1, -1)) if is_one_row else v, "v", any_order=True)
        if matrix.shape[1] != self.n_features_in_:
            raise ValueError(f"v has {matrix.shape[1]} features, but the machine has {self.n_features_in_}.")
        hidden = self._hidden(matrix, kernels.Activation.logistic)
        hidden = (self.random_state_.random(hidden.shape) < hidden).astype(hidden.dtype)
        visible = self._layer(hidden, self.components_, self.intercept_visible_, kernels.Activation.logistic)
        drawn: NDArray[np.bool_] = self.random_state_.random(visible.shape) < visible
        return drawn[0] if is_one_row else drawn

    def score_samples(self, X: MatrixLike) -> FloatArray:
        """Estimate each row's pseudo-likelihood, from the change in free energy when one random feature is flipped."""
        matrix = query_features(self, X, any_order=True)
        rows, width = matrix.shape
        seed = self.random_state
        rng = seed if isinstance(seed, np.random.Generator) else check_random_state(seed)
        flipped = np.asarray(rng.choice(width, rows))
        sums = self._hidden(matrix, kernels.Activation.identity)
        changes = 1 - 2 * np.asarray(matrix[np.arange(rows), flipped]).ravel()
        gains, step = [], 1 + _VALUES_A_BLOCK // sums.shape[1]
        for block in (slice(first, first + step) for first in range(0, rows, step)):
            after = sums[block] + changes[block, None] * self.components_.T[flipped[block]]
            gains.append((_softplus(after) - _softplus(sums[block])).sum(axis=1))
        return np.asarray(-width * _softplus(np.concatenate(gains) + changes * self.intercept_visible_[flipped]))

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _start(self, X: MatrixLike) -> Matrix:
        matrix = training_features(self, X, any_order=True)
        width, dtype = matrix.shape[1], matrix.dtype
        self.random_state_ = np.random.default_rng(draw_seed(self.random_state))
        weights = self.random_state_.normal(0, _SPREAD, (width, self.n_components))
        self.components_ = weights.astype(dtype, copy=False).T
        self.intercept_hidden_, self.intercept_visible_ = np.zeros(self.n_components, dtype), np.zeros(width, dtype)
        self.h_samples_ = np.zeros((self.batch_size, self.n_components), dtype)
        return matrix

    def _learn(self, X: Matrix, epochs: int) -> Self:
        chains = np.resize(self.h_samples_, (self.batch_size, self.n_components))
        dtype = np.result_type(self.components_, np.float32)
        state = self.components_.T, self.intercept_visible_, self.intercept_hidden_, chains
        arrays = [np.array(array, dtype, order="C") for array in state]
        with native_call_with_progress(self.n_jobs, self.verbose, "BernoulliRBM", "epoch") as call:
            if epochs == 0:
                core.require_finite(call, X)
            kernels.train_rbm(call, X, arrays, epochs, self.learning_rate, draw_seed(self.random_state_))
        if not all(np.isfinite(array).all() for array in arrays):
            raise ValueError("The weights overflowed. Scale X to lie from 0 to 1, or lower learning_rate.")
        weights, self.intercept_visible_, self.intercept_hidden_, self.h_samples_ = arrays
        self.components_ = weights.T
        return self

    def _hidden(self, X: Matrix, activation: kernels.Activation) -> FloatArray:
        return self._layer(X, self.components_.T, self.intercept_hidden_, activation)

    def _layer(self, X: Matrix, weights: FloatArray, biases: FloatArray, activation: kernels.Activation) -> FloatArray:
        return dense_outputs(native_call(self.n_jobs), X, [weights], [biases], [activation], kernels.Loss.squared)


def _softplus(z: FloatArray) -> FloatArray:
    # Several times faster than np.logaddexp, which has no vector form.
    result: FloatArray = np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))
    return result
