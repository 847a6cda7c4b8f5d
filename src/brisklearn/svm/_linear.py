"""The linear support vector classifier, which needs no kernel matrix."""

from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from brisklearn._base import parameters as rules
from brisklearn._base.estimator import fitting
from brisklearn._base.seeds import draw_seed
from brisklearn._base.types import Float64Array, MatrixLike, RandomStateLike
from brisklearn._base.validation import class_weights, encode_labels, sample_weights, training_features
from brisklearn._native import descent as kernels
from brisklearn.linear_model._base import LinearClassifier
from brisklearn.linear_model._classes import WeightedClasses
from brisklearn.linear_model._problem import Problem, call_for, solve_by_newton, warn_unconverged

# Enough for rows of length 1 and any usual C. What takes more is badly scaled, and left to Newton's method.
_MOST_DUAL_PASSES = 400

# With fewer columns, Newton's method can afford the whole Hessian.
_LEAST_DUAL_COLS = 200

# Under the squared hinge, the dual's passes grow with C times the squared length of a row. Up to this,
# as in TF-IDF, they beat Newton's method even with so many rows a column.
_SHORT_ROW = 2
_MOST_SHORT_ROWS_A_COLUMN = 20

# That length is judged on about so many entries.
_SAMPLED_ENTRIES = 5000

# Crammer and Singer's machine has a Gram matrix for each pair of classes, which with more is slow.
_MOST_JOINT_CLASSES = 12

# With more, each interior-point step would take most of a second to factor its matrix.
_MOST_INTERIOR_UNKNOWNS = 3000


def _suits_dual(problem: Problem) -> bool:
    """Say whether dual coordinate descent is likely to beat Newton's method on the squared hinge."""
    X, (rows, cols) = problem.X, problem.X.shape
    if isinstance(X, np.ndarray):
        return bool(cols > rows)
    if cols * min(problem.outputs, 2) > rows:  # several classes share each visit to a sparse row
        return True
    if rows > _MOST_SHORT_ROWS_A_COLUMN * cols or problem.l1:
        return False
    stride = 1 + X.nnz // _SAMPLED_ENTRIES
    with np.errstate(over="ignore"):
        squared_length = np.square(X.data[: X.nnz : stride]).sum() * stride / rows
    return bool(squared_length <= _SHORT_ROW * problem.l2)


class LinearSVC(LinearClassifier):
    """A linear support vector machine for each class against the rest.

    Each minimises ``C`` times the weighted loss, plus a penalty on the coefficients and the intercept.

    Parameters
    ----------
    penalty : {"l2", "l1"}, default="l2"
        Half the sum of squares, or the sum of magnitudes. "l1" needs the squared hinge.
    loss : {"squared_hinge", "hinge"}, default="squared_hinge"
        The cost of a margin below 1.
    dual : bool or "auto", default="auto"
        False rules out dual coordinate descent where another method can serve. Otherwise the shape
        of the data decides. The optimum is the same.
    tol : float, default=1e-4
        In the dual, how far a margin may be from optimal. Otherwise a share of the objective.
    C : float, default=1.0
        The weight of the loss against the penalty.
    multi_class : {"ovr", "crammer_singer"}, default="ovr"
        A machine for each class against the rest, or one for all classes together. The latter has
        the hinge loss and an L2 penalty, whatever `loss` and `penalty` are.
    fit_intercept : bool, default=True
        Whether scores have a constant term.
    intercept_scaling : float, default=1
        The value of the constant feature whose penalised coefficient makes the intercept.
    class_weight : dict or "balanced", optional
        A factor on `C` for each class's rows, under "ovr" in that class's own machine alone.
    verbose : bool or int, default=0
        Whether to draw a progress bar.
    random_state : int or generator, optional
        Seeds the order in which the dual solver visits rows.
    max_iter : int, default=1000
        The most passes in the dual, and the most Newton steps.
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
    n_iter_ : int
        The passes or steps of the solver that finished.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from brisklearn.svm import LinearSVC
    >>> X, y = load_wine(return_X_y=True)
    >>> LinearSVC().fit(X, y).predict(X[[0, 100, 150]])
    array([0, 1, 2])
    """

    _sklearn_class = "svm.LinearSVC"
    _rules: ClassVar[dict[str, rules.Rule]] = {
        "penalty": rules.one_of("l2", "l1"),
        "loss": rules.one_of("squared_hinge", "hinge"),
        "dual": rules.one_of("auto") | rules.BOOLEAN,
        "tol": rules.POSITIVE,
        "C": rules.POSITIVE,
        "multi_class": rules.one_of("ovr", "crammer_singer"),
        "fit_intercept": rules.BOOLEAN,
        "intercept_scaling": rules.POSITIVE,
        "class_weight": rules.CLASS_WEIGHT,
        "verbose": rules.VERBOSE,
        "random_state": rules.RANDOM_STATE,
        "max_iter": rules.integer(0),
        "n_jobs": rules.N_JOBS,
    }

    def __init__(
        self,
        penalty: str = "l2",
        loss: Literal["squared_hinge", "hinge"] = "squared_hinge",
        *,
        dual: bool | str = "auto",
        tol: float = 1e-4,
        C: float = 1.0,
        multi_class: str = "ovr",
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: dict[Any, float] | str | None = None,
        verbose: bool | int = 0,
        random_state: RandomStateLike = None,
        max_iter: int = 1000,
        n_jobs: int | None = None,
    ) -> None:
        self.penalty = penalty
        self.loss = loss
        self.dual = dual
        self.tol = tol
        self.C = C
        self.multi_class = multi_class
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.verbose = verbose
        self.random_state = random_state
        self.max_iter = max_iter
        self.n_jobs = n_jobs

    @fitting
    def fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model to rows `X` with labels `y`. A weight counts as so many copies of its row."""
        joint = self.multi_class == "crammer_singer"
        penalty = "l2" if joint else self.penalty
        if penalty == "l1" and self.loss == "hinge":
            raise ValueError("The combination of penalty='l1' and loss='hinge' is not supported.")
        X = training_features(self, X, any_order=True)
        classes, codes = encode_labels(y, X.shape[0])
        given = sample_weights(sample_weight, len(codes))
        factors = class_weights(self.class_weight, classes, codes, given)
        weights = given if self.class_weight is None else factors[codes] * (1 if given is None else given)
        weighted = WeightedClasses.find(classes, codes, weights)
        own_class_factors = None
        if weights is not None and weighted.outputs > 1 and not joint:
            # Among the rest, a row keeps its own weight, unless its class has none at all.
            weights = np.where(weights > 0, 1.0 if given is None else given, 0.0)
            own_class_factors = factors[weighted.present]
        problem = Problem(
            X,
            weighted.labels,
            "hinge" if joint else self.loss,
            weighted.outputs,
            weights,
            own_class_factors,
            l2=(penalty == "l2") / self.C,
            l1=(penalty == "l1") / self.C,
            constant=self.fit_intercept * self.intercept_scaling,
            penalise_intercept=True,
        )
        if joint and problem.outputs == 1:
            # The two classes' coefficients are plus and minus half of those of one machine.
            problem = replace(problem, l2=problem.l2 / 2)
        model = problem.zero_model()
        self.n_iter_ = self._solve(problem, model)
        model[:, -1] *= problem.constant
        model = weighted.expand(model, binary_share=0.5 if joint else 1)
        self.classes_ = classes
        self.coef_, self.intercept_ = model[:, :-1].copy(), model[:, -1].copy()
        return self

    def _sklearn_parameters(self, accepted: set[str]) -> dict[str, Any]:
        return super()._sklearn_parameters(accepted) | {"dual": "auto"}  # the one value that suits every loss

    def _solve(self, problem: Problem, model: Float64Array) -> int:
        """Try dual coordinate descent where it is likely to be quicker, and then a method that copes with any units."""
        cols = problem.X.shape[1]
        hinge = problem.loss == "hinge"
        joint_classes = problem.outputs if self.multi_class == "crammer_singer" else 1
        in_dual = kernels.Method.joint_dual if joint_classes > 1 else kernels.Method.dual
        by_interior_point = kernels.Method.joint_interior if joint_classes > 1 else kernels.Method.interior
        only_dual = hinge and cols * joint_classes > _MOST_INTERIOR_UNKNOWNS
        promising = (cols > _LEAST_DUAL_COLS and (hinge or _suits_dual(problem))) or joint_classes > _MOST_JOINT_CLASSES

        steps, converged = 0, False
        if only_dual or (promising and self.dual and not problem.l1):
            passes = self.max_iter if only_dual else min(self.max_iter, _MOST_DUAL_PASSES)
            with call_for(self) as call:
                steps, converged = kernels.minimise(
                    call, in_dual, problem, model, passes, self.tol, draw_seed(self.random_state)
                )
        if not converged and not hinge:
            return solve_by_newton(self, problem, model, self.max_iter, self.tol)
        if not converged and not only_dual:
            with call_for(self) as call:
                steps, converged = kernels.minimise(call, by_interior_point, problem, model, self.max_iter, self.tol)
        if not converged:
            advice = "The likely cause is feature scale: standardise the features, lower C, or raise max_iter."
            warn_unconverged(self, steps, advice)
        return steps
