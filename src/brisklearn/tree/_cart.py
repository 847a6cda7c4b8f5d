"""Classification and regression trees, with scikit-learn's parameters."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin, clone
from sklearn.utils import Bunch, Tags

from brisklearn._base.parameters import RANDOM_STATE, Rule, integer, one_of
from brisklearn._base.seeds import draw_seed
from brisklearn._base.types import Float64Array, Matrix, MatrixLike, RandomStateLike
from brisklearn._base.validation import sample_weights
from brisklearn._native import tree as kernels
from brisklearn.tree._estimator import BaseTree, BaseTreeClassifier
from brisklearn.tree._growth import (
    CLASS_CRITERION,
    MONOTONIC_CST,
    REGRESSION_CRITERION,
    STOPPING_RULES,
    Growth,
    Targets,
    grow_tree,
    target_values,
)
from brisklearn.tree._outputs import CLASS_WEIGHTS, class_targets
from brisklearn.tree._tree import Tree


class _Cart(BaseTree):
    _rules: ClassVar[dict[str, Rule]] = {
        **BaseTree._rules,
        **STOPPING_RULES,
        "splitter": one_of("best", "random"),
        "random_state": RANDOM_STATE | integer(0, 2**64 - 1),  # the seeds of a forest's trees
        "monotonic_cst": MONOTONIC_CST,
    }

    def _grow(self, X: Matrix, targets: Targets, growth: Growth) -> Tree:
        is_random = growth.random_cuts or growth.max_features != X.shape[1]
        seed = draw_seed(self.random_state) if is_random else 0
        return grow_tree(X, self.is_categorical_, targets, growth, seed=seed, n_jobs=self.n_jobs, verbose=self.verbose)

    def cost_complexity_pruning_path(
        self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Bunch:
        """Grow a tree, and return each of the `ccp_alphas` that prunes it further, with its leaves' `impurities`."""
        tree = clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight).tree_
        alphas, rises = kernels.weakest_links(tree.arrays, tree.n_features)
        unpruned = max(tree.impurity[0] - rises.sum(), 0)
        return Bunch(ccp_alphas=np.r_[0, alphas], impurities=np.r_[unpruned, rises].cumsum())


class DecisionTreeClassifier(MultiOutputMixin, BaseTreeClassifier, _Cart):
    """A CART classifier (Breiman, Friedman, Olshen and Stone, 1984) with exact splits, for one output or several.

    Parameters
    ----------
    criterion : {"gini", "entropy", "log_loss"}, default="gini"
        The impurity. The last two both mean information gain.
    splitter : {"best", "random"}, default="best"
        Whether to try every cut in each column, or one at random.
    max_depth : int, optional
        The most tests on a path.
    min_samples_split : int or float, default=2
        The fewest rows in a node that is split, or that share of all the rows.
    min_samples_leaf : int or float, default=1
        The same for a leaf.
    min_weight_fraction_leaf : float, default=0
        The least share of the total weight in a leaf.
    max_features : int, float, "sqrt" or "log2", optional
        How many columns to draw at each node. More are drawn if none of them can split it.
    random_state : int or NumPy random generator, optional
        Seeds those draws and the random cuts. Nothing else is random.
    max_leaf_nodes : int, optional
        The most leaves. The tree then grows best first.
    min_impurity_decrease : float, default=0
        The least fall in the tree's mean impurity that a split must bring.
    class_weight : dict, list of dict or "balanced", optional
        A factor for the weights of each class's rows. Several outputs take a dict each.
    ccp_alpha : float, default=0
        The cost of a leaf in cost-complexity pruning.
    monotonic_cst : array of -1, 0 and 1, optional
        Whether the second of two classes' probability may only fall, is free, or may only rise with each column.
    categorical_features : array of bool, int or str, optional
        Columns that are categorical besides a frame's strings, categories and booleans.
    n_jobs : int, optional
        The most threads to use.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    tree_ : Tree
        The nodes, as scikit-learn's arrays.
    classes_ : ndarray or list of ndarray
        The sorted labels, or those of each output.
    categories_ : dict of int to ndarray
        The sorted levels of each categorical column.
    is_categorical_ : ndarray of bool, or None
        Which columns are categorical, if any are.

    Examples
    --------
    >>> from brisklearn.tree import DecisionTreeClassifier
    >>> X = [["red", 1.0], ["green", 2.0], ["blue", 3.0], ["grey", 4.0]]
    >>> model = DecisionTreeClassifier(categorical_features=[0]).fit(X, ["go", "stop", "go", "stop"])
    >>> model.get_n_leaves(), model.predict([["blue", 2.0]]).tolist()
    (2, ['go'])
    """

    _rules: ClassVar[dict[str, Rule]] = (
        BaseTreeClassifier._rules | _Cart._rules | {"criterion": CLASS_CRITERION, "class_weight": CLASS_WEIGHTS}
    )

    def __init__(
        self,
        *,
        criterion: str = "gini",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        random_state: RandomStateLike = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        class_weight: dict[Any, float] | list[dict[Any, float]] | str | None = None,
        ccp_alpha: float = 0.0,
        monotonic_cst: ArrayLike | None = None,
        categorical_features: Any = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.criterion = criterion
        self.splitter = splitter
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.random_state = random_state
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.class_weight = class_weight
        self.ccp_alpha = ccp_alpha
        self.monotonic_cst = monotonic_cst
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _targets(self, y: ArrayLike, sample_weight: ArrayLike | None, rows: int) -> Targets:
        self.classes_, targets = class_targets(y, sample_weight, self.class_weight, rows)
        return targets

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


class DecisionTreeRegressor(MultiOutputMixin, RegressorMixin, _Cart):
    """A CART regressor (Breiman, Friedman, Olshen and Stone, 1984) with exact splits, for one target or several.

    Parameters
    ----------
    criterion : {"squared_error", "friedman_mse", "absolute_error", "poisson"}, default="squared_error"
        The impurity: the variance, under either name; the mean distance from the median; or half the
        mean Poisson deviance, for targets that are not negative.
    splitter : {"best", "random"}, default="best"
        Whether to try every cut in each column, or one at random.
    max_depth : int, optional
        The most tests on a path.
    min_samples_split : int or float, default=2
        The fewest rows in a node that is split, or that share of all the rows.
    min_samples_leaf : int or float, default=1
        The same for a leaf.
    min_weight_fraction_leaf : float, default=0
        The least share of the total weight in a leaf.
    max_features : int, float, "sqrt" or "log2", optional
        How many columns to draw at each node. More are drawn if none of them can split it.
    random_state : int or NumPy random generator, optional
        Seeds those draws and the random cuts. Nothing else is random.
    max_leaf_nodes : int, optional
        The most leaves. The tree then grows best first.
    min_impurity_decrease : float, default=0
        The least fall in the tree's mean impurity that a split must bring.
    ccp_alpha : float, default=0
        The cost of a leaf in cost-complexity pruning.
    monotonic_cst : array of -1, 0 and 1, optional
        Whether the prediction of one target may only fall, is free, or may only rise with each column.
    categorical_features : array of bool, int or str, optional
        Columns that are categorical besides a frame's strings, categories and booleans.
    n_jobs : int, optional
        The most threads to use.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    tree_ : Tree
        The nodes, as scikit-learn's arrays.
    categories_ : dict of int to ndarray
        The sorted levels of each categorical column.
    is_categorical_ : ndarray of bool, or None
        Which columns are categorical, if any are.

    Examples
    --------
    >>> from brisklearn.tree import DecisionTreeRegressor
    >>> model = DecisionTreeRegressor(max_depth=1).fit([[0], [1], [2], [float("nan")]], [1, 3, 14, 16])
    >>> model.predict([[0.5], [7]])
    array([ 2., 15.])
    """

    _rules: ClassVar[dict[str, Rule]] = _Cart._rules | {"criterion": REGRESSION_CRITERION}

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        random_state: RandomStateLike = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        monotonic_cst: ArrayLike | None = None,
        categorical_features: Any = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.criterion = criterion
        self.splitter = splitter
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.random_state = random_state
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.ccp_alpha = ccp_alpha
        self.monotonic_cst = monotonic_cst
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _targets(self, y: ArrayLike, sample_weight: ArrayLike | None, rows: int) -> Targets:
        values = target_values(y, rows, several=True, criterion=self.criterion)
        return Targets(values.size // rows, values=values, weights=sample_weights(sample_weight, rows))

    def predict(self, X: MatrixLike, check_input: bool = True) -> Float64Array:
        """Return the mean target of the training rows in each row's leaf, or under absolute error their median."""
        values = self._values(X)
        return values[:, 0] if self.n_outputs_ == 1 else values
