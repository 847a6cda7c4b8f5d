"""Least squares, plain and with a ridge penalty."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin

from brisklearn._base import parameters as rules
from brisklearn._base.call import native_call
from brisklearn._base.estimator import fitting
from brisklearn._base.lapack import lapack_threads
from brisklearn._base.types import Float64Array, Matrix, MatrixLike, RandomStateLike, SparseMatrix
from brisklearn._base.validation import regression_targets, sample_weights, training_features
from brisklearn._native import descent as kernels
from brisklearn.linear_model._base import LinearRegressor
from brisklearn.linear_model._centred import TallData, WideData
from brisklearn.linear_model._direct import DirectSolver
from brisklearn.linear_model._problem import (
    LEARNING_RATE,
    Problem,
    StandardisedTargets,
    call_for,
    require_default_rate,
    solve_by_descent,
    solve_by_newton,
)

# What max_iter=None means.
_DESCENT_STEPS = 1000
_NEWTON_STEPS = 100

# Sparse data is solved directly up to so many columns, with a penalty and without one. Iteration
# is much quicker on more, but without a penalty it can be slow to converge.
_DIRECT_RIDGE_COLS = 300
_DIRECT_PLAIN_COLS = 2000

# Factoring takes about as long as ``columns**3 / entries`` over this many passes.
_FACTORING_A_PASS = 30

# It is also solved directly where that is a few dozen passes.
_CHEAP_PASSES = 50

# Otherwise iteration gets as long as factoring would take, to reach the digits that factoring would.
_TRIAL_STEPS = 2
_TRIAL_TOLERANCE = 1e-8


def _passes_of_factoring(X: SparseMatrix) -> int:
    return int(X.shape[1] ** 3 // (_FACTORING_A_PASS * max(X.nnz, 1)))


class _LeastSquares(MultiOutputMixin, LinearRegressor):
    """Minimises each target's weighted squared error, plus its `alpha` times ``|coef|^2``."""

    _rules: ClassVar[dict[str, rules.Rule]] = {
        "fit_intercept": rules.BOOLEAN,
        "copy_X": rules.BOOLEAN,
        "tol": rules.NON_NEGATIVE,
        "positive": rules.BOOLEAN,
        "learning_rate": LEARNING_RATE,
        "max_iter": rules.integer(1) | rules.NONE,
        "verbose": rules.VERBOSE,
        "n_jobs": rules.N_JOBS,
    }

    fit_intercept: bool
    tol: float
    positive: bool
    solver: str
    max_iter: int | None

    def _fit(
        self, X: Matrix, y: Float64Array, sample_weight: ArrayLike | None, alphas: Float64Array
    ) -> tuple[int, bool]:
        """Set `coef_` and `intercept_`. Return the number of steps, and whether the solve was direct."""
        Y, weights = y.reshape(len(y), -1), sample_weights(sample_weight, len(y))
        self._forget("loss_curve_", "rank_", "singular_")
        problem = Problem(X, Y, "squared", Y.shape[1], weights, constant=self.fit_intercept)
        direct = self.solver != "gd" and self._suits_direct_solve(X, alphas)
        if not direct:
            model, steps = self._iterate(problem, alphas)
        elif not (self.positive or alphas.any()) and (found := self._try_iterating(problem)):
            (model, steps), direct = found, False
        else:
            model, steps = self._solve_directly(X, Y, weights, alphas), 1
        rows = 0 if y.ndim == 1 else slice(None)
        self.coef_ = model[rows, :-1].astype(X.dtype)
        self.intercept_ = model[:, -1].astype(X.dtype)[rows] if self.fit_intercept else 0.0
        return steps, direct

    def _solve_directly(
        self, X: Matrix, Y: Float64Array, weights: Float64Array | None, alphas: Float64Array
    ) -> Float64Array:
        require_default_rate(self)
        rows, cols = X.shape
        wide = isinstance(X, np.ndarray) and rows < cols
        with lapack_threads(self.n_jobs, flops=(rows if wide else cols) ** 2 * cols + rows):
            data = (WideData if wide else TallData)(native_call(self.n_jobs), X, Y, weights, self.fit_intercept)
            solver = DirectSolver(data, alphas, self.positive)
            model = solver.solve()
            self._describe_features(X, solver)
        return model

    def _describe_features(self, X: Matrix, solver: DirectSolver) -> None:
        """Set any attributes that a direct solve finds on its way."""

    def _suits_direct_solve(self, X: Matrix, alphas: Float64Array) -> bool:
        if isinstance(X, np.ndarray) or self.positive:
            return True
        most_cols = _DIRECT_RIDGE_COLS if alphas.all() else _DIRECT_PLAIN_COLS
        return X.shape[1] <= most_cols or _passes_of_factoring(X) <= _CHEAP_PASSES

    def _try_iterating(self, problem: Problem) -> tuple[Float64Array, int] | None:
        """Solve with no penalty, if the data is sparse and so well conditioned that iteration beats factoring."""
        X = problem.X
        if isinstance(X, np.ndarray) or X.shape[1] <= _DIRECT_RIDGE_COLS or _passes_of_factoring(X) <= _CHEAP_PASSES:
            return None
        require_default_rate(self)
        standardised, model = StandardisedTargets(problem), problem.zero_model()
        passes = min(_passes_of_factoring(X), X.shape[1]) // _TRIAL_STEPS
        with call_for(self) as call:
            steps, converged = kernels.minimise(
                call,
                kernels.Method.newton,
                standardised.problem,
                model,
                _TRIAL_STEPS,
                _TRIAL_TOLERANCE,
                passes_a_step=passes,
            )
        return (standardised.restore(model), steps) if converged else None

    def _iterate(self, whole: Problem, alphas: Float64Array) -> tuple[Float64Array, int]:
        """Solve the targets that share a penalty together."""
        if self.positive:
            raise ValueError("positive=True is not supported with solver='gd'.")
        model, steps, curves = np.empty((len(alphas), whole.X.shape[1] + 1)), 0, []
        for alpha in np.unique(alphas):
            targets = alphas == alpha
            problem = replace(
                whole, y=np.ascontiguousarray(whole.y[:, targets], np.float64), outputs=targets.sum(), l2=alpha
            )
            part = problem.zero_model()
            if self.solver == "gd":
                curves.append(solve_by_descent(self, problem, part, self.max_iter or _DESCENT_STEPS, self.tol))
                steps = max(steps, len(curves[-1]))
            else:
                standardised = StandardisedTargets(problem)
                most_steps = self.max_iter or _NEWTON_STEPS
                steps = max(steps, solve_by_newton(self, standardised.problem, part, most_steps, self.tol))
                part = standardised.restore(part)
            model[targets] = part
        if curves:
            self.loss_curve_ = np.sum([np.pad(curve, (0, steps - len(curve)), "edge") for curve in curves], 0).tolist()
        return model, steps

    def _sklearn_parameters(self, accepted: set[str]) -> dict[str, Any]:
        parameters = super()._sklearn_parameters(accepted)
        refused = self.positive or self.solver in ("gd", "lbfgs")
        return parameters | {"solver": "auto"} if refused else parameters


class LinearRegression(_LeastSquares):
    """Ordinary least squares.

    The answer is accurate on ill-conditioned data and in any units. Where columns are collinear, it
    is the one of least norm.

    Parameters
    ----------
    fit_intercept : bool, default=True
        Whether predictions have a constant term.
    copy_X : bool, default=True
        A hint with no effect: `X` is never changed.
    tol : float, default=1e-6
        The tolerance of "gd" and of wide sparse problems, as in `LogisticRegression`.
    n_jobs : int, optional
        The most threads to use; by default, all that the process may.
    positive : bool, default=False
        Whether to keep the coefficients from going negative.
    solver : {"auto", "gd"}, default="auto"
        "auto" solves directly, or by conjugate gradients if `X` is sparse and has many
        columns. "gd" is plain batch gradient descent.
    learning_rate : float or "auto", default="auto"
        The step size of "gd". "auto" picks one that cannot diverge.
    max_iter : int, optional
        The most steps of an iterative solve: by default 1000 of "gd", or 100 runs of conjugate gradients.
    verbose : bool or int, default=0
        Whether an iterative solve draws a progress bar.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,) or (n_targets, n_features)
        The features' coefficients.
    intercept_ : float or ndarray of shape (n_targets,)
        The constant terms.
    rank_ : int
        The rank of the centred features, after a direct solve of dense `X`.
    singular_ : ndarray of shape (min(n_samples, n_features),)
        Their singular values, likewise.
    n_iter_ : int
        The steps taken; 1 for a direct solve.
    loss_curve_ : list of float
        With "gd", half the mean squared error after each step.

    Examples
    --------
    >>> from brisklearn.linear_model import LinearRegression
    >>> LinearRegression().fit([[1, 2], [2, 4], [3, 6]], [2, 4, 6]).coef_
    array([0.4, 0.8])
    """

    _sklearn_class = "linear_model.LinearRegression"
    _rules: ClassVar[dict[str, rules.Rule]] = _LeastSquares._rules | {"solver": rules.one_of("auto", "gd")}

    def __init__(
        self,
        *,
        fit_intercept: bool = True,
        copy_X: bool = True,
        tol: float = 1e-6,
        n_jobs: int | None = None,
        positive: bool = False,
        solver: str = "auto",
        learning_rate: float | str = "auto",
        max_iter: int | None = None,
        verbose: bool | int = 0,
    ) -> None:
        self.fit_intercept = fit_intercept
        self.copy_X = copy_X
        self.tol = tol
        self.n_jobs = n_jobs
        self.positive = positive
        self.solver = solver
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.verbose = verbose

    @fitting
    def fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model to rows `X` with one or several targets `y`. A weight counts as so many copies of its row."""
        X = training_features(self, X, any_order=True)
        y = regression_targets(y, X.shape[0], several=True)
        self.n_iter_, _ = self._fit(X, y, sample_weight, np.zeros(y[0].size))
        return self

    def _describe_features(self, X: Matrix, solver: DirectSolver) -> None:
        if isinstance(X, np.ndarray):
            values = solver.singular_values()
            self.rank_ = len(values)
            self.singular_ = np.zeros(min(X.shape), X.dtype)
            self.singular_[: self.rank_] = values


class Ridge(_LeastSquares):
    """Least squares with a penalty of ``alpha * |coef|^2``.

    Parameters
    ----------
    alpha : float or array of shape (n_targets,), default=1.0
        The penalty's strength.
    fit_intercept : bool, default=True
        Whether predictions have a constant term, which is not penalised.
    copy_X : bool, default=True
        A hint with no effect: `X` is never changed.
    max_iter : int, optional
        The most steps of an iterative solve: by default 1000 of "gd", or 100 runs of conjugate gradients.
    tol : float, default=1e-4
        The tolerance of an iterative solve, as in `LogisticRegression`.
    solver : str, default="auto"
        All of scikit-learn's names lead to the same optimum: by a direct solve, or by conjugate
        gradients if `X` is sparse and wide. "gd" is plain batch gradient descent.
    positive : bool, default=False
        Whether to keep the coefficients from going negative.
    random_state : int or generator, optional
        Accepted for compatibility. No solver draws random numbers.
    learning_rate : float or "auto", default="auto"
        The step size of "gd". "auto" picks one that cannot diverge.
    verbose : bool or int, default=0
        Whether an iterative solve draws a progress bar.
    n_jobs : int, optional
        The most threads to use; by default, all that the process may.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,) or (n_targets, n_features)
        The features' coefficients.
    intercept_ : float or ndarray of shape (n_targets,)
        The constant terms.
    n_iter_ : ndarray of shape (n_targets,)
        The steps taken; 1 for a direct solve.
    solver_ : str
        The `solver` that was named. For "auto", "cholesky" after a direct solve and otherwise "sparse_cg".
    loss_curve_ : list of float
        With "gd", half the objective after each step, per unit of weight.

    Examples
    --------
    >>> from brisklearn.linear_model import Ridge
    >>> Ridge(alpha=2).fit([[1], [2], [3]], [2, 4, 6]).coef_
    array([1.])
    """

    _sklearn_class = "linear_model.Ridge"
    _rules: ClassVar[dict[str, rules.Rule]] = _LeastSquares._rules | {
        "alpha": rules.NON_NEGATIVE | rules.ARRAY,
        "solver": rules.one_of("auto", "cholesky", "gd", "lbfgs", "lsqr", "sag", "saga", "sparse_cg", "svd"),
        "random_state": rules.RANDOM_STATE,
    }

    def __init__(
        self,
        alpha: ArrayLike = 1.0,
        *,
        fit_intercept: bool = True,
        copy_X: bool = True,
        max_iter: int | None = None,
        tol: float = 1e-4,
        solver: str = "auto",
        positive: bool = False,
        random_state: RandomStateLike = None,
        learning_rate: float | str = "auto",
        verbose: bool | int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.copy_X = copy_X
        self.max_iter = max_iter
        self.tol = tol
        self.solver = solver
        self.positive = positive
        self.random_state = random_state
        self.learning_rate = learning_rate
        self.verbose = verbose
        self.n_jobs = n_jobs

    @fitting
    def fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model to rows `X` with one or several targets `y`. A weight counts as so many copies of its row."""
        X = training_features(self, X, any_order=True)
        y = regression_targets(y, X.shape[0], several=True)
        targets = y[0].size
        alphas = np.ravel(np.asarray(self.alpha, np.float64))
        if len(alphas) not in (1, targets) or not (np.isfinite(alphas) & (alphas >= 0)).all():
            raise ValueError(
                f"alpha must be one finite, non-negative number, or one for each of the {targets} target(s). "
                f"Got {self.alpha!r} instead."
            )
        steps, direct = self._fit(X, y, sample_weight, np.full(targets, alphas))
        if targets == 1:
            self.coef_ = self.coef_.ravel()
        self.n_iter_ = np.full(targets, steps, np.int32)
        self.solver_ = self.solver if self.solver != "auto" else "cholesky" if direct else "sparse_cg"
        return self
