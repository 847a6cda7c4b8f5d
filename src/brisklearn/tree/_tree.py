"""A fitted tree."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from brisklearn._base.call import native_call
from brisklearn._base.types import Float64Array, IndexArray, Int32Array, Matrix, MatrixLike, SparseMatrix
from brisklearn._base.validation import as_matrix, csr_type
from brisklearn._native import tree as kernels

if TYPE_CHECKING:
    from brisklearn._native.tree import TreeArrays

# The kernels' `TreeNode`.
NODE_DTYPE = np.dtype(
    [
        ("threshold", np.float64),
        ("impurity", np.float64),
        ("weight", np.float64),
        ("left", np.int32),
        ("right", np.int32),
        ("feature", np.int32),
        ("rows", np.int32),
        ("subset", np.int32),
        ("missing_left", np.int16),
        ("missing_learnt", np.int16),
    ]
)
LEAF = -1
NO_SUBSET = -1


def _field(name: str, meaning: str) -> Any:
    return property(lambda tree: tree.nodes[name], doc=meaning)


class Tree:
    """The nodes of a fitted tree, as the arrays that scikit-learn's `tree_` has, and in its order.

    Saved models refer to this class by its module and name.

    Attributes
    ----------
    value : ndarray of shape (node_count, n_outputs, max_n_classes)
        The classes' shares of each node's weight, or what it predicts of each target.
    n_features : int
        The number of columns.
    """

    children_left = _field("left", "The left child of each node, or -1 at a leaf.")
    children_right = _field("right", "The right child of each node, or -1 at a leaf.")
    feature = _field("feature", "The column that each node tests, or -2 at a leaf.")
    threshold = _field("threshold", "The highest number that goes left, or NaN in a test on categories.")
    missing_go_to_left = _field("missing_left", "Whether a missing value goes left.")
    impurity = _field("impurity", "The impurity of each node's training rows.")
    n_node_samples = _field("rows", "The number of training rows that reached each node.")
    weighted_n_node_samples = _field("weight", "Their weight.")

    _class_counts: IndexArray | None = None  # of several outputs

    def __init__(self, arrays: "TreeArrays", n_features: int, *, classifies: bool, float32_misses: int = 0) -> None:
        words, values, self.subsets = arrays
        self.nodes: NDArray[np.void] = words.view(NODE_DTYPE)
        self.value = values.reshape((len(self.nodes), 1, -1) if classifies else (len(self.nodes), -1, 1))
        self.n_features = n_features
        self.float32_misses = float32_misses

    def __setstate__(self, state: dict[str, Any]) -> None:
        # NumPy restores plain arrays in this machine's byte order, but not arrays of records.
        vars(self).update(state, nodes=state["nodes"].astype(NODE_DTYPE, copy=False))

    def split_outputs(self, n_classes: IndexArray) -> None:
        """Read a classification tree's values as a block for each of several outputs."""
        self.value, self._class_counts = self.value.reshape(len(self.nodes), len(n_classes), -1), n_classes

    @property
    def arrays(self) -> "TreeArrays":
        """The tree as the kernels take it."""
        return self.nodes.view(np.uint64), self.value, self.subsets

    @property
    def node_count(self) -> int:
        """The number of nodes."""
        return len(self.nodes)

    capacity = node_count

    @property
    def n_leaves(self) -> int:
        """The number of leaves."""
        return (len(self.nodes) + 1) // 2

    @property
    def n_outputs(self) -> int:
        """The number of outputs or targets."""
        return int(self.value.shape[1])

    @property
    def max_n_classes(self) -> int:
        """The most classes of any output, or 1 in a regression tree."""
        return int(self.value.shape[2])

    @property
    def n_classes(self) -> IndexArray:
        """The number of each output's classes."""
        return np.full(
            self.n_outputs, self.max_n_classes if self._class_counts is None else self._class_counts, np.intp
        )

    @property
    def max_depth(self) -> int:
        """The number of tests on the longest path."""
        return int(kernels.depths(self.arrays, self.n_features).max())

    def apply(self, X: MatrixLike) -> IndexArray:
        """Return the leaf of each row of numbers and codes."""
        return self.find_leaves(as_matrix(X, any_order=True), None)

    def predict(self, X: MatrixLike) -> Float64Array:
        """Return the `value` of each row's leaf, without the axis of the outputs if there is only one."""
        values: Float64Array = self.value[self.apply(X)]
        return values[:, 0] if self.n_outputs == 1 else values

    def decision_path(self, X: MatrixLike) -> SparseMatrix:
        """Return a CSR matrix with a 1 for each node that each row passes through."""
        return self.trace_paths(as_matrix(X, any_order=True), None)

    def find_leaves(self, table: Matrix, n_jobs: int | None) -> IndexArray:
        """Do what `apply` does, with a checked table."""
        return kernels.leaves(native_call(n_jobs), self.arrays, table).astype(np.intp)

    def trace_paths(self, table: Matrix, n_jobs: int | None) -> SparseMatrix:
        """Do what `decision_path` does, with a checked table."""
        nodes, starts = kernels.paths(native_call(n_jobs), self.arrays, table)
        return csr_type()((np.ones(len(nodes), np.intp), nodes, starts), (len(starts) - 1, self.node_count))

    def left_codes(self, node: int) -> Int32Array | None:
        """Return the positions in `categories_` of the levels that a node sends left, if it tests categories."""
        begin = self.nodes["subset"][node]
        return None if begin == NO_SUBSET else self.subsets[begin + 1 : begin + 1 + self.subsets[begin]]

    def compute_node_depths(self) -> Int32Array:
        """Return the depth of each node, where the root's is 1."""
        return kernels.depths(self.arrays, self.n_features) + 1

    def compute_feature_importances(self, normalize: bool = True) -> Float64Array:
        """Return how far the tests on each column lower the impurity: as shares of the whole, if `normalize`."""
        risk = self.impurity * self.weighted_n_node_samples / self.weighted_n_node_samples[0]
        tests = self.children_left != LEAF
        gains = risk[tests] - risk[self.children_left[tests]] - risk[self.children_right[tests]]
        importances = np.bincount(self.feature[tests], np.maximum(gains, 0), self.n_features).astype(np.float64)
        return importances / importances.sum() if normalize and importances.any() else importances

    def collapsed(self, nodes: NDArray[np.integer[Any]]) -> "Tree":
        """Return a copy in which some nodes are leaves."""
        return self._with(kernels.collapse(self.arrays, self.n_features, nodes.astype(np.int32)))

    def pruned_by_mdl(self, strategy: str) -> "Tree":
        """Return the subtree of a classification tree that has the shortest description."""
        return self._with(kernels.prune_by_mdl(self.arrays, self.n_features, strategy))

    def _with(self, arrays: "TreeArrays") -> "Tree":
        return Tree(arrays, self.n_features, classifies=self.n_outputs == 1, float32_misses=self.float32_misses)
