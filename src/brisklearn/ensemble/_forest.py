"""Random forests."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import ensemble as sklearn_ensembles
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import Tags

from brisklearn._base.parameters import Rule, one_of
from brisklearn._base.types import Float64Array, IndexArray, MatrixLike, RandomStateLike
from brisklearn._base.validation import sample_weights
from brisklearn.ensemble._forest_base import BaseForest
from brisklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from brisklearn.tree._growth import CLASS_CRITERION, REGRESSION_CRITERION, Targets, target_values
from brisklearn.tree._outputs import (
    CLASS_WEIGHTS,
    class_shares,
    class_targets,
    count_classes,
    likeliest_classes,
    log_shares,
)


def _share_wholly_right(truth: NDArray[Any], predicted: NDArray[Any]) -> float:
    """Return the accuracy, which `accuracy_score` refuses for several outputs of more than two classes."""
    return float((truth == predicted).reshape(len(truth), -1).all(axis=1).mean())


class RandomForestClassifier(ClassifierMixin, BaseForest):
    """A random forest (Breiman, 2001) of classification trees with exact splits, for one output or several.

    Parameters
    ----------
    n_estimators : int, default=100
        The number of trees.
    criterion : {"gini", "entropy", "log_loss"}, default="gini"
        The impurity. The last two both mean information gain.
    max_features : int, float, "sqrt", "log2" or None, default="sqrt"
        How many columns to draw at each node. None takes them all, which is plain bagging.
    bootstrap : bool, default=True
        Whether each tree draws its rows with replacement, or sees them all.
    max_samples : int or float, optional
        The draws for each tree, or that multiple of the rows that have weight. By default, one a row.
    oob_score : bool or callable, default=False
        Whether to score each row by the trees that did not draw it, or a metric to do so with.
    class_weight : dict, list of dict, "balanced" or "balanced_subsample", optional
        A factor for the weights of each class's rows, with a dict an output. The last balances each tree's own sample.
    warm_start : bool, default=False
        Whether `fit` keeps the trees that there are, and adds to them up to `n_estimators`.
    max_depth : int, optional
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
    monotonic_cst : array of int, optional
        For each column, whether the second of two classes must not grow less likely with it (1), or more (-1).
    random_state : int or NumPy random generator, optional
        Seeds the draws of rows and columns.
    n_jobs : int, optional
        The most threads to use.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    estimators_ : tuple of DecisionTreeClassifier
        The trees, made on first access.
    classes_ : ndarray, or list of ndarray
        The sorted labels, of each output if there are several.
    oob_decision_function_ : ndarray of shape (n_samples, n_classes)
        The out-of-bag probabilities, or NaN for a row that every tree drew. Several outputs add a last axis.
    oob_score_ : float
        The share of rows that they get wholly right, or their score by the given metric, which sees classes
        as positions in `classes_`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from brisklearn.ensemble import RandomForestClassifier
    >>> forest = RandomForestClassifier(oob_score=True, random_state=0).fit(*load_wine(return_X_y=True))
    >>> forest.oob_score_ > 0.95
    True
    """

    _rules: ClassVar[dict[str, Rule]] = {
        **BaseForest._rules,
        "criterion": CLASS_CRITERION,
        "class_weight": CLASS_WEIGHTS | one_of("balanced_subsample"),
    }
    _tree_kind = DecisionTreeClassifier

    classes_: Any

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: bool | Callable[..., float] = False,
        n_jobs: int | None = None,
        random_state: RandomStateLike = None,
        verbose: bool | int = 0,
        warm_start: bool = False,
        class_weight: dict[Any, float] | list[dict[Any, float]] | str | None = None,
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
        monotonic_cst: ArrayLike | None = None,
        max_bins: int | None = None,
        categorical_features: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.bootstrap = bootstrap
        self.oob_score = oob_score
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.warm_start = warm_start
        self.class_weight = class_weight
        self.ccp_alpha = ccp_alpha
        self.max_samples = max_samples
        self.monotonic_cst = monotonic_cst
        self.max_bins = max_bins
        self.categorical_features = categorical_features

    @property
    def _balances_samples(self) -> bool:
        return self.bootstrap and self.class_weight == "balanced_subsample"

    def _targets(self, y: ArrayLike, sample_weight: ArrayLike | None, rows: int) -> Targets:
        class_weight, known = self.class_weight, self.classes_ if self._is_warm else None
        if class_weight == "balanced_subsample":
            class_weight = None if self.bootstrap else "balanced"
        self.classes_, targets = class_targets(y, sample_weight, class_weight, rows, known)
        self.n_classes_, self.n_outputs_ = count_classes(self.classes_), targets.outputs
        return targets

    def _set_out_of_bag(self, means: Float64Array, targets: Targets, scored: IndexArray) -> None:
        metric = self.oob_score if callable(self.oob_score) else _share_wholly_right
        shares = means if self.n_outputs_ == 1 else means.reshape(len(means), self.n_outputs_, -1).swapaxes(1, 2)
        truth, predicted = np.asarray(targets.labels)[scored], shares[scored].argmax(axis=1)
        self.oob_decision_function_ = shares
        self.oob_score_ = metric(truth, predicted) if len(scored) else np.nan

    def predict(self, X: MatrixLike) -> NDArray[Any]:
        """Return the likeliest class of each row, or the first of those that are equally likely."""
        return likeliest_classes(self._means(X), self.classes_)

    def predict_proba(self, X: MatrixLike) -> Any:
        """Return the mean of the trees' probabilities: in a list, for several outputs."""
        return class_shares(self._means(X), self.classes_)

    def predict_log_proba(self, X: MatrixLike) -> Any:
        """Return their logarithms."""
        return log_shares(self.predict_proba(X))

    def to_sklearn(self) -> Any:
        """Return scikit-learn's forest with the same trees, or raise ValueError if it cannot express them."""
        return self._to_sklearn(sklearn_ensembles.RandomForestClassifier)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


class RandomForestRegressor(RegressorMixin, BaseForest):
    """A random forest (Breiman, 2001) of regression trees with exact splits, for one target or several.

    The parameters not listed here are those of `RandomForestClassifier`, but for `class_weight`.

    Parameters
    ----------
    criterion : {"squared_error", "friedman_mse", "absolute_error", "poisson"}, default="squared_error"
        The impurity: the variance for the first two, the distance from the median, or half the Poisson deviance.
    max_features : int, float, "sqrt", "log2" or None, default=1.0
        How many columns to draw at each node. The default takes them all, which is plain bagging.
    monotonic_cst : array of int, optional
        For each column, whether the prediction must not fall with it (1), must not rise (-1), or is free (0).

    Attributes
    ----------
    estimators_ : tuple of DecisionTreeRegressor
        The trees, made on first access.
    oob_prediction_ : ndarray
        The out-of-bag predictions, or NaN for a row that every tree drew.
    oob_score_ : float
        Their R², or their score by the given metric.

    Examples
    --------
    >>> from brisklearn.ensemble import RandomForestRegressor
    >>> forest = RandomForestRegressor(random_state=0).fit([[x] for x in range(100)], range(100))
    >>> forest.predict([[20.2], [70.2]]).round()
    array([20., 70.])
    """

    _rules: ClassVar[dict[str, Rule]] = BaseForest._rules | {"criterion": REGRESSION_CRITERION}
    _tree_kind = DecisionTreeRegressor

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = 1.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: bool | Callable[..., float] = False,
        n_jobs: int | None = None,
        random_state: RandomStateLike = None,
        verbose: bool | int = 0,
        warm_start: bool = False,
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
        monotonic_cst: ArrayLike | None = None,
        max_bins: int | None = None,
        categorical_features: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.bootstrap = bootstrap
        self.oob_score = oob_score
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.warm_start = warm_start
        self.ccp_alpha = ccp_alpha
        self.max_samples = max_samples
        self.monotonic_cst = monotonic_cst
        self.max_bins = max_bins
        self.categorical_features = categorical_features

    def _targets(self, y: ArrayLike, sample_weight: ArrayLike | None, rows: int) -> Targets:
        values = target_values(y, rows, several=True, criterion=self.criterion).reshape(rows, -1)
        self.n_outputs_ = values.shape[1]
        return Targets(self.n_outputs_, values=values, weights=sample_weights(sample_weight, rows))

    def _shaped(self, values: Float64Array) -> Float64Array:
        return values[:, 0] if self.n_outputs_ == 1 else values

    def _set_out_of_bag(self, means: Float64Array, targets: Targets, scored: IndexArray) -> None:
        metric = self.oob_score if callable(self.oob_score) else r2_score
        truth = self._shaped(np.asarray(targets.values))
        self.oob_prediction_ = self._shaped(means)
        self.oob_score_ = metric(truth[scored], self.oob_prediction_[scored]) if len(scored) else np.nan

    def predict(self, X: MatrixLike) -> Float64Array:
        """Return the mean of the trees' predictions."""
        return self._shaped(self._means(X))

    def to_sklearn(self) -> Any:
        """Return scikit-learn's forest with the same trees, or raise ValueError if it cannot express them."""
        return self._to_sklearn(sklearn_ensembles.RandomForestRegressor)
