"""Modules of scikit-learn that answer with our classes.

Their contents are never changed. Only an attribute look-up from outside is answered differently, so scikit-learn's
code, which relies on its classes' private parts, gets its own classes whenever it is imported.
"""

import sys
from contextlib import ExitStack
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

MIRRORED = (
    "cluster",
    "decomposition",
    "ensemble",
    "feature_extraction.text",
    "linear_model",
    "manifold",
    "neighbors",
    "neural_network",
    "svm",
    "tree",
)

# These build on the private parts of scikit-learn's classes, and could not even be imported with ours.
_EXTENSIONS = ("daal4py", "imblearn", "onedal", "quantile_forest", "sklearnex", "sksurv")
# The packages that still see scikit-learn's classes. We convert to them, and shap is handed what we convert.
_INSIDERS = ("sklearn", "brisklearn", "shap", *_EXTENSIONS)


class Pair(NamedTuple):
    """The class or function that each library has under one name."""

    theirs: Any
    ours: Any


replaced: dict[str, Pair] = {}


def sklearn_module(name: str) -> ModuleType:
    """Import a submodule of scikit-learn."""
    return import_module(f"sklearn.{name}")


def counterparts() -> dict[str, Pair]:
    """Return every public name that both libraries have."""
    pairs: dict[str, Pair] = {}
    for module in MIRRORED:
        theirs, ours = vars(sklearn_module(module)), import_module(f"brisklearn.{module}")
        pairs |= {name: Pair(theirs[name], getattr(ours, name)) for name in ours.__all__ if name in theirs}
    return pairs


def show_ours(module: ModuleType, undo: ExitStack) -> None:
    """Make a module answer with our side of the `replaced` pairs, until `undo` is closed."""
    undo.callback(setattr, module, "__class__", type(module))
    module.__class__ = _PatchedModule


class _PatchedModule(ModuleType):
    def __getattribute__(self, name: str) -> Any:
        value, pair = super().__getattribute__(name), replaced.get(name)
        if pair and value is pair.theirs and not _is_insider(sys._getframe(1).f_globals.get("__name__")):
            return pair.ours
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        """Store the original when a tool such as a mock puts back what it read."""
        pair = replaced.get(name)
        super().__setattr__(name, pair.theirs if pair and value is pair.ours else value)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle by name, as cloudpickle does a plain module."""
        return import_module, (self.__name__,)


def _is_insider(module: object) -> bool:
    path = str(module).split(".")
    return path[0] in _INSIDERS and "tests" not in path
