"""What a few classes need besides a new name, so that scikit-learn works as it did."""

import copyreg
import pkgutil
from abc import ABCMeta
from contextlib import ExitStack
from typing import Any

from brisklearn._patch.modules import MIRRORED, Pair, sklearn_module


def adapt(pair: Pair, undo: ExitStack) -> None:
    """Make the changes that patching `pair` calls for, until `undo` is closed."""
    if pair.theirs.__module__.removeprefix("sklearn.") in MIRRORED:
        _keep_pickling(pair, undo)
    if pair.theirs.__name__ == "LinearRegression":
        # RANSAC chooses `min_samples` itself only for an instance of this class.
        assign(sklearn_module("linear_model._ransac"), "LinearRegression", _either(pair), undo)


def assign(owner: Any, name: str, value: Any, undo: ExitStack) -> None:
    """Set an attribute of a class or module until `undo` is closed."""
    if name in vars(owner):
        undo.callback(setattr, owner, name, vars(owner)[name])
    else:
        undo.callback(delattr, owner, name)
    setattr(owner, name, value)


def _either(pair: Pair) -> type:
    """Make a class that constructs scikit-learn's, and whose instances are those of both libraries."""
    either = ABCMeta(pair.theirs.__name__, (), {"__new__": lambda _, **options: pair.theirs(**options)})
    for kind in pair:
        either.register(kind)
    return either


def _keep_pickling(pair: Pair, undo: ExitStack) -> None:
    """Let scikit-learn's models be saved and loaded, though the name that their pickles hold now leads to our class.

    Most classes are pickled under a private module, which is not patched. The text vectorisers are not.
    """
    set_our_state = pair.ours.__setstate__

    def set_state(model: Any, state: dict[str, Any]) -> None:
        if type(model) is pair.ours and "_sklearn_version" in state:
            model.__class__ = pair.theirs
            model.__setstate__(state)
        else:
            set_our_state(model, state)

    assign(pair.ours, "__setstate__", set_state, undo)
    copyreg.pickle(pair.theirs, lambda model: (_ByName(pair.theirs), (), model.__getstate__()))
    undo.callback(copyreg.dispatch_table.pop, pair.theirs)


class _ByName:
    """A class, pickled without pickle's check that its name leads to it. Loading needs no brisklearn."""

    def __init__(self, kind: type) -> None:
        self._kind = kind

    def __call__(self) -> Any:
        return self._kind()

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (f"{self._kind.__module__}:{self._kind.__name__}",)
