"""What the tree estimators share: all but the way that they grow and prune."""

from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.metadata_routing import UNUSED
from sklearn.utils.validation import check_is_fitted

from brisklearn._base.call import native_call
from brisklearn._base.estimator import Estimator, fitting
from brisklearn._base.parameters import CLASS_WEIGHT, N_JOBS, VERBOSE, Rule
from brisklearn._base.types import Float64Array, IndexArray, Matrix, MatrixLike, SparseMatrix
from brisklearn._base.validation import encode_labels, row_weights
from brisklearn._native import tree as kernels
from brisklearn.tree._encoding import CATEGORICAL_FEATURES, query_table, training_table
from brisklearn.tree._growth import STOPPING_RULES, Growth, Targets, growth_options
from brisklearn.tree._outputs import class_shares, count_classes, likeliest_classes, log_shares
from brisklearn.tree._to_sklearn import to_sklearn
from brisklearn.tree._tree import Tree


class BaseTree(Estimator):
    """A decision tree. Its methods accept scikit-learn's hint `check_input`, and check in any case."""

    _rules: ClassVar[dict[str, Rule]] = {
        "max_depth": STOPPING_RULES["max_depth"],
        "min_samples_split": STOPPING_RULES["min_samples_split"],
        "min_samples_leaf": STOPPING_RULES["min_samples_leaf"],
        "categorical_features": CATEGORICAL_FEATURES,
        "n_jobs": N_JOBS,
        "verbose": VERBOSE,
    }
    _shares_missing: ClassVar[bool] = False
    __metadata_request__fit: ClassVar = {"check_input": UNUSED}
    __metadata_request__predict: ClassVar = {"check_input": UNUSED}
    __metadata_request__predict_proba: ClassVar = {"check_input": UNUSED}

    n_jobs: int | None

    @fitting
    def fit(
        self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None, check_input: bool = True
    ) -> Self:
        """Grow the tree on an array, a sparse matrix or a frame. Rows of weight zero take no part."""
        table = training_table(self, X)
        targets = self._targets(y, sample_weight, table.shape[0])
        growth = growth_options(vars(self), targets.count_rows(table), table.shape[1])
        self.max_features_ = growth.max_features
        self._hold(self._grow(table, targets, growth))
        return self

    def _hold(self, tree: Tree) -> None:
        self.tree_, self.n_outputs_ = tree, tree.n_outputs

    def _targets(self, y: ArrayLike, sample_weight: ArrayLike | None, rows: int) -> Targets:
        raise NotImplementedError

    def _grow(self, X: Matrix, targets: Targets, growth: Growth) -> Tree:
        raise NotImplementedError

    def _values(self, X: MatrixLike) -> Float64Array:
        table = query_table(self, X, any_order=True)
        return kernels.predict(native_call(self.n_jobs), self.tree_.arrays, table, self._shares_missing)

    def apply(self, X: MatrixLike, check_input: bool = True) -> IndexArray:
        """Return the node number of each row's leaf."""
        table = query_table(self, X, any_order=True)
        return self.tree_.find_leaves(table, self.n_jobs)

    def decision_path(self, X: MatrixLike, check_input: bool = True) -> SparseMatrix:
        """Return a CSR matrix with a 1 for each node that each row passes through."""
        table = query_table(self, X, any_order=True)
        return self.tree_.trace_paths(table, self.n_jobs)

    def get_depth(self) -> int:
        """Return the number of tests on the longest path."""
        check_is_fitted(self)
        return self.tree_.max_depth

    def get_n_leaves(self) -> int:
        """Return the number of leaves."""
        check_is_fitted(self)
        return self.tree_.n_leaves

    @property
    def feature_importances_(self) -> Float64Array:
        """Each column's share of the fall in impurity."""
        check_is_fitted(self)
        return self.tree_.compute_feature_importances()

    def to_sklearn(self) -> Any:
        """Return scikit-learn's estimator with the same tree, for tools that know models by their class.

        Raises ValueError if scikit-learn cannot express the tree.
        """
        check_is_fitted(self)
        return to_sklearn(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


class BaseTreeClassifier(ClassifierMixin, BaseTree):
    """A decision tree whose leaves hold the shares of classes."""

    _rules: ClassVar[dict[str, Rule]] = BaseTree._rules | {"class_weight": CLASS_WEIGHT}

    class_weight: Any
    classes_: Any

    def _targets(self, y: ArrayLike, sample_weight: ArrayLike | None, rows: int) -> Targets:
        self.classes_, labels = encode_labels(y, rows)
        weights = row_weights(sample_weight, self.class_weight, self.classes_, labels)
        return Targets(len(self.classes_), labels=labels, weights=weights)

    def _hold(self, tree: Tree) -> None:
        self.n_classes_ = count_classes(self.classes_)
        if not isinstance(self.n_classes_, int):
            tree.split_outputs(self.n_classes_)
        super()._hold(tree)

    def predict(self, X: MatrixLike, check_input: bool = True) -> NDArray[Any]:
        """Return the likeliest class of each row, or the first of those that are equally likely."""
        if self._shares_missing:
            return likeliest_classes(self._values(X), self.classes_)
        leaves, values = self.apply(X), self.tree_.value.reshape(self.tree_.node_count, -1)
        if len(leaves) < len(values):
            return likeliest_classes(values.take(leaves, axis=0), self.classes_)
        return likeliest_classes(values, self.classes_).take(leaves, axis=0)

    def predict_proba(self, X: MatrixLike, check_input: bool = True) -> Any:
        """Return the classes' shares of the training weight in each row's leaf: in a list, for several outputs."""
        return class_shares(self._values(X), self.classes_)

    def predict_log_proba(self, X: MatrixLike) -> Any:
        """Return their logarithms."""
        return log_shares(self.predict_proba(X))


def adopt_tree(estimator: BaseTree, tree: Tree, ensemble: Estimator) -> BaseTree:
    """Make an unfitted estimator hold a tree that was grown on an ensemble's table."""
    for name in ("n_features_in_", "feature_names_in_", "is_categorical_", "categories_"):
        if hasattr(ensemble, name):
            setattr(estimator, name, getattr(ensemble, name))
    if isinstance(estimator, BaseTreeClassifier):
        estimator.classes_ = ensemble.classes_
    estimator.max_features_ = growth_options(vars(estimator), 1, tree.n_features).max_features
    estimator._hold(tree)
    return estimator
