"""Puts our classes under scikit-learn's names, and takes them away again."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack

from brisklearn._patch.adapters import adapt
from brisklearn._patch.modules import MIRRORED, counterparts, replaced, show_ours, sklearn_module
from brisklearn._patch.shap_models import convert_for_shap

_HOLDS_TREES = {
    "AdaBoostClassifier",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
}
# Patched with any of those, because scikit-learn's versions refuse our trees.
_SHOWS_TREES = {"export_graphviz", "export_text", "plot_tree"}

_undo = ExitStack()


def patch_sklearn(names: str | Iterable[str] | None = None) -> AbstractContextManager[object]:
    """Make imports from scikit-learn give brisklearn's classes, for code that you cannot edit.

    Call it before that code is imported: a name that was imported earlier keeps its meaning.

    Parameters
    ----------
    names : str or iterable of str, optional
        The classes to patch, besides any that are patched already. The default is all that both libraries have.

    Returns
    -------
    context manager
        The patch holds at once. In a ``with`` statement, the end of the block restores what held before.

    Examples
    --------
    >>> import sklearn.svm
    >>> from brisklearn import patch_sklearn, svm
    >>> with patch_sklearn("SVC"):
    ...     sklearn.svm.SVC is svm.SVC
    True
    >>> sklearn.svm.SVC is svm.SVC
    False
    """
    before = set(replaced)
    _patch_exactly(before | _chosen(names))
    return _Restore(before)


def unpatch_sklearn(names: str | Iterable[str] | None = None) -> None:
    """Undo `patch_sklearn`. Models that were made in the meantime keep working.

    Parameters
    ----------
    names : str or iterable of str, optional
        The classes to give back. The default is all.
    """
    _patch_exactly(set() if names is None else set(replaced) - _chosen(names))


class _Restore(AbstractContextManager[object]):
    def __init__(self, names: set[str]) -> None:
        self._names = names

    def __exit__(self, *exception: object) -> None:
        _patch_exactly(self._names)


def _chosen(names: str | Iterable[str] | None) -> set[str]:
    known = set(counterparts())
    chosen = known if names is None else {names} if isinstance(names, str) else set(names)
    if unknown := chosen - known:
        raise ValueError(f"Cannot patch {sorted(unknown, key=str)}. The names are {', '.join(sorted(known))}.")
    return chosen


def _patch_exactly(names: set[str]) -> None:
    _undo.close()
    if not names:
        return
    names = names | _SHOWS_TREES if names & _HOLDS_TREES else names
    replaced.update({name: pair for name, pair in counterparts().items() if name in names})
    _undo.callback(replaced.clear)
    for module in map(sklearn_module, MIRRORED):
        show_ours(module, _undo)
    for pair in replaced.values():
        adapt(pair, _undo)
    convert_for_shap(_undo)
