"""Linear classifiers and regressors that learn from one row at a time."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.metaestimators import available_if

from brisklearn._base.estimator import fitting
from brisklearn._base.holdout import rows_that_count
from brisklearn._base.incremental import classes_of_stream, encode_known_labels
from brisklearn._base.parameters import CLASS_WEIGHT, one_of
from brisklearn._base.types import FloatArray, Int32Array, Matrix, MatrixLike, RandomStateLike
from brisklearn._base.validation import (
    class_weights,
    encode_labels,
    regression_targets,
    sample_weights,
    training_features,
)
from brisklearn.linear_model._base import LinearClassifier, LinearRegressor
from brisklearn.linear_model._sgd_base import BaseSGD
from brisklearn.linear_model._sgd_problem import Problem

_MARGIN_LOSSES = "hinge", "log_loss", "modified_huber", "squared_hinge", "perceptron"
_REGRESSION_LOSSES = "squared_error", "huber", "epsilon_insensitive", "squared_epsilon_insensitive"


def _has_probabilities(model: "SGDClassifier") -> bool:
    if model.loss not in ("log_loss", "modified_huber"):
        raise AttributeError(f"probability estimates are not available for loss={model.loss!r}")
    return True


class SGDClassifier(LinearClassifier, BaseSGD):
    """A linear classifier by stochastic gradient descent, with a model for each class against the rest.

    Parameters
    ----------
    loss : str, default="hinge"
        "hinge", "log_loss", "modified_huber", "squared_hinge", "perceptron", or a loss of `SGDRegressor`.
    penalty : {"l2", "l1", "elasticnet"} or None, default="l2"
        The norm of the weights that is added to the mean loss.
    alpha : float, default=0.0001
        The strength of the penalty. It also sets the "optimal" rate.
    l1_ratio : float, default=0.15
        The share of L1 in "elasticnet".
    fit_intercept : bool, default=True
        Whether to learn an intercept.
    max_iter : int, default=1000
        The most epochs of `fit`.
    tol : float or None, default=1e-3
        The least gain of an epoch that counts as progress. None runs all `max_iter` epochs.
    shuffle : bool, default=True
        Whether each epoch takes the rows in a new order.
    verbose : bool, default=0
        Whether to show a progress bar.
    epsilon : float, default=0.1
        The error at which the Huber loss turns linear, or below which the insensitive ones are 0.
    n_jobs : int or None, default=None
        The most threads to use. None is every core.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the order of the rows and the validation set.
    learning_rate : {"optimal", "constant", "invscaling", "adaptive", "pa1", "pa2"}, default="optimal"
        The rate at step t: about ``1 / (alpha * t)``; `eta0`; ``eta0 / t**power_t``; `eta0`, and a
        fifth as much after each stall; or a passive-aggressive step, with `eta0` as its C.
    eta0 : float, default=0.01
        The first rate of every schedule but "optimal".
    power_t : float, default=0.5
        The exponent of "invscaling".
    early_stopping : bool, default=False
        Whether to judge progress by the score on held-out rows, and not by the objective.
    validation_fraction : float, default=0.1
        The share of the rows to hold out.
    n_iter_no_change : int, default=5
        The epochs in a row without progress that make a stall.
    class_weight : dict, "balanced" or None, default=None
        A factor on the loss of each class. "balanced" gives all classes the same total.
    warm_start : bool, default=False
        Whether `fit` starts from the weights of the last fit.
    average : bool or int, default=False
        Whether the result is the mean of the weights over all steps, or over those from this one on.

    Attributes
    ----------
    classes_ : ndarray
        The sorted labels.
    coef_, intercept_ : ndarray
        A row of weights and an intercept for each class, or one for the second of two classes.
    n_iter_ : int
        The epochs that the slowest model took in the last call.
    t_ : float
        The number of the next step.

    Examples
    --------
    >>> from brisklearn.linear_model import SGDClassifier
    >>> model = SGDClassifier(random_state=0).fit([[-2, 0], [-1, -1], [1, 1], [2, 0]], ["no", "no", "yes", "yes"])
    >>> model.predict([[3, 1]]).tolist()
    ['yes']
    """

    _rules: ClassVar = BaseSGD._rules | {
        "loss": one_of(*_MARGIN_LOSSES, *_REGRESSION_LOSSES),
        "class_weight": CLASS_WEIGHT,
    }
    _sklearn_class = "linear_model.SGDClassifier"
    _passive_aggressive_loss = "hinge"

    def __init__(
        self,
        loss: str = "hinge",
        *,
        penalty: str | None = "l2",
        alpha: float = 0.0001,
        l1_ratio: float | None = 0.15,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        tol: float | None = 1e-3,
        shuffle: bool = True,
        verbose: bool | int = 0,
        epsilon: float = 0.1,
        n_jobs: int | None = None,
        random_state: RandomStateLike = None,
        learning_rate: str = "optimal",
        eta0: float = 0.01,
        power_t: float = 0.5,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        class_weight: dict[Any, float] | str | None = None,
        warm_start: bool = False,
        average: bool | int = False,
    ) -> None:
        self.loss = loss
        self.penalty = penalty
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol
        self.shuffle = shuffle
        self.verbose = verbose
        self.epsilon = epsilon
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.learning_rate = learning_rate
        self.eta0 = eta0
        self.power_t = power_t
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.class_weight = class_weight
        self.warm_start = warm_start
        self.average = average

    @fitting
    def fit(
        self,
        X: MatrixLike,
        y: ArrayLike,
        coef_init: ArrayLike | None = None,
        intercept_init: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from these rows, starting at zero or at the given weights and intercepts."""
        matrix = training_features(self, X, any_order=True)
        self.classes_, codes = encode_labels(y, matrix.shape[0])
        problem = self._problem(matrix, codes, sample_weight)
        self._train(problem, self._start(problem, coef_init, intercept_init, resume=self.warm_start), partial=False)
        return self

    @fitting
    def partial_fit(
        self, X: MatrixLike, y: ArrayLike, classes: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Go on learning, for one epoch over these rows. The first call must list all `classes`."""
        matrix = self._streamed_features(X)
        self.classes_ = classes_of_stream(self, classes)
        problem = self._problem(matrix, encode_known_labels(y, matrix.shape[0], self.classes_), sample_weight)
        self._train(problem, self._start(problem, None, None, resume=True), partial=True)
        return self

    @available_if(_has_probabilities)
    def predict_proba(self, X: MatrixLike) -> FloatArray:
        """Return the probability of each class. Only "log_loss" and "modified_huber" give one."""
        if self.loss == "log_loss":
            return self._probabilities(X, against_rest=True)
        scores = self.decision_function(X)
        if scores.ndim == 1:
            scores = np.column_stack([-scores, scores])
        shares = np.clip(scores, -1, 1) + 1
        shares[~shares.any(axis=1)] = 1
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    @available_if(_has_probabilities)
    def predict_log_proba(self, X: MatrixLike) -> FloatArray:
        """Return the logarithm of `predict_proba`."""
        if self.loss == "log_loss":
            return self._probabilities(X, against_rest=True, logarithms=True)
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.predict_proba(X)))

    def _problem(self, X: Matrix, codes: Int32Array, sample_weight: ArrayLike | None) -> Problem:
        if len(self.classes_) < 2:
            raise ValueError("The number of classes has to be greater than one; got 1 class.")
        weights = sample_weights(sample_weight, len(codes))
        factors = class_weights(self.class_weight, self.classes_, codes, weights)
        rows = rows_that_count(X, weights, self.n_jobs)
        if len(self.classes_) == 2:
            return Problem(X, 1 - codes, weights, rows, own_class_weights=factors[1:], other_class_weight=factors[0])
        return Problem(X, codes, weights, rows, own_class_weights=factors)


class SGDRegressor(LinearRegressor, BaseSGD):
    """A linear regressor by stochastic gradient descent.

    Its other parameters and attributes are those of `SGDClassifier`, less `class_weight` and
    `classes_`, and `coef_` is a vector.

    Parameters
    ----------
    loss : {"squared_error", "huber", "epsilon_insensitive", "squared_epsilon_insensitive"}
        The default is "squared_error". The second and third resist outliers.
    learning_rate : str, default="invscaling"
        As for `SGDClassifier`.
    power_t : float, default=0.25
        The exponent of "invscaling".

    Examples
    --------
    >>> import numpy as np
    >>> from brisklearn.linear_model import SGDRegressor
    >>> X = np.random.default_rng(0).normal(size=(2000, 2))
    >>> SGDRegressor(random_state=0).fit(X, 3 * X[:, 0] - X[:, 1]).coef_.round(1)
    array([ 3., -1.])
    """

    _rules: ClassVar = BaseSGD._rules | {"loss": one_of(*_REGRESSION_LOSSES)}
    _sklearn_class = "linear_model.SGDRegressor"
    _passive_aggressive_loss = "epsilon_insensitive"

    def __init__(
        self,
        loss: str = "squared_error",
        *,
        penalty: str | None = "l2",
        alpha: float = 0.0001,
        l1_ratio: float | None = 0.15,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        tol: float | None = 1e-3,
        shuffle: bool = True,
        verbose: bool | int = 0,
        epsilon: float = 0.1,
        n_jobs: int | None = None,
        random_state: RandomStateLike = None,
        learning_rate: str = "invscaling",
        eta0: float = 0.01,
        power_t: float = 0.25,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        warm_start: bool = False,
        average: bool | int = False,
    ) -> None:
        self.loss = loss
        self.penalty = penalty
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol
        self.shuffle = shuffle
        self.verbose = verbose
        self.epsilon = epsilon
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.learning_rate = learning_rate
        self.eta0 = eta0
        self.power_t = power_t
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.warm_start = warm_start
        self.average = average

    @fitting
    def fit(
        self,
        X: MatrixLike,
        y: ArrayLike,
        coef_init: ArrayLike | None = None,
        intercept_init: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from these rows, starting at zero or at the given weights and intercepts."""
        matrix = training_features(self, X, any_order=True)
        problem = self._problem(matrix, y, sample_weight)
        self._train(problem, self._start(problem, coef_init, intercept_init, resume=self.warm_start), partial=False)
        return self

    @fitting
    def partial_fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Go on learning, for one epoch over these rows."""
        problem = self._problem(self._streamed_features(X), y, sample_weight)
        self._train(problem, self._start(problem, None, None, resume=True), partial=True)
        return self

    def _problem(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None) -> Problem:
        targets, weights = regression_targets(y, X.shape[0]), sample_weights(sample_weight, X.shape[0])
        return Problem(X, targets, weights, rows_that_count(X, weights, self.n_jobs))
