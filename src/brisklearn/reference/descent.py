"""Linear models in plain NumPy.

A model has a row for each output: its coefficients, and last its intercept.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from brisklearn._base.types import Float64Array, Matrix

# From the scores, one column an output, and the targets to each row's loss and its derivatives.
Loss = Callable[[Float64Array, NDArray[Any]], tuple[Float64Array, Float64Array]]
Objective = Callable[[Float64Array], tuple[float, Float64Array]]


def squared_loss(scores: Float64Array, targets: NDArray[Any]) -> tuple[Float64Array, Float64Array]:
    """Return half the squared error, and its derivatives."""
    residuals = scores - targets.reshape(scores.shape)
    return (residuals**2).sum(axis=1) / 2, residuals


def log_loss(scores: Float64Array, labels: NDArray[Any]) -> tuple[Float64Array, Float64Array]:
    """Return the logistic loss of one output or the multinomial loss of several, and its derivatives."""
    if scores.shape[1] == 1:
        signs = _signs(labels, 1)
        return -special.log_expit(signs * scores)[:, 0], -signs * special.expit(-signs * scores)
    rows = np.arange(len(labels))
    shifted = scores - scores.max(axis=1, keepdims=True)
    powers = np.exp(shifted)
    totals = powers.sum(axis=1)
    slopes = powers / totals[:, None]
    slopes[rows, labels] -= 1
    return np.log(totals) - shifted[rows, labels], slopes


def squared_hinge_loss(scores: Float64Array, labels: NDArray[Any]) -> tuple[Float64Array, Float64Array]:
    """Return the squared hinge loss of each class against the rest, and its derivatives."""
    signs = _signs(labels, scores.shape[1])
    shortfalls = np.maximum(1 - signs * scores, 0)
    return (shortfalls**2).sum(axis=1), -2 * signs * shortfalls


def _signs(labels: NDArray[Any], outputs: int) -> Float64Array:
    return np.where(labels[:, None] == (np.arange(outputs) if outputs > 1 else 1), 1.0, -1.0)


def objective(
    X: Matrix,
    y: NDArray[Any],
    loss: Loss,
    l2: float = 0.0,
    weights: Float64Array | None = None,
    penalise_intercept: bool = False,
) -> Objective:
    """Return the function from a model to its weighted loss plus ``l2 / 2 * |coef|^2``, and the gradient."""
    row_weights = np.ones(len(y)) if weights is None else weights
    strengths = np.append(np.full(X.shape[1], l2), l2 * penalise_intercept)

    def evaluate(model: Float64Array) -> tuple[float, Float64Array]:
        losses, slopes = loss(X @ model[:, :-1].T + model[:, -1], y)
        slopes *= row_weights[:, None]
        gradient = np.column_stack([(X.T @ slopes).T, slopes.sum(axis=0)]) + strengths * model
        return float(row_weights @ losses + (strengths * model**2).sum() / 2), gradient

    return evaluate


def gradient_descent(
    evaluate: Objective, model: Float64Array, rate: float, steps: int
) -> tuple[Float64Array, list[float]]:
    """Return the model after some steps against the gradient, and the objective after each."""
    gradient, values = evaluate(model)[1], []
    for _ in range(steps):
        model = model - rate * gradient
        value, gradient = evaluate(model)
        values.append(value)
    return model, values


def lbfgs(evaluate: Objective, model: Float64Array, tol: float = 1e-9, memory: int = 10) -> Float64Array:
    """Minimise a convex objective, until a step lowers it by less than the share `tol`."""
    value, gradient = evaluate(model)
    history: list[tuple[Float64Array, Float64Array]] = []
    while gradient.any():
        direction, shares = -gradient, []
        for s, y in reversed(history):
            shares.append(np.vdot(s, direction) / np.vdot(s, y))
            direction = direction - shares[-1] * y
        s, y = history[-1] if history else (gradient / np.linalg.norm(gradient), gradient)
        direction = direction * np.vdot(s, y) / np.vdot(y, y)
        for (s, y), share in zip(history, reversed(shares), strict=True):
            direction = direction + (share - np.vdot(y, direction) / np.vdot(s, y)) * s

        new_value, new_gradient = evaluate(model + direction)
        while new_value > value + 1e-4 * np.vdot(gradient, direction):
            direction = direction / 2
            new_value, new_gradient = evaluate(model + direction)
        model = model + direction
        if value - new_value <= tol * value:
            break
        history = [*history[1 - memory :], (direction, new_gradient - gradient)]
        value, gradient = new_value, new_gradient
    return model


def logistic_regression(
    X: Matrix, labels: NDArray[Any], C: float = 1.0, weights: Float64Array | None = None, tol: float = 1e-9
) -> tuple[Float64Array, Float64Array]:
    """Return the coefficients and intercepts for `labels` 0, 1, 2, ..., under an L2 penalty."""
    classes = labels.max() + 1
    start = np.zeros((classes if classes > 2 else 1, X.shape[1] + 1))
    model = lbfgs(objective(X, labels, log_loss, 1 / C, weights), start, tol)
    return model[:, :-1], model[:, -1]


def linear_svc(X: Matrix, labels: NDArray[Any], C: float = 1.0, tol: float = 1e-9) -> tuple[Float64Array, Float64Array]:
    """Return the coefficients and intercepts under the squared hinge loss, with an L2 penalty on both."""
    classes = labels.max() + 1
    start = np.zeros((classes if classes > 2 else 1, X.shape[1] + 1))
    model = lbfgs(objective(X, labels, squared_hinge_loss, 1 / C, penalise_intercept=True), start, tol)
    return model[:, :-1], model[:, -1]


def least_squares(
    X: Float64Array, y: Float64Array, alpha: float = 0.0, weights: Float64Array | None = None
) -> tuple[Float64Array, Float64Array]:
    """Return the coefficients and intercepts of ridge regression, from the normal equations."""
    x_mean, y_mean = np.average(X, axis=0, weights=weights), np.average(y, axis=0, weights=weights)
    centred = X - x_mean
    weighted = centred.T if weights is None else centred.T * weights
    coef = np.linalg.pinv(weighted @ centred + alpha * np.eye(X.shape[1]), hermitian=True) @ (weighted @ (y - y_mean))
    return coef.T, y_mean - x_mean @ coef


def hinge_svc(X: Float64Array, y: NDArray[Any], C: float = 1.0, tol: float = 1e-6) -> tuple[Float64Array, Float64Array]:
    """Return the coefficients and intercepts under the hinge loss, for dense rows, by an interior-point method."""
    classes = np.unique(y)
    rows = np.column_stack([X, np.ones(len(X))])
    own = classes[1:] if len(classes) == 2 else classes
    model = np.array([_follow_central_path(rows * np.where(y == label, 1, -1)[:, None], C, tol) for label in own])
    return model[:, :-1], model[:, -1]


def _follow_central_path(A: Float64Array, C: float, tol: float) -> Float64Array:
    """Minimise ``w @ w / 2 + C * sum(shortfall)``, where ``A @ w + shortfall - surplus = 1`` with both >= 0."""
    w = np.zeros(A.shape[1])
    state = np.outer([C / 2, C / 2, 1, 2], np.ones(len(A)))
    alpha, beta, surplus, shortfall = state
    while (gap := alpha @ surplus + beta @ shortfall) > tol * (w @ w / 2 + C * shortfall.sum()):
        target = 0.1 * gap / (2 * len(A))
        surplus_drift, shortfall_drift = target / alpha - surplus, target / beta - shortfall
        weights = 1 / (surplus / alpha + shortfall / beta)
        drift = weights * (surplus_drift - shortfall_drift)
        step = np.linalg.solve(np.eye(len(w)) + (A.T * weights) @ A, A.T @ (alpha + drift) - w)
        rise = drift - weights * (A @ step)
        change = np.array(
            [rise, -rise, surplus_drift - surplus * rise / alpha, shortfall_drift + shortfall * rise / beta]
        )
        length = 0.99 / max((-change / state).max(), 0.99)
        w += length * step
        state += length * change
    return w


def crammer_singer(
    X: Float64Array, labels: NDArray[Any], C: float = 1.0, steps: int = 5000
) -> tuple[Float64Array, Float64Array]:
    """Return the coefficients and intercepts of one machine for all classes, by accelerated ascent of its dual."""
    A, own = np.column_stack([X, np.ones(len(X))]), C * np.eye(labels.max() + 1)[labels]
    rate = 1 / np.linalg.norm(A, 2) ** 2
    shares = ahead = own
    for step in range(steps):
        losses = A @ (A.T @ (own - ahead)) + (own == 0)
        shares, before = _project_on_simplex(ahead + rate * losses, C), shares
        ahead = shares + step / (step + 3) * (shares - before)
    model = (own - shares).T @ A
    return model[:, :-1], model[:, -1]


def _project_on_simplex(rows: Float64Array, total: float) -> Float64Array:
    """Return the nearest rows that have no negative element and add up to `total`."""
    levels = (np.sort(rows)[:, ::-1].cumsum(axis=1) - total) / np.arange(1, rows.shape[1] + 1)
    return np.asarray(np.maximum(rows - levels.max(axis=1, keepdims=True), 0), np.float64)
