"""Measures of a binary classifier's scores, over all thresholds."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import isotonic_regression
from sklearn.utils.validation import column_or_1d

from brisklearn._base.types import Float64Array
from brisklearn._base.validation import encode_labels, finite_numbers, sample_weights


def break_even_point(
    y_true: ArrayLike, y_score: ArrayLike, *, pos_label: Any = None, sample_weight: ArrayLike | None = None
) -> float:
    """Return the precision where it equals recall: among as many top rows as there are positives.

    If the cut falls among tied scores, the result is the mean over all orders of the tied rows.

    Parameters
    ----------
    y_true, y_score : array-like of shape (n_samples,)
        Two classes, and scores that are higher for the positive one.
    pos_label : label, default=None
        The positive class. It is needed unless the classes are 0 and 1, or -1 and 1.
    sample_weight : array-like of shape (n_samples,), default=None
        How many times each row counts.

    Examples
    --------
    >>> break_even_point([1, 1, 0, 0], [0.9, 0.5, 0.5, 0.1])
    0.75
    """
    false, true, _ = _positives_by_threshold(y_true, y_score, pos_label, sample_weight)
    return float(np.interp(true[-1], false + true, true) / true[-1])


def cost_curve(
    y_true: ArrayLike, y_score: ArrayLike, *, pos_label: Any = None, sample_weight: ArrayLike | None = None
) -> tuple[Float64Array, Float64Array, Float64Array]:
    """Return Drummond and Holte's cost curve: the least cost of any threshold, for all costs and class shares.

    The parameters are those of `break_even_point`.

    Returns
    -------
    probability_cost : ndarray of shape (n_corners,)
        ``p * miss / (p * miss + (1 - p) * false_alarm)``, for a share p of positives. It rises from 0 to 1.
    expected_cost : ndarray of shape (n_corners,)
        The cost at each corner, as a share of the cost of getting every row wrong.
    thresholds : ndarray of shape (n_corners - 1,)
        Between corners i and i + 1, it is cheapest to predict ``y_score >= thresholds[i]``.

    Examples
    --------
    >>> cost_curve([1, 0, 1, 0], [0.9, 0.7, 0.5, 0.1])
    (array([0. , 0.5, 1. ]), array([0.  , 0.25, 0.  ]), array([0.9, 0.5]))
    """
    false, true, thresholds = _positives_by_threshold(y_true, y_score, pos_label, sample_weight)
    if not false[-1]:
        raise ValueError("y_true has no negative row of any weight, so the false positive rate is undefined.")

    # A threshold costs x * (1 - tpr) + (1 - x) * fpr. Only those on the ROC curve's convex hull are ever
    # cheapest, and the hull's edges are the blocks that isotonic regression pools.
    added = np.diff(false) + np.diff(true)
    hull = isotonic_regression(np.diff(false) / added, weights=added).blocks
    fpr, tpr = false[hull] / false[-1], true[hull] / true[-1]
    corners = np.r_[0, np.diff(fpr) / (np.diff(fpr) + np.diff(tpr)), 1]
    starts = corners[:-1]
    costs = starts * (1 - tpr) + (1 - starts) * fpr
    used = np.diff(np.maximum.accumulate(corners)) > 0
    return np.r_[starts[used], 1], np.r_[costs[used], 0], thresholds[hull][used]


def _positives_by_threshold(
    y_true: ArrayLike, y_score: ArrayLike, pos_label: Any, sample_weight: ArrayLike | None
) -> tuple[Float64Array, Float64Array, Float64Array]:
    """Return the weights of false and of true positives as the threshold falls from infinity, and the thresholds."""
    y_true, y_score = (given if np.ndim(given) == 1 else column_or_1d(given) for given in (y_true, y_score))
    if not (rows := np.shape(y_true)[0]):
        raise ValueError("y_true is empty.")
    if (scored := np.shape(y_score)[0]) != rows:
        raise ValueError(f"Found inconsistent numbers of samples: y_true has {rows} and y_score has {scored}.")
    is_positive = _is_positive(y_true, rows, pos_label)
    scores = finite_numbers(y_score, "y_score", rows)
    weights = sample_weights(sample_weight, rows)
    order = np.argsort(-scores)
    if weights is not None:
        order = order[weights[order] > 0]
    scores, is_positive, weight = scores[order], is_positive[order], 1.0 if weights is None else weights[order]

    # Entry i of each counts the i highest scores. A threshold cuts only where the score falls.
    false, true, thresholds = table = np.zeros((3, len(order) + 1))
    np.cumsum(~is_positive * weight, out=false[1:])
    np.cumsum(is_positive * weight, out=true[1:])
    thresholds[0], thresholds[1:] = np.inf, scores
    if not true[-1]:
        raise ValueError("y_true has no positive row of any weight, so recall is undefined. Check pos_label.")
    false, true, thresholds = table = table.compress(np.append(thresholds[1:] < thresholds[:-1], True), axis=1)
    moves = np.diff(false, prepend=-1) + np.diff(true, prepend=0) > 0  # A tiny weight can vanish in a running sum.
    false, true, thresholds = table if moves.all() else table.compress(moves, axis=1)
    return false, true, thresholds


def _is_positive(y_true: ArrayLike, rows: int, pos_label: Any) -> NDArray[np.bool_]:
    classes, codes = encode_labels(y_true, rows)
    labels = classes.tolist()
    if len(labels) > 2:
        raise ValueError(f"y_true must have two classes, but it is multiclass, with {len(labels)}.")
    if pos_label is None and not (set(labels) <= {0, 1} or set(labels) <= {-1, 1}):
        raise ValueError(f"y_true holds {labels}, so pos_label must say which is the positive class.")
    return np.array([label == (1 if pos_label is None else pos_label) for label in labels])[codes]
