"""Classical machine learning on the CPU, with scikit-learn's and NetworkX's interfaces."""

from importlib import import_module
from types import ModuleType

from brisklearn._config import show_config
from brisklearn._patch import patch_sklearn, unpatch_sklearn

__version__ = "0.2.0"

_SUBMODULES = (
    "cluster",
    "decomposition",
    "ensemble",
    "feature_extraction",
    "feature_selection",
    "graph",
    "linear_model",
    "manifold",
    "metrics",
    "model_selection",
    "neighbors",
    "neural_network",
    "probabilistic",
    "reference",
    "svm",
    "tree",
)

__all__ = ["__version__", "patch_sklearn", "show_config", "unpatch_sklearn"]


def __getattr__(name: str) -> ModuleType:
    if name not in _SUBMODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_SUBMODULES})
