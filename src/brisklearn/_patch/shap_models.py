"""Hands shap's tree explainers scikit-learn's version of our models.

shap walks the nodes itself, with X rounded to float32 and no tests on categories. On our own trees it would explain
slightly different models. `to_sklearn` allows for the rounding, and a model with categories is refused.
"""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from functools import wraps
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from brisklearn._patch.adapters import assign

_READER = "shap.explainers._tree"


def convert_for_shap(undo: ExitStack) -> None:
    """Convert until `undo` is closed, from now or from when shap is imported, which is too slow to do here."""
    if _READER in sys.modules:
        _convert_in(sys.modules[_READER], undo)
    else:
        sys.meta_path.insert(0, finder := _AfterImport(undo))
        undo.callback(sys.meta_path.remove, finder)


def _convert_in(module: ModuleType, undo: ExitStack) -> None:
    read = module.TreeEnsemble.__init__

    @wraps(read)
    def convert_and_read(self: Any, model: Any, *args: Any, **kwargs: Any) -> None:
        read(self, _converted(model) if hasattr(model, "to_sklearn") else model, *args, **kwargs)

    assign(module.TreeEnsemble, "__init__", convert_and_read, undo)


def _converted(model: Any) -> Any:
    converted = model.to_sklearn()
    columns = getattr(converted, "is_categorical_", None)
    if columns is not None and columns.any():  # scikit-learn's own trees test categories from release 1.10
        raise ValueError("shap cannot read tests on categorical columns. Fit on encoded columns to explain the model.")
    return converted


class _AfterImport:
    """An import hook that finds shap's module as usual, and calls `_convert_in` once it has run."""

    def __init__(self, undo: ExitStack) -> None:
        self._undo = undo

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name == _READER else None
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_convert(module: ModuleType) -> None:
                run(module)
                _convert_in(module, self._undo)

            assign(spec.loader, "exec_module", run_and_convert, self._undo)
        return spec
