"""A decision tree on numeric columns, in plain NumPy: sort once, grow breadth first, prune by description length."""

from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from brisklearn._base.types import Float64Array, FloatArray

# Gains this close, as a share of the node's impurity, are ties.
TIE = 1e-10


@dataclass
class Node:
    """A leaf, or a test ``X[:, feature] <= threshold`` with its two children."""

    weight: float
    value: Float64Array
    feature: int = -1
    threshold: float = np.nan
    children: tuple["Node", ...] = ()

    def count_leaves(self) -> int:
        """Count the leaves at and below this node."""
        return sum(child.count_leaves() for child in self.children) or 1


def _median(Y: Float64Array, w: Float64Array) -> Float64Array:
    """Return each column's weighted median, midway between two values that share the weight equally."""
    lower, upper = (sign * np.quantile(sign * Y, 0.5, axis=0, weights=w, method="inverted_cdf") for sign in (1, -1))
    return np.asarray((lower + upper) / 2)


def _prefix_risks(Y: Float64Array, w: Float64Array, criterion: str) -> Float64Array:
    """Return the weight times the impurity of each prefix of each list. The axes of `Y` are list, row and target."""
    weights, sums = w.cumsum(axis=1)[..., None], (w[..., None] * Y).cumsum(axis=1)
    if criterion == "poisson":  # which cannot predict zero
        risks = np.where(sums > 0, (w[..., None] * xlogy(Y, Y)).cumsum(axis=1) - xlogy(sums, sums / weights), np.inf)
    else:  # one of the targets is a median
        risks = np.full(Y.shape, np.inf)
        for candidate in Y[0]:
            np.minimum(risks, (w[..., None] * np.abs(Y - candidate)).cumsum(axis=1), out=risks)
    return np.asarray(risks.sum(axis=2))


def _gains(Y: Float64Array, w: Float64Array, criterion: str) -> tuple[Float64Array, float]:
    """Return how far each cut of each list lowers the impurity, and that impurity."""
    weight = w[0].sum()
    if criterion == "squared_error":
        residuals = Y - w[0] @ Y[0] / weight
        left_weights, left_sums = w.cumsum(axis=1)[:, :-1], (w[..., None] * residuals).cumsum(axis=1)[:, :-1]
        gains = np.square(left_sums).sum(axis=2) / (left_weights * (weight - left_weights))
        return gains, w[0] @ np.square(residuals[0]).sum(axis=1) / weight
    left, right = _prefix_risks(Y, w, criterion), _prefix_risks(Y[:, ::-1], w[:, ::-1], criterion)
    return (left[0, -1] - left[:, :-1] - right[:, -2::-1]) / weight, left[0, -1] / weight


def grow_tree(
    X: FloatArray,
    Y: Float64Array,
    weights: Float64Array | None = None,
    *,
    max_depth: int | None = None,
    criterion: str = "squared_error",
) -> Node:
    """Grow the tree that greedily lowers the "squared_error", "absolute_error" or "poisson" deviance of `Y`.

    That has a column for each target. With a 0 or 1 column for each class, squared error is the Gini impurity.
    Weights must be positive.
    """
    w = np.ones(len(X)) if weights is None else weights

    def leaf(rows: NDArray[np.intp]) -> Node:
        if criterion == "absolute_error":
            return Node(w[rows].sum(), _median(Y[rows], w[rows]))
        return Node(w[rows].sum(), np.average(Y[rows], axis=0, weights=w[rows]))

    # Row j of `lists` holds a node's rows in order of column j.
    lists = np.argsort(X.T, axis=1, kind="stable")
    root, goes_left = leaf(lists[0]), np.empty(len(X), bool)
    queue = deque([(root, lists, 0)])
    while queue:
        node, lists, depth = queue.popleft()
        if depth == max_depth or (Y[lists[0]] == Y[lists[0, 0]]).all():
            continue
        values = np.take_along_axis(X.T, lists, axis=1).astype(np.float64)
        gains, impurity = _gains(Y[lists], w[lists], criterion)
        gains[values[:, :-1] == values[:, 1:]] = -np.inf
        if gains.max() == -np.inf:
            continue

        node.feature, last = divmod(int(np.argmax(gains >= gains.max() - TIE * impurity)), gains.shape[1])
        node.threshold = values[node.feature, last : last + 2].mean()
        goes_left[lists[node.feature]] = np.arange(lists.shape[1]) <= last
        halves = [lists[goes_left[lists] == side].reshape(len(lists), -1) for side in (True, False)]
        node.children = tuple(leaf(half[0]) for half in halves)
        queue.extend((child, half, depth + 1) for child, half in zip(node.children, halves, strict=True))
    return root


def prune_by_mdl(node: Node) -> float:
    """Prune a classification tree in place by SLIQ's full strategy, and return its length in bits.

    A node, a test and a misclassified row cost one bit each.
    """
    as_leaf = 1 + node.weight * (1 - float(node.value.max()))
    as_test = 2 + sum(map(prune_by_mdl, node.children)) if node.children else np.inf
    if as_leaf < as_test + 1e-6:
        node.children = ()
    return min(as_leaf, as_test)


def predict(root: Node, X: FloatArray) -> Float64Array:
    """Return the value of each row's leaf."""
    values = np.empty((len(X), len(root.value)))
    stack = [(root, np.arange(len(X)))]
    while stack:
        node, rows = stack.pop()
        if node.children:
            left = X[rows, node.feature] <= np.float64(node.threshold)
            stack += zip(node.children, (rows[left], rows[~left]), strict=True)
        else:
            values[rows] = node.value
    return values


def fit_sliq(X: FloatArray, y: NDArray[Any], *, prune: bool = True) -> Node:
    """Grow a Gini tree, whose values are the shares of the sorted classes, and prune it fully."""
    root = grow_tree(X, (y[:, None] == np.unique(y)).astype(np.float64))
    if prune:
        prune_by_mdl(root)
    return root
