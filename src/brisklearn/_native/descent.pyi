from brisklearn._base.types import Float64Array
from brisklearn._native.core import Call
from brisklearn.linear_model._problem import Problem

# A model has a row for each output: its coefficients, and last that of the constant column.
# The solvers start from it, and overwrite it.

def minimise_newton(
    call: Call, problem: Problem, model: Float64Array, max_iter: int, tol: float, passes_a_step: int | None = None
) -> tuple[int, bool]:
    """Return the number of steps, and whether they converged."""

def minimise_dual(
    call: Call, problem: Problem, model: Float64Array, max_iter: int, tol: float, seed: int
) -> tuple[int, bool]:
    """Return the number of passes, and whether they converged. This one always starts from 0."""

def minimise_joint_dual(
    call: Call, problem: Problem, model: Float64Array, max_iter: int, tol: float, seed: int
) -> tuple[int, bool]:
    """As `minimise_dual`, for Crammer and Singer's machine."""

def minimise_hinge(call: Call, problem: Problem, model: Float64Array, max_iter: int, tol: float) -> tuple[int, bool]:
    """Return the number of interior-point steps, and whether they converged."""

def minimise_joint_interior(
    call: Call, problem: Problem, model: Float64Array, max_iter: int, tol: float
) -> tuple[int, bool]:
    """As `minimise_hinge`, for Crammer and Singer's machine. This one always starts from 0."""

def descend(
    call: Call, problem: Problem, model: Float64Array, max_iter: int, tol: float, rate: float
) -> tuple[Float64Array, bool]:
    """Return the mean loss after each step, and whether they converged. A `rate` of 0 picks a safe one."""

def evaluate(
    call: Call, problem: Problem, model: Float64Array, centre: Float64Array | None = None
) -> tuple[float, Float64Array]:
    """Return the objective, and the gradient of all but its L1 penalty, for the features less `centre`."""
