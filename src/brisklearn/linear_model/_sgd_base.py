"""What the two SGD estimators share: from their parameters to one call of the kernel, and back."""

import math
import warnings
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from brisklearn._base import parameters as rules
from brisklearn._base.call import native_call_with_progress
from brisklearn._base.holdout import hold_out
from brisklearn._base.seeds import draw_seed
from brisklearn._base.types import FloatArray, Matrix, MatrixLike
from brisklearn._base.validation import query_features, training_features
from brisklearn._native import core
from brisklearn._native import sgd as kernels
from brisklearn.linear_model._base import SparsifiableModel
from brisklearn.linear_model._sgd_conditioning import Moments, condition
from brisklearn.linear_model._sgd_narrowing import Narrowing
from brisklearn.linear_model._sgd_problem import Problem, Schedule, Settings

Coefficients = tuple[FloatArray, FloatArray]


class BaseSGD(SparsifiableModel):
    """A subclass encodes its targets, and calls `_train`."""

    _rules: ClassVar = {
        "penalty": rules.one_of("l2", "l1", "elasticnet") | rules.NONE,
        "alpha": rules.NON_NEGATIVE,
        "l1_ratio": rules.real(0, 1, "[]") | rules.NONE,
        "fit_intercept": rules.BOOLEAN,
        "max_iter": rules.integer(1),
        "tol": rules.NON_NEGATIVE | rules.NONE,
        "shuffle": rules.BOOLEAN,
        "verbose": rules.VERBOSE,
        "epsilon": rules.NON_NEGATIVE,
        "n_jobs": rules.N_JOBS,
        "random_state": rules.RANDOM_STATE,
        "learning_rate": rules.one_of("constant", "optimal", "invscaling", "adaptive", "pa1", "pa2"),
        "eta0": rules.NON_NEGATIVE,
        "power_t": rules.NON_NEGATIVE,
        "early_stopping": rules.BOOLEAN,
        "validation_fraction": rules.real(0, 1, "()"),
        "n_iter_no_change": rules.integer(1),
        "warm_start": rules.BOOLEAN,
        "average": rules.BOOLEAN | rules.integer(0),
    }

    # The loss for which the passive-aggressive steps were derived.
    _passive_aggressive_loss: ClassVar[str]

    t_: float

    # What `partial_fit` goes on from, besides `coef_`: the weights behind an average, and the columns' sizes.
    _last_iterate: Coefficients | None = None
    _moments: Moments | None = None

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.learning_rate == "optimal" and self.alpha == 0:
            raise ValueError("alpha must be > 0 since learning_rate is 'optimal', which divides by it.")
        if self.learning_rate != "optimal" and self.eta0 == 0:
            raise ValueError(f"eta0 must be > 0 since learning_rate is {self.learning_rate!r}.")
        if self.learning_rate in ("pa1", "pa2") and self.loss != self._passive_aggressive_loss:
            raise ValueError(
                f"Learning rate {self.learning_rate!r} only works with loss {self._passive_aggressive_loss!r}."
            )
        if self.penalty == "elasticnet" and self.l1_ratio is None:
            raise ValueError("l1_ratio must be set when penalty is 'elasticnet'.")

    def _streamed_features(self, X: MatrixLike) -> Matrix:
        if self.early_stopping:
            raise ValueError("early_stopping should be False with partial_fit.")
        read = query_features if hasattr(self, "coef_") else training_features
        return read(self, X, any_order=True)

    def _start(
        self, problem: Problem, coef: ArrayLike | None, intercept: ArrayLike | None, *, resume: bool
    ) -> Coefficients:
        """Return the weights and intercepts that were given, or if `resume` the fitted ones, or zeros."""
        if resume and hasattr(self, "coef_"):
            coef = self._dense_coef() if coef is None else coef
            intercept = self.intercept_ if intercept is None else intercept
        shape = 1 if problem.own_class_weights is None else len(problem.own_class_weights), problem.X.shape[1]
        return _checked("coef_init", coef, shape), _checked("intercept_init", intercept, shape[:1])

    def _train(self, problem: Problem, start: Coefficients, *, partial: bool) -> None:
        """Run the kernel from `start`, and set the fitted attributes."""
        goes_on = partial and hasattr(self, "t_")
        dtype = self.coef_.dtype if goes_on else problem.X.dtype
        settings = self._settings(self.t_ if goes_on else 1, 1 if partial else self.max_iter, partial)
        last, moments = (self._last_iterate if self.average else None, self._moments) if goes_on else (None, None)

        with native_call_with_progress(self.n_jobs, self.verbose, type(self).__name__, "epoch") as call:
            if self.early_stopping:
                problem = self._with_validation(problem, settings.seed)
            conditioning, self._moments = condition(call, problem, settings, self.fit_intercept, moments)
            whole = start[0]
            decays = partial and not (settings.l1 or self.average)
            starts = [whole, last[0]] if last else [whole]
            narrowing = Narrowing.find(problem.X, starts, decays=decays) if conditioning.unit is None else None
            if narrowing:
                core.require_finite(call, problem.X)  # while the columns have their own numbers
                problem, start = problem._replace(X=narrowing.X), (narrowing.take(whole), start[1])
                last = last and (narrowing.take(last[0]), last[1])
            current = conditioning.to_kernel(*(last or start))
            average = conditioning.to_kernel(*start) if self.average else None
            self.n_iter_, converged = kernels.train(call, problem, settings, conditioning, current, average)

        self.t_ = settings.first_step + float(self.n_iter_ * len(problem.rows))
        result: Coefficients = conditioning.from_kernel(*current)
        self._last_iterate = None
        if average is not None and self.t_ > settings.average_from:
            self._last_iterate = (narrowing.put(whole, result[0]), result[1]) if narrowing else result
            result = conditioning.from_kernel(*average)
        coef, self.intercept_ = _rounded(result, dtype)
        coef = narrowing.put(whole, coef) if narrowing else coef
        self.coef_ = coef[0] if problem.own_class_weights is None else coef
        if not converged and math.isfinite(settings.tolerance):
            message = "Maximum number of iteration reached before convergence. Raise max_iter, or scale X and y."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)

    def _with_validation(self, problem: Problem, seed: int) -> Problem:
        strata = None if problem.own_class_weights is None else problem.y.astype(np.int32, copy=False)
        rows, held = hold_out(problem.rows, self.validation_fraction, strata, np.random.default_rng(seed))
        return problem._replace(rows=rows if self.shuffle else np.sort(rows), validation=np.sort(held))

    def _settings(self, first_step: float, most_epochs: int, partial: bool) -> Settings:
        l1_share = {"l1": 1, "elasticnet": self.l1_ratio}.get(self.penalty, 0)
        strength = 0 if self.penalty is None else self.alpha
        return Settings(
            loss=kernels.Loss[self.loss],
            epsilon=self.epsilon,
            l1=strength * l1_share,
            l2=strength * (1 - l1_share),
            rule=kernels.Rule.__members__.get(self.learning_rate, kernels.Rule.scheduled),
            schedule=self._schedule(),
            first_step=first_step,
            average_from=float(self.average) or math.inf,
            most_epochs=most_epochs,
            tolerance=-math.inf if self.tol is None or partial else self.tol,
            patience=self.n_iter_no_change,
            shuffle=self.shuffle,
            seed=draw_seed(self.random_state),
        )

    def _schedule(self) -> Schedule:
        if self.learning_rate == "optimal":
            # Bottou's choice: the first rate is alpha ** -0.25, the size of a typical weight.
            return Schedule(1 / self.alpha, self.alpha**-0.75 - 1, 1)
        return Schedule(self.eta0, 0, self.power_t if self.learning_rate == "invscaling" else 0)


def _checked(name: str, given: ArrayLike | None, shape: tuple[int, ...]) -> FloatArray:
    if given is None:
        return np.zeros(shape)
    is_single = getattr(given, "dtype", None) == np.float32
    values: FloatArray = np.asarray(given, np.float32) if is_single else np.asarray(given, np.float64)
    if values.shape != shape and not (shape[0] == 1 and values.size == math.prod(shape)):
        raise ValueError(
            f"Provided {name} does not match dataset: it, or the fit to go on from, has shape {values.shape} "
            f"and not {shape}."
        )
    return values.reshape(shape)


def _rounded(result: Coefficients, dtype: np.dtype[Any]) -> list[Any]:
    with np.errstate(over="ignore"):
        arrays = [array.astype(dtype, copy=False) for array in result]
    if not all(np.isfinite(array).all() for array in arrays):
        raise ValueError("Floating-point overflow occurred: scale X and y, as StandardScaler does.")
    return arrays
