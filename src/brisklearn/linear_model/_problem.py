"""The optimisation problem that linear models hand to the kernels, and the solvers that take it."""

import warnings
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from brisklearn._base.call import native_call_with_progress
from brisklearn._base.parameters import POSITIVE, one_of
from brisklearn._base.types import Float64Array, Int32Array, Matrix
from brisklearn._native import descent as kernels
from brisklearn._native.core import Call

LEARNING_RATE = one_of("auto") | POSITIVE


@dataclass(frozen=True)
class Problem:
    """Minimise ``sum(weights * loss(X @ W + b, y)) + l2 / 2 * sum(W**2) + l1 * sum(abs(W))``.

    The fields are those of the kernels' `Problem`, in descent/problem.hpp.
    """

    X: Matrix
    y: Float64Array | Int32Array
    loss: Literal["squared", "logistic", "multinomial", "squared_hinge", "hinge"]
    outputs: int = 1
    weights: Float64Array | None = None
    own_class_factors: Float64Array | None = None
    l2: float = 0.0
    l1: float = 0.0
    constant: float = 1.0
    penalise_intercept: bool = False

    def zero_model(self) -> Float64Array:
        """Return a row of zeros for each output: its coefficients, and last that of the constant column."""
        return np.zeros((self.outputs, self.X.shape[1] + 1))


class StandardisedTargets:
    """A least-squares `problem` whose targets are in like units, so that one tolerance serves them all."""

    def __init__(self, given: Problem) -> None:
        self._means = np.average(given.y, axis=0, weights=given.weights) * given.constant
        self._units = np.sqrt(np.average((given.y - self._means) ** 2, axis=0, weights=given.weights))
        self._units[self._units == 0] = 1
        self.problem = replace(given, y=(given.y - self._means) / self._units)

    def restore(self, model: Float64Array) -> Float64Array:
        """Bring a model of it back to the targets' own units, in place."""
        model *= self._units[:, None]
        model[:, -1] += self._means
        return model


def solve_by_newton(estimator: Any, problem: Problem, model: Float64Array, max_iter: int, tol: float) -> int:
    """Move `model` to the optimum, and return the number of steps."""
    require_default_rate(estimator)
    with call_for(estimator) as call:
        steps, converged = kernels.minimise(call, kernels.Method.newton, problem, model, max_iter, tol)
    if not converged:
        advice = "Raise max_iter or tol" if steps == max_iter else "Rounding error stopped it; scale the features"
        warn_unconverged(estimator, steps, f"{advice}, or strengthen the penalty.")
    return steps


def solve_by_descent(estimator: Any, problem: Problem, model: Float64Array, max_iter: int, tol: float) -> list[float]:
    """Move `model` by batch gradient descent, and return the mean loss after each step."""
    rate = 0.0 if estimator.learning_rate == "auto" else estimator.learning_rate
    with call_for(estimator) as call:
        losses, converged = kernels.descend(call, problem, model, max_iter, tol, rate)
    if not converged:
        warn_unconverged(estimator, len(losses), "Scale the features, raise max_iter, or change learning_rate.")
    curve: list[float] = losses.tolist()
    return curve


def call_for(estimator: Any) -> AbstractContextManager[Call]:
    """Prepare a solver's call, with the estimator's threads and progress bar."""
    return native_call_with_progress(estimator.n_jobs, estimator.verbose, type(estimator).__name__)


def require_default_rate(estimator: Any) -> None:
    """Refuse a learning rate where no solver would use it."""
    if getattr(estimator, "learning_rate", "auto") != "auto":
        raise ValueError(f"learning_rate is used only by solver='gd', but solver is {estimator.solver!r}.")


def warn_unconverged(estimator: Any, iterations: int, advice: str) -> None:
    """Say that a fit stopped short of its tolerance, and what to do."""
    message = f"{type(estimator).__name__} failed to converge in {iterations} iteration(s). {advice}"
    warnings.warn(message, ConvergenceWarning, stacklevel=5)
