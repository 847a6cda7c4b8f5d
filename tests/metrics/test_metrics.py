from itertools import permutations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.metrics import multilabel_confusion_matrix, precision_recall_fscore_support
from sklearn.naive_bayes import GaussianNB

from brisklearn.metrics import (
    CostCurveDisplay,
    averaged_precision_recall_f1,
    break_even_point,
    cost_curve,
    cost_sensitive_error,
)
from brisklearn.svm import SVC


def scored_rows(most):
    rows = st.lists(st.tuples(st.integers(0, 1), st.integers(0, most // 2)), min_size=2, max_size=most)
    return rows.filter(lambda rows: len({label for label, _ in rows}) == 2).map(np.transpose)


@given(scored_rows(6))
def test_break_even_is_the_mean_over_all_orders_of_ties(rows):
    y, scores = rows
    orders = [list(order) for order in permutations(range(len(y))) if (np.diff(scores[list(order)]) <= 0).all()]
    assert break_even_point(y, scores) == pytest.approx(np.mean([y[order[: y.sum()]] for order in orders]))


@given(scored_rows(40))
def test_the_cost_curve_is_the_cheapest_thresholds_cost(rows):
    y, scores = rows

    def cost(x, threshold):
        return x * np.mean(scores[y == 1] < threshold) + (1 - x) * np.mean(scores[y == 0] >= threshold)

    corners, costs, thresholds = cost_curve(y, scores)
    assert (corners[0], corners[-1]) == (0, 1)
    assert (np.diff(corners) > 0).all()
    grid = np.linspace(0, 1, 101)
    cheapest = np.min([cost(grid, threshold) for threshold in [*scores, np.inf]], axis=0)
    np.testing.assert_allclose(np.interp(grid, corners, costs), cheapest, atol=1e-12)
    np.testing.assert_allclose(list(map(cost, corners[1:], thresholds)), costs[1:], atol=1e-12)


def test_weights_are_repeats_and_labels_may_be_strings():
    y, scores, weights = np.random.default_rng(0).integers([[2], [9], [4]], size=(3, 60))
    scores += 2 * y
    repeated = y.repeat(weights), scores.repeat(weights)
    named = {"y_true": np.array(["well", "ill"])[y], "y_score": scores, "pos_label": "ill", "sample_weight": weights}
    assert break_even_point(**named) == pytest.approx(break_even_point(*repeated))
    np.testing.assert_allclose(np.concatenate(cost_curve(**named)), np.concatenate(cost_curve(*repeated)))


@pytest.mark.parametrize("labels", [(0, 1), (-1, 1), (False, True), (0.0, 1.0)])
def test_columns_of_the_usual_labels_need_no_pos_label(labels):
    y = np.take(labels, [[1], [1], [0], [0]])
    assert break_even_point(y, [[0.9], [0.5], [0.5], [0.1]]) == 0.75


@pytest.mark.parametrize("measure", [break_even_point, cost_curve])
@pytest.mark.parametrize(
    ("y", "scores", "cause"),
    [
        ([], [], "empty"),
        ([0, 0], [1, 2], "no positive"),
        ([0, 1, 2], [1, 2, 3], "two classes"),
        ([0, 1], [1, np.nan], "NaN"),
        ([0, 1], [1], "inconsistent"),
        (["a", "b"], [1, 2], "pos_label"),
    ],
)
def test_bad_scores_are_refused(measure, y, scores, cause):
    with pytest.raises(ValueError, match=cause):
        measure(y, scores)


def test_costs_are_read_by_true_then_predicted_class():
    y, predicted = ["ill", "ill", "well"], ["well", "well", "ill"]
    assert cost_sensitive_error(y, predicted, [[0, 10], [1, 0]]) == 7
    assert cost_sensitive_error(y, predicted, [[0, 1], [10, 0]], labels=["well", "ill"]) == 7
    assert cost_sensitive_error(y, predicted, pd.DataFrame([[1, 0], [0, 10]], ["well", "ill"], ["ill", "well"])) == 7
    assert cost_sensitive_error(y, predicted, [[0, 10], [1, 0]], sample_weight=[1, 0, 2]) == 4
    assert cost_sensitive_error([1], [1], [[0, 1], [1, 3]], labels=[0, 1]) == 3
    with pytest.raises(ValueError, match="List all of them"):
        cost_sensitive_error([1], [1], [[0, 1], [1, 0]])
    with pytest.raises(ValueError, match="labels must name"):
        cost_sensitive_error(y, predicted, [[0]], labels=["ill"])


@pytest.mark.parametrize("average", ["macro", "micro"])
def test_averages_agree_with_scikit_learn(average):
    y, predicted = np.random.default_rng(0).integers(2, size=(2, 50, 4))
    expected = precision_recall_fscore_support(y, predicted, average=average)[:3]
    matrices = multilabel_confusion_matrix(y, predicted)
    assert averaged_precision_recall_f1(matrices, average=average) == pytest.approx(expected)


def test_harmonic_macro_f1_and_empty_ratios():
    matrices = [[[5, 0], [1, 1]], [[2, 2], [0, 2]]]
    assert averaged_precision_recall_f1(matrices, average="macro_harmonic") == (0.75, 0.75, 0.75)
    with pytest.warns(UndefinedMetricWarning):
        assert averaged_precision_recall_f1([[[3, 0], [1, 0]]]) == (0, 0, 0)
    assert averaged_precision_recall_f1([[[3, 0], [1, 0]]], zero_division=1) == (1, 0, 0)


@pytest.mark.parametrize("matrices", [[], np.eye(2), [np.eye(3)], [-np.eye(2)], [np.full((2, 2), np.nan)]])
def test_bad_matrices_are_refused(matrices):
    with pytest.raises(ValueError, match="confusion_matrices"):
        averaged_precision_recall_f1(matrices)


@pytest.mark.parametrize("model", [SVC(kernel="linear"), GaussianNB()])
@pytest.mark.parametrize("positive", ["a", "b"])
def test_the_display_draws_the_curve_of_either_class(model, positive):
    x, y = np.arange(8.0), np.array(list("aabababb"))
    model.fit(x[:, None], y)
    display = CostCurveDisplay.from_estimator(
        model, x[:, None], y, pos_label=positive, name=r"$\no$", ax=Figure().subplots(), plot_chance_level=True
    )
    expected = cost_curve(y == positive, x if positive == "b" else -x)[:2]
    np.testing.assert_allclose(display.line_.get_data(), expected)
    assert display.chance_level_ in display.ax_.lines
    display.figure_.draw_without_rendering()  # Fails if the name is read as mathematics.


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_costs_are_not_read_against_the_names_of_their_columns(frame):
    cost = frame({"well": [0, 10], "ill": [1, 0]})
    assert cost_sensitive_error(["ill"], ["well"], cost, labels=["well", "ill"]) == 10
    with pytest.raises(ValueError, match="one axis only"):
        cost_sensitive_error(["ill"], ["well"], cost)


def test_a_frames_default_numbering_does_not_overrule_labels():
    cost = pd.DataFrame([[0, 1], [3, 0]])
    assert cost_sensitive_error([0], [1], cost) == 1
    assert cost_sensitive_error([0], [1], cost.to_numpy(), labels=[1, 0]) == 3
    with pytest.raises(ValueError, match="its own numbering"):
        cost_sensitive_error([0], [1], cost, labels=[1, 0])
