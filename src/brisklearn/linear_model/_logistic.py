"""Logistic regression."""

import math
import warnings
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from brisklearn._base import parameters as rules
from brisklearn._base.estimator import fitting
from brisklearn._base.types import Float64Array, FloatArray, MatrixLike, RandomStateLike
from brisklearn._base.validation import encode_labels, row_weights, training_features
from brisklearn.linear_model._base import LinearClassifier
from brisklearn.linear_model._classes import WeightedClasses
from brisklearn.linear_model._problem import LEARNING_RATE, Problem, solve_by_descent, solve_by_newton

_SOLVERS = (
    "auto",
    "gd",
    "lbfgs",
    "liblinear",
    "newton-cd",
    "newton-cd-gram",
    "newton-cg",
    "newton-cholesky",
    "sag",
    "saga",
)

# What scikit-learn's `get_params` gives for a parameter on its way out that was left alone.
_UNSET = rules.one_of("deprecated")


class LogisticRegression(LinearClassifier):
    """Binary or multinomial logistic regression, with an L2, L1 or elastic-net penalty.

    It minimises ``C`` times the weighted log loss, plus ``l1_ratio * |coef|_1 + (1 - l1_ratio) / 2 * |coef|^2``,
    by Newton's method. The features need no scaling for it to converge.

    Parameters
    ----------
    penalty : {"auto", "l2", "l1", "elasticnet", None}, default="auto"
        The older way to choose the penalty. "auto" goes by `l1_ratio`, which "l1" and "l2" overrule.
    C : float, default=1.0
        The inverse of the penalty's strength; infinity for no penalty.
    alpha : float, optional
        The penalty's strength, ``1 / C``. Give one or the other.
    l1_ratio : float, default=0.0
        The L1 share of the penalty.
    dual : bool, default=False
        A hint with no effect: the primal and the dual have one optimum.
    tol : float, default=1e-4
        Stop after a step that lowers the objective by less than a tenth of this share of it. For
        "gd", stop when no element of the mean gradient is larger.
    fit_intercept : bool, default=True
        Whether scores have a constant term.
    intercept_scaling : float, default=1
        For "liblinear", the value of the constant feature whose penalised coefficient makes the intercept.
    class_weight : dict or "balanced", optional
        A factor on the weights of each class's rows.
    random_state : int or generator, optional
        Accepted for compatibility. The result does not depend on it.
    solver : str, default="lbfgs"
        All of scikit-learn's names lead to the same optimum by the same method, except that
        "liblinear" penalises the intercept. "gd" is plain batch gradient descent.
    learning_rate : float or "auto", default="auto"
        The step size of "gd". "auto" picks one that cannot diverge.
    max_iter : int, default=100
        The most steps to take.
    verbose : bool or int, default=0
        Whether to draw a progress bar.
    warm_start : bool, default=False
        Whether to start from the previous fit.
    n_jobs : int, optional
        The most threads to use; by default, all that the process may.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    coef_ : ndarray of shape (n_classes, n_features), or (1, n_features) for two classes
        The features' coefficients.
    intercept_ : ndarray of shape (n_classes,) or (1,)
        The constant terms.
    n_iter_ : ndarray of shape (1,)
        The steps taken on the whole data.
    loss_curve_ : list of float
        With "gd", the objective after each step, per unit of weight and of `C`.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from brisklearn.linear_model import LogisticRegression
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> round(LogisticRegression().fit(X, y).score(X, y), 3)
    0.958
    """

    _sklearn_class = "linear_model.LogisticRegression"
    _rules: ClassVar[dict[str, rules.Rule]] = {
        "penalty": rules.one_of("auto", "l2", "l1", "elasticnet") | rules.NONE | _UNSET,
        "C": rules.real(0, ends="(]") | _UNSET,
        "alpha": rules.NON_NEGATIVE | rules.NONE,
        "l1_ratio": rules.real(0, 1, "[]") | rules.NONE,
        "dual": rules.BOOLEAN | _UNSET,
        "tol": rules.NON_NEGATIVE,
        "fit_intercept": rules.BOOLEAN,
        "intercept_scaling": rules.POSITIVE | _UNSET,
        "class_weight": rules.CLASS_WEIGHT,
        "random_state": rules.RANDOM_STATE,
        "solver": rules.one_of(*_SOLVERS),
        "learning_rate": LEARNING_RATE,
        "max_iter": rules.integer(0),
        "verbose": rules.VERBOSE,
        "warm_start": rules.BOOLEAN,
        "n_jobs": rules.N_JOBS,
    }

    def __init__(
        self,
        penalty: str | None = "auto",
        *,
        C: float | str = 1.0,
        alpha: float | None = None,
        l1_ratio: float | None = 0.0,
        dual: bool = False,
        tol: float = 1e-4,
        fit_intercept: bool = True,
        intercept_scaling: float | str = 1,
        class_weight: dict[Any, float] | str | None = None,
        random_state: RandomStateLike = None,
        solver: str = "lbfgs",
        learning_rate: float | str = "auto",
        max_iter: int = 100,
        verbose: bool | int = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.penalty = penalty
        self.C = C
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.dual = dual
        self.tol = tol
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.random_state = random_state
        self.solver = solver
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.verbose = verbose
        self.warm_start = warm_start
        self.n_jobs = n_jobs

    @fitting
    def fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model to rows `X` with labels `y`. A weight counts as so many copies of its row."""
        X = training_features(self, X, any_order=True)
        classes, codes = encode_labels(y, X.shape[0])
        weights = row_weights(sample_weight, self.class_weight, classes, codes)
        weighted = WeightedClasses.find(classes, codes, weights)
        if self.solver == "liblinear" and weighted.outputs > 1:
            raise ValueError(
                "The 'liblinear' solver does not support multiclass classification. "
                "Use another solver, or wrap the model in OneVsRestClassifier."
            )
        strength, l1_ratio = self._penalty()
        self._warn_if_overruled(l1_ratio)
        scaling = 1.0 if isinstance(self.intercept_scaling, str) else self.intercept_scaling
        problem = Problem(
            X,
            weighted.labels,
            "logistic" if weighted.outputs == 1 else "multinomial",
            weighted.outputs,
            weights,
            l2=strength * (1 - l1_ratio),
            l1=strength * l1_ratio,
            constant=self.fit_intercept * (scaling if self.solver == "liblinear" else 1.0),
            penalise_intercept=self.solver == "liblinear",
        )
        model = self._start(problem, weighted)
        self._forget("loss_curve_")
        if self.solver == "gd":
            self.loss_curve_ = solve_by_descent(self, problem, model, self.max_iter, self.tol)
            steps = len(self.loss_curve_)
        else:
            steps = solve_by_newton(self, problem, model, self.max_iter, self.tol)

        model[:, -1] *= problem.constant
        if problem.outputs > 1:
            model[:, -1] -= model[:, -1].mean()
        model = weighted.expand(model, binary_share=0.5)
        self.classes_ = classes
        self.coef_, self.intercept_ = model[:, :-1].astype(X.dtype), model[:, -1].astype(X.dtype)
        self.n_iter_ = np.array([steps], np.int32)
        return self

    def _penalty(self) -> tuple[float, float]:
        """Return the strength and the L1 share that the parameters come to."""
        C = 1.0 if isinstance(self.C, str) else self.C
        if self.alpha is not None and C != 1:
            raise ValueError(f"Set either alpha or C, not both. Got alpha={self.alpha!r} and C={self.C!r}.")
        if self.penalty is None:
            return 0.0, 0.0
        if self.penalty == "elasticnet" and self.l1_ratio is None:
            raise ValueError("l1_ratio must be specified when penalty is 'elasticnet'.")
        l1_ratio = {"l2": 0.0, "l1": 1.0}.get(self.penalty, self.l1_ratio or 0.0)
        return 1 / C if self.alpha is None else self.alpha, l1_ratio

    def _warn_if_overruled(self, l1_ratio: float) -> None:
        """Say which parameter `penalty` overrules. A grid search tries every combination, so that is no error."""
        if self.penalty is None and (self.alpha or self.C not in (1, math.inf, "deprecated")):
            warnings.warn("penalty=None leaves C and alpha with no effect.", stacklevel=4)
        elif self.penalty is not None and self.l1_ratio not in (None, 0, l1_ratio):
            message = f"Inconsistent values: penalty={self.penalty} with l1_ratio={self.l1_ratio}, which is ignored."
            warnings.warn(message, stacklevel=4)

    def _start(self, problem: Problem, weighted: WeightedClasses) -> Float64Array:
        """Return the previous fit if asked, or else the best model that ignores the features."""
        if self.warm_start and hasattr(self, "coef_"):
            if len(self.classes_) != len(weighted.present):
                raise ValueError(
                    f"warm_start needs the {len(self.classes_)} classes of the previous fit, "
                    f"but y has {len(weighted.present)}."
                )
            model = weighted.contract(np.column_stack([self._dense_coef(), self.intercept_]).astype(np.float64))
            model[:, -1] /= problem.constant or math.inf
            return model - model.mean(axis=0) if problem.outputs > 1 and not problem.l1 else model
        model = problem.zero_model()
        if self.fit_intercept and self.solver not in ("gd", "liblinear"):
            logs = np.log(weighted.totals)
            model[:, -1] = logs[1] - logs[0] if problem.outputs == 1 else logs - logs.mean()
        return model

    def predict_proba(self, X: MatrixLike) -> FloatArray:
        """Return each row's probability of each class, in the order of `classes_`."""
        return self._probabilities(X)

    def predict_log_proba(self, X: MatrixLike) -> FloatArray:
        """Return the logarithms of the probabilities, which stay finite where those round to 0."""
        return self._probabilities(X, logarithms=True)

    def _sklearn_parameters(self, accepted: set[str]) -> dict[str, Any]:
        strength, l1_ratio = self._penalty()
        kept = ["tol", "fit_intercept", "class_weight", "random_state", "max_iter", "verbose", "warm_start"]
        if self.solver == "liblinear" and strength and l1_ratio in (0, 1):
            kept += ["solver", "intercept_scaling"]
        parameters = {"solver": "saga" if l1_ratio else "lbfgs", "l1_ratio": l1_ratio}
        parameters |= {"alpha": strength} if "alpha" in accepted else {"C": 1 / strength if strength else math.inf}
        return parameters | {name: getattr(self, name) for name in kept}
