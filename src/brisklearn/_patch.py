"""Shows our classes under scikit-learn's names, to all code but the two libraries' own."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

_MIRRORED = (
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

_replacements: dict[str, Any] = {}


class PatchedModule(ModuleType):
    """A module of scikit-learn whose contents are untouched, but which answers outsiders with our classes."""

    def __getattribute__(self, name: str) -> Any:
        if name in _replacements and name in vars(self) and not _is_library(sys._getframe(1).f_globals):
            return _replacements[name]
        return super().__getattribute__(name)

    def __reduce__(self) -> tuple[Any, ...]:
        return import_module, (self.__name__,)


def _is_library(names: dict[str, Any]) -> bool:
    path = str(names.get("__name__")).split(".")
    return path[0] in ("sklearn", "brisklearn") and "tests" not in path


def counterparts() -> dict[str, tuple[Any, Any]]:
    """Return scikit-learn's object and ours, for each name that both libraries have."""
    found = {}
    for module in _MIRRORED:
        theirs, ours = vars(import_module(f"sklearn.{module}")), import_module(f"brisklearn.{module}")
        found |= {name: (theirs[name], getattr(ours, name)) for name in ours.__all__ if name in theirs}
    return found


def patch_sklearn() -> None:
    """Put our classes in scikit-learn's modules."""
    _replacements.update({name: ours for name, (_, ours) in counterparts().items()})
    for module in _MIRRORED:
        import_module(f"sklearn.{module}").__class__ = PatchedModule


def unpatch_sklearn() -> None:
    """Give scikit-learn's modules their own classes back."""
    _replacements.clear()
    for module in _MIRRORED:
        import_module(f"sklearn.{module}").__class__ = ModuleType
