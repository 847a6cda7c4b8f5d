"""Objects that `Sequential.fit` tells of each epoch."""

import math
import warnings
from typing import Any

from brisklearn._base import parameters as rules
from brisklearn._base.types import FloatArray

__all__ = ["Callback", "EarlyStopping", "History"]

Logs = dict[str, float]


class Callback:
    """Derive from this, and override any of its methods.

    Attributes
    ----------
    model : Sequential
        The model that is being fitted. Set its `stop_training` to end the fit after this epoch.
    """

    model: Any

    def on_train_begin(self, logs: Logs) -> None:
        """Run before the first epoch."""

    def on_epoch_begin(self, epoch: int, logs: Logs) -> None:
        """Run before each epoch, which are numbered from 0."""

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        """Run after each epoch, with its loss and metrics."""

    def on_train_end(self, logs: Logs) -> None:
        """Run after the last epoch, with its loss and metrics."""


class History(Callback):
    """What `fit` returns.

    Attributes
    ----------
    history : dict of list of float
        Each epoch's "loss" and metrics, and the same with ``val_`` in front for the validation set.
    epoch : list of int
        The epochs' numbers.
    """

    def __init__(self) -> None:
        self.history: dict[str, list[float]] = {}
        self.epoch: list[int] = []

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        """Record the epoch."""
        self.epoch.append(epoch)
        for name, value in logs.items():
            self.history.setdefault(name, []).append(value)


class EarlyStopping(Callback):
    """Ends a fit once a measure has stopped improving.

    Parameters
    ----------
    monitor : str, default="val_loss"
        The measure, as `History.history` names it.
    min_delta : float, default=0
        A change must exceed this to count as an improvement.
    patience : int, default=0
        The fit ends with this many epochs in a row, or at least one, that bring none.
    verbose : int, default=0
        Whether to say so.
    mode : {"auto", "min", "max"}, default="auto"
        Which way is better. "auto" is up for an accuracy, and otherwise down.
    restore_best_weights : bool, default=False
        Whether the model ends with the weights of its best epoch, even if it was not stopped.
    start_from_epoch : int, default=0
        The epochs to let pass before watching.

    Attributes
    ----------
    best : float
        The best value of the measure.
    best_epoch, stopped_epoch : int
        The epoch that had it, and the one that ended the fit, or 0.
    """

    def __init__(
        self,
        monitor: str = "val_loss",
        min_delta: float = 0,
        patience: int = 0,
        verbose: bool | int = 0,
        mode: str = "auto",
        *,
        restore_best_weights: bool = False,
        start_from_epoch: int = 0,
    ) -> None:
        rules.instance_of(str, "a string").check("monitor", monitor, "EarlyStopping")
        rules.real().check("min_delta", min_delta, "EarlyStopping")
        rules.integer(0).check("patience", patience, "EarlyStopping")
        rules.one_of("auto", "min", "max").check("mode", mode, "EarlyStopping")
        rules.integer(0).check("start_from_epoch", start_from_epoch, "EarlyStopping")
        self.monitor, self.mode, self.verbose = monitor, mode, verbose
        self.min_delta, self.patience = min_delta, patience
        self.restore_best_weights, self.start_from_epoch = restore_best_weights, start_from_epoch

    def on_train_begin(self, logs: Logs) -> None:
        """Forget any earlier fit."""
        rises = self.mode == "max" or (self.mode == "auto" and self.monitor.endswith(("acc", "accuracy")))
        self._sign = 1 if rises else -1
        self.best = -self._sign * math.inf
        self.best_epoch = self.stopped_epoch = 0
        self.best_weights: list[FloatArray] | None = None

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        """Note an improvement, or stop the fit if patience has run out."""
        if self.monitor not in logs:
            warnings.warn(
                f"EarlyStopping cannot watch {self.monitor!r}, since the fit measures only {list(logs)}. Change "
                "monitor, or give fit a validation_split or validation_data.",
                stacklevel=4,
            )
        elif epoch < self.start_from_epoch:
            return
        elif self._sign * (logs[self.monitor] - self.best) > abs(self.min_delta):
            self.best, self.best_epoch = logs[self.monitor], epoch
            self.best_weights = self.model.get_weights() if self.restore_best_weights else None
        elif epoch - self.best_epoch >= self.patience:
            self.stopped_epoch, self.model.stop_training = epoch, True

    def on_train_end(self, logs: Logs) -> None:
        """Put back the best weights, if asked to."""
        if self.verbose and self.stopped_epoch:
            print(f"Stopped after epoch {self.stopped_epoch + 1}. The best was epoch {self.best_epoch + 1}.")
        if self.best_weights is not None:
            self.model.set_weights(self.best_weights)
