"""The base of every estimator: checked parameters, all-or-nothing fits, versioned pickles."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar, Concatenate, ParamSpec, TypeVar

from sklearn.base import BaseEstimator

from brisklearn._base.alignment import aligned
from brisklearn._base.parameters import Rule

# Raise it, and migrate older states in `_migrate`, whenever what a model saves changes.
FORMAT_VERSION = 2


class Estimator(BaseEstimator):
    """A scikit-learn estimator whose `_rules` say what each parameter may be."""

    _rules: ClassVar[dict[str, Rule]] = {}

    def _check_parameters(self) -> None:
        for name, rule in self._rules.items():
            if not rule.accepts(value := getattr(self, name)):
                raise rule.error(name, value, type(self).__name__)

    def _forget(self, *attributes: str) -> None:
        """Drop those of `attributes` that an earlier fit left."""
        for name in attributes:
            self.__dict__.pop(name, None)

    def _migrate(self, state: dict[str, Any], version: int) -> None:
        """Bring `state`, which was saved in the older format `version`, up to date in place."""

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        version = state.pop("_format_version", FORMAT_VERSION)  # a subclass may save a state of its own
        if version > FORMAT_VERSION:
            raise ValueError(
                f"This {type(self).__name__} was saved in format {version}, but this release of brisklearn "
                f"reads formats up to {FORMAT_VERSION}. Upgrade brisklearn to load it."
            )
        if version < FORMAT_VERSION:
            self._migrate(state, version)
        super().__setstate__(aligned(state))


E = TypeVar("E", bound=Estimator)
P = ParamSpec("P")
R = TypeVar("R")


def fitting(method: Callable[Concatenate[E, P], R]) -> Callable[Concatenate[E, P], R]:
    """Check the parameters before a fitting method, and undo its assignments if it fails.

    The method must replace the arrays of an earlier fit, and not write into them.
    """

    @wraps(method)
    def fit_or_undo(self: E, /, *args: P.args, **kwargs: P.kwargs) -> R:
        self._check_parameters()
        before = vars(self).copy()
        try:
            return method(self, *args, **kwargs)
        except BaseException:
            self.__dict__ = before
            raise

    return fit_or_undo
