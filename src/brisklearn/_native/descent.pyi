from enum import IntEnum

from brisklearn._base.types import Float64Array
from brisklearn._native.core import Call
from brisklearn.linear_model._problem import Problem

class Method(IntEnum):
    """The joint ones are for Crammer and Singer's machine. They and `dual` always start from 0."""

    newton = ...
    dual = ...
    joint_dual = ...
    interior = ...
    joint_interior = ...

# A model has a row for each output: its coefficients, and last that of the constant column.
# The solvers start from it, and overwrite it.

def minimise(
    call: Call,
    method: Method,
    problem: Problem,
    model: Float64Array,
    max_iter: int,
    tol: float,
    seed: int = 0,
    passes_a_step: int | None = None,
) -> tuple[int, bool]:
    """Return the number of steps, or of the dual's passes, and whether they converged."""

def descend(
    call: Call, problem: Problem, model: Float64Array, max_iter: int, tol: float, rate: float
) -> tuple[Float64Array, bool]:
    """Return the mean loss after each step, and whether they converged. A `rate` of 0 picks a safe one."""

def evaluate(
    call: Call, problem: Problem, model: Float64Array, centre: Float64Array | None = None
) -> tuple[float, Float64Array]:
    """Return the objective, and the gradient of all but its L1 penalty, for the features less `centre`."""
