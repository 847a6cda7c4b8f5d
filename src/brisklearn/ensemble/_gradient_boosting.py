"""Gradient boosting: its losses, and the constant that each starts from."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import ensemble as sklearn_ensembles
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.utils.validation import check_is_fitted

from brisklearn._base.call import native_call
from brisklearn._base.incremental import encode_known_labels
from brisklearn._base.parameters import NONE, Rule, one_of, real
from brisklearn._base.types import Float64Array, IndexArray, MatrixLike, RandomStateLike
from brisklearn._base.validation import encode_labels
from brisklearn._native import linalg
from brisklearn.ensemble._boosting_rounds import BaseGradientBoosting
from brisklearn.tree._growth import target_values


def _init_rule(method: str) -> Rule:
    has_methods = Rule(lambda init: hasattr(init, "fit") and hasattr(init, method), f"an estimator with {method}")
    return NONE | one_of("zero") | has_methods


class GradientBoostingClassifier(ClassifierMixin, BaseGradientBoosting):
    """Gradient boosting (Friedman, 2001) for classes, with exact splits.

    Parameters
    ----------
    loss : {"log_loss", "exponential"}, default="log_loss"
        What to minimise. The second is for two classes only.
    learning_rate : float, default=0.1
        The factor that shrinks each tree.
    n_estimators : int, default=100
        The most rounds. With more than two classes, a round grows a tree for each.
    subsample : float, default=1.0
        The share of the rows that a round draws, without replacement.
    init : estimator or "zero", optional
        The predictions to start from. By default, the best constant.
    n_iter_no_change : int, optional
        Hold rows out, and stop once their loss is no lower than in any of this many rounds before.
    validation_fraction : float, default=0.1
        The share of the rows held out for that.
    tol : float, default=1e-4
        The least fall in their loss that counts.
    warm_start : bool, default=False
        Whether `fit` keeps the rounds that there are, and adds to them up to `n_estimators`.
    criterion : {"deprecated", "friedman_mse", "squared_error"}, default="deprecated"
        All choose the same splits.
    max_features : int, float, "sqrt" or "log2", optional
        How many columns to draw at each node.
    max_depth : int or None, default=3
        The most tests on a path.
    min_samples_split : int or float, default=2
        The fewest rows in a node that is split, or that share of all the rows.
    min_samples_leaf : int or float, default=1
        The same for a leaf.
    min_weight_fraction_leaf : float, default=0
        The least share of the total weight in a leaf.
    max_leaf_nodes : int, optional
        The most leaves in a tree, which then grows best first.
    min_impurity_decrease : float, default=0
        The least fall in a tree's mean impurity that a split must bring.
    ccp_alpha : float, default=0
        The cost of a leaf in cost-complexity pruning.
    max_bins : int, optional
        Cut each dense numeric column into at most this many bins, for speed. By default splits are exact.
    categorical_features : array of bool, int or str, optional
        Columns that are categorical besides a frame's strings, categories and booleans.
    random_state : int or NumPy random generator, optional
        Seeds the draws of rows and columns.
    n_jobs : int, optional
        The most threads to use.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    estimators_ : ndarray of DecisionTreeRegressor, of shape (n_estimators_, n_trees_per_iteration_)
        The trees, made on first access.
    n_estimators_ : int
        The number of rounds.
    train_score_ : ndarray
        After each round, the loss on the rows that it saw.
    oob_scores_, oob_improvement_ : ndarray
        With `subsample` below 1, the loss on the other rows, and its fall since the round before.
    classes_ : ndarray
        The sorted labels.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from brisklearn.ensemble import GradientBoostingClassifier
    >>> X, y = load_wine(return_X_y=True)
    >>> GradientBoostingClassifier(max_depth=1).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9
    True
    """

    _rules: ClassVar[dict[str, Rule]] = {
        **BaseGradientBoosting._rules,
        "loss": one_of("log_loss", "exponential"),
        "init": _init_rule("predict_proba"),
    }

    classes_: NDArray[Any]

    def __init__(
        self,
        *,
        loss: str = "log_loss",
        learning_rate: float = 0.1,
        n_estimators: int = 100,
        subsample: float = 1.0,
        criterion: str = "deprecated",
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_depth: int | None = 3,
        min_impurity_decrease: float = 0.0,
        init: Any = None,
        random_state: RandomStateLike = None,
        max_features: float | str | None = None,
        verbose: bool | int = 0,
        max_leaf_nodes: int | None = None,
        warm_start: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        ccp_alpha: float = 0.0,
        max_bins: int | None = None,
        categorical_features: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.loss = loss
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.subsample = subsample
        self.criterion = criterion
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_depth = max_depth
        self.min_impurity_decrease = min_impurity_decrease
        self.init = init
        self.random_state = random_state
        self.max_features = max_features
        self.verbose = verbose
        self.max_leaf_nodes = max_leaf_nodes
        self.warm_start = warm_start
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.ccp_alpha = ccp_alpha
        self.max_bins = max_bins
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs

    def _encode_targets(self, y: ArrayLike, weights: Float64Array | None, rows: int) -> NDArray[Any]:
        if self._is_warm:
            labels = encode_known_labels(y, rows, self.classes_)
        else:
            self.classes_, labels = encode_labels(y, rows)
            self.n_classes_ = len(self.classes_)
        if np.count_nonzero(np.bincount(labels, weights)) < 2:
            raise ValueError("Boosting needs at least 2 classes, but y has only 1 class among the rows with weight.")
        if self.n_classes_ > 2 and self.loss == "exponential":
            raise ValueError(f"loss='exponential' is for two classes, but y has {self.n_classes_}. Use 'log_loss'.")
        self.n_trees_per_iteration_ = self.n_classes_ if self.n_classes_ > 2 else 1
        return labels

    def _kernel_loss(self) -> str:
        return "multinomial" if self.n_classes_ > 2 else "binomial" if self.loss == "log_loss" else "exponential"

    def _best_constant(self, targets: NDArray[Any], weights: Float64Array | None) -> Float64Array:
        totals = np.bincount(targets, weights, self.n_classes_)
        return self._scores_of(totals[None] / totals.sum()).ravel()

    def _constant_estimator(self, scores: Float64Array) -> Any:
        shares = self._probabilities_of(scores[None])[0]
        return DummyClassifier().fit(np.zeros((len(shares), self.n_features_in_)), np.arange(len(shares)), shares)

    def _scores_by(self, estimator: Any, X: MatrixLike) -> Float64Array:
        return self._scores_of(estimator.predict_proba(X))

    @property
    def _log_odds_a_score(self) -> float:
        return 2.0 if self._loss == "exponential" else 1.0

    def _scores_of(self, probabilities: Float64Array) -> Float64Array:
        logs = np.log(np.maximum(probabilities, np.finfo(np.float64).eps, dtype=np.float64))
        if self.n_classes_ > 2:
            return np.asarray(logs - logs.mean(axis=1, keepdims=True))
        return np.asarray(np.diff(logs) / self._log_odds_a_score)

    def _probabilities_of(self, scores: Float64Array, *, log: bool = False) -> Float64Array:
        return np.asarray(linalg.softmax(native_call(self.n_jobs), self._log_odds_a_score * scores, logarithms=log))

    def _classes_of(self, scores: Float64Array) -> NDArray[Any]:
        return self.classes_.take(scores.argmax(axis=1) if self.n_classes_ > 2 else scores[:, 0] >= 0)

    def decision_function(self, X: MatrixLike) -> Float64Array:
        """Return each class's score, or with two classes only the second's."""
        scores = self._scores(X)
        return scores if self.n_classes_ > 2 else scores[:, 0]

    def predict(self, X: MatrixLike) -> NDArray[Any]:
        """Return the likeliest class of each row."""
        return self._classes_of(self._scores(X))

    def predict_proba(self, X: MatrixLike) -> Float64Array:
        """Return the probability of each class."""
        return self._probabilities_of(self._scores(X))

    def predict_log_proba(self, X: MatrixLike) -> Float64Array:
        """Return their logarithms."""
        return self._probabilities_of(self._scores(X), log=True)

    def staged_decision_function(self, X: MatrixLike) -> Iterator[Float64Array]:
        """Yield the scores after each round, with a column for each tree of a round."""
        return self._staged_scores(X)

    def staged_predict(self, X: MatrixLike) -> Iterator[NDArray[Any]]:
        """Yield the classes predicted after each round."""
        return map(self._classes_of, self._staged_scores(X))

    def staged_predict_proba(self, X: MatrixLike) -> Iterator[Float64Array]:
        """Yield the probabilities after each round."""
        return map(self._probabilities_of, self._staged_scores(X))

    def apply(self, X: MatrixLike) -> IndexArray:
        """Return the node number of each row's leaf, by round and by tree of the round."""
        return self._leaves(X).reshape(-1, self.n_estimators_, self.n_trees_per_iteration_)

    def to_sklearn(self) -> Any:
        """Return scikit-learn's model with the same trees, or raise ValueError if it cannot express them."""
        check_is_fitted(self)
        return self._to_sklearn(sklearn_ensembles.GradientBoostingClassifier, np.arange(self.n_classes_).repeat(2))


class GradientBoostingRegressor(RegressorMixin, BaseGradientBoosting):
    """Gradient boosting (Friedman, 2001) for a number, with exact splits.

    The attributes, and the parameters not listed here, are those of `GradientBoostingClassifier`.

    Parameters
    ----------
    loss : {"squared_error", "absolute_error", "huber", "quantile"}, default="squared_error"
        What to minimise.
    alpha : float, default=0.9
        The quantile to predict, or for Huber's loss the share of the residuals that are squared.

    Examples
    --------
    >>> from brisklearn.ensemble import GradientBoostingRegressor
    >>> X, y = [[0]] * 5 + [[1]] * 5, [1, 2, 3, 4, 900, 11, 12, 13, 14, 15]
    >>> GradientBoostingRegressor(loss="absolute_error").fit(X, y).predict([[0], [1]]).round()
    array([ 3., 13.])
    """

    _rules: ClassVar[dict[str, Rule]] = {
        **BaseGradientBoosting._rules,
        "loss": one_of("squared_error", "absolute_error", "huber", "quantile"),
        "init": _init_rule("predict"),
        "alpha": real(0, 1, "()"),
    }

    def __init__(
        self,
        *,
        loss: str = "squared_error",
        learning_rate: float = 0.1,
        n_estimators: int = 100,
        subsample: float = 1.0,
        criterion: str = "deprecated",
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_depth: int | None = 3,
        min_impurity_decrease: float = 0.0,
        init: Any = None,
        random_state: RandomStateLike = None,
        max_features: float | str | None = None,
        alpha: float = 0.9,
        verbose: bool | int = 0,
        max_leaf_nodes: int | None = None,
        warm_start: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        ccp_alpha: float = 0.0,
        max_bins: int | None = None,
        categorical_features: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.loss = loss
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.subsample = subsample
        self.criterion = criterion
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_depth = max_depth
        self.min_impurity_decrease = min_impurity_decrease
        self.init = init
        self.random_state = random_state
        self.max_features = max_features
        self.alpha = alpha
        self.verbose = verbose
        self.max_leaf_nodes = max_leaf_nodes
        self.warm_start = warm_start
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.ccp_alpha = ccp_alpha
        self.max_bins = max_bins
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs

    def _encode_targets(self, y: ArrayLike, weights: Float64Array | None, rows: int) -> NDArray[Any]:
        self.n_trees_per_iteration_ = 1
        return target_values(y, rows, several=False)

    def _kernel_loss(self) -> str:
        return self.loss

    def _best_constant(self, targets: NDArray[Any], weights: Float64Array | None) -> Float64Array:
        if self.loss == "squared_error":
            return np.array([np.average(targets, weights=weights)])
        return np.array([_quantile(targets, weights, self.alpha if self.loss == "quantile" else 0.5)])

    def _constant_estimator(self, scores: Float64Array) -> Any:
        return DummyRegressor().fit(np.zeros((1, self.n_features_in_)), scores)

    def _scores_by(self, estimator: Any, X: MatrixLike) -> Float64Array:
        return np.array(estimator.predict(X), np.float64).reshape(-1, 1)

    def predict(self, X: MatrixLike) -> Float64Array:
        """Return the initial prediction plus that of every tree."""
        return self._scores(X)[:, 0]

    def staged_predict(self, X: MatrixLike) -> Iterator[Float64Array]:
        """Yield the predictions after each round."""
        return (scores[:, 0] for scores in self._staged_scores(X))

    def apply(self, X: MatrixLike) -> IndexArray:
        """Return the node number of each row's leaf, with a column for each tree."""
        return self._leaves(X)

    def to_sklearn(self) -> Any:
        """Return scikit-learn's model with the same trees, or raise ValueError if it cannot express them."""
        check_is_fitted(self)
        return self._to_sklearn(sklearn_ensembles.GradientBoostingRegressor, [0.0, 0.0])


def _quantile(values: Float64Array, weights: Float64Array | None, share: float) -> float:
    """Interpolate between neighbours as NumPy does, if the weights can be read as repeats."""
    if weights is None:
        return float(np.quantile(values, share))
    if (weights % 1).any():
        return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))
    order = np.argsort(values)
    ends = weights[order].cumsum()
    position = share * (ends[-1] - 1)
    low, high = values[order[np.searchsorted(ends, np.array([np.floor(position), np.ceil(position)]), "right")]]
    return float(low + position % 1 * (high - low))
