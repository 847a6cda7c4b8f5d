"""The rules by which a `Sequential` model learns. Their settings may be changed between calls."""

from dataclasses import dataclass
from typing import ClassVar

from brisklearn._base import parameters as rules
from brisklearn._native import nets as kernels
from brisklearn.neural_network._trainer import UpdateRule

__all__ = ["SGD", "Adam", "RMSprop"]


class Optimizer:
    """The base of the optimizers, which hold only settings: the model keeps the moments."""

    _rules: ClassVar[dict[str, rules.Rule]] = {}

    learning_rate: float

    def __setattr__(self, name: str, value: object) -> None:
        if name not in self._rules:
            raise AttributeError(f"{type(self).__name__} has no setting {name!r}. It has {', '.join(self._rules)}.")
        self._rules[name].check(name, value, type(self).__name__)
        super().__setattr__(name, value)

    def _update_rule(self, steps_taken: int, seed: int) -> UpdateRule:
        raise NotImplementedError


@dataclass
class Adam(Optimizer):
    """Kingma and Ba's method, which scales each weight's steps by the size of its recent gradients.

    Parameters
    ----------
    learning_rate : float, default=0.001
        About the most that a weight moves in a step.
    beta_1, beta_2 : float, default=0.9 and 0.999
        The decay of the running means of the gradient and of its square.
    epsilon : float, default=1e-7
        What is added to the denominator.
    """

    _rules: ClassVar = {
        "learning_rate": rules.NON_NEGATIVE,
        "beta_1": rules.real(0, 1),
        "beta_2": rules.real(0, 1),
        "epsilon": rules.POSITIVE,
    }

    learning_rate: float = 0.001
    beta_1: float = 0.9
    beta_2: float = 0.999
    epsilon: float = 1e-7

    def _update_rule(self, steps_taken: int, seed: int) -> UpdateRule:
        adam = kernels.Optimizer.adam
        return UpdateRule(adam, self.learning_rate, self.beta_1, self.beta_2, self.epsilon, steps_taken, seed)


@dataclass
class SGD(Optimizer):
    """Stochastic gradient descent.

    Parameters
    ----------
    learning_rate : float, default=0.01
        The factor on the gradient.
    momentum : float, default=0.0
        The share of the last step that the next one repeats.
    nesterov : bool, default=False
        Whether that momentum looks ahead.
    """

    _rules: ClassVar = {
        "learning_rate": rules.NON_NEGATIVE,
        "momentum": rules.real(0, 1, "[]"),
        "nesterov": rules.BOOLEAN,
    }

    learning_rate: float = 0.01
    momentum: float = 0.0
    nesterov: bool = False

    def _update_rule(self, steps_taken: int, seed: int) -> UpdateRule:
        kind = kernels.Optimizer.nesterov if self.nesterov else kernels.Optimizer.momentum
        return UpdateRule(kind, self.learning_rate, self.momentum, 0.0, 0.0, steps_taken, seed)


@dataclass
class RMSprop(Optimizer):
    """Tieleman and Hinton's method, which divides each gradient by the root mean square of its recent values.

    Parameters
    ----------
    learning_rate : float, default=0.001
        The factor on that quotient.
    rho : float, default=0.9
        The decay of the running mean of the gradient's square.
    momentum : float, default=0.0
        The share of the last step that the next one repeats.
    epsilon : float, default=1e-7
        What is added to that mean before its root is taken.
    """

    _rules: ClassVar = {
        "learning_rate": rules.NON_NEGATIVE,
        "rho": rules.real(0, 1),
        "momentum": rules.real(0, 1, "[]"),
        "epsilon": rules.POSITIVE,
    }

    learning_rate: float = 0.001
    rho: float = 0.9
    momentum: float = 0.0
    epsilon: float = 1e-7

    def _update_rule(self, steps_taken: int, seed: int) -> UpdateRule:
        rmsprop = kernels.Optimizer.rmsprop
        return UpdateRule(rmsprop, self.learning_rate, self.momentum, self.rho, self.epsilon, steps_taken, seed)


_BY_NAME: dict[str, type[Optimizer]] = {"adam": Adam, "rmsprop": RMSprop, "sgd": SGD}


def as_optimizer(optimizer: Optimizer | str) -> Optimizer:
    """Return an optimizer as it is, or the default one of a name."""
    if isinstance(optimizer, Optimizer):
        return optimizer
    name = optimizer.lower() if isinstance(optimizer, str) else optimizer
    (rules.one_of(*_BY_NAME) | rules.instance_of(Optimizer, "an Adam, RMSprop or SGD")).check("optimizer", name)
    return _BY_NAME[name]()
