"""Rules for the values of parameters. Join alternatives with ``|``."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np


class InvalidParameterError(ValueError, TypeError):
    """A parameter has a bad type or value. Like scikit-learn's error, it can be caught as either."""


@dataclass(frozen=True)
class Rule:
    """A test of a value, and the words that follow "must be" when it fails."""

    accepts: Callable[[Any], bool]
    description: str

    def __or__(self, other: "Rule") -> "Rule":
        first, second = self.accepts, other.accepts
        return Rule(lambda value: first(value) or second(value), f"{self.description} or {other.description}")

    def check(self, name: str, value: object, owner: str | None = None) -> None:
        if not self.accepts(value):
            raise self.error(name, value, owner)

    def error(self, name: str, value: object, owner: str | None) -> InvalidParameterError:
        of_owner = f" of {owner}" if owner else ""
        return InvalidParameterError(
            f"The {name!r} parameter{of_owner} must be {self.description}. Got {value!r} instead."
        )


def integer(at_least: int, at_most: int = 2**63 - 1) -> Rule:
    """Accept a whole number within the bounds."""
    return Rule(
        lambda value: isinstance(value, (int, Integral)) and at_least <= int(value) <= at_most,
        f"an int of at least {at_least}" if at_most == 2**63 - 1 else f"an int from {at_least} to {at_most}",
    )


def real(low: float = -math.inf, high: float = math.inf, ends: str = "[)") -> Rule:
    """Accept a number in an interval, each of whose `ends` is closed by a bracket or open by a parenthesis."""
    opening, closing = "(" if low == -math.inf else ends[0], ends[1]

    def accepts(value: Any) -> bool:
        if not isinstance(value, (float, int, Real)):
            return False
        number = float(value)
        return low < number < high or (number == low and opening == "[") or (number == high and closing == "]")

    return Rule(accepts, f"a float in the range {opening}{low:g}, {high:g}{closing}")


def one_of(*choices: str) -> Rule:
    """Accept one of some strings."""
    listed = ", ".join(map(repr, choices))
    return Rule(
        lambda value: isinstance(value, str) and value in choices, f"one of {listed}" if len(choices) > 1 else listed
    )


def instance_of(kind: type | tuple[type, ...], description: str) -> Rule:
    """Accept any value of a type."""
    return Rule(lambda value: isinstance(value, kind), description)


NONE = Rule(lambda value: value is None, "None")
BOOLEAN = instance_of((bool, np.bool_), "a bool")
CALLABLE = Rule(callable, "a callable")
ARRAY = Rule(lambda value: isinstance(value, (list, tuple, range)) or np.ndim(value) > 0, "an array")
POSITIVE = real(0, ends="()")
NON_NEGATIVE = real(0)

N_JOBS = NONE | Rule(lambda value: isinstance(value, (int, Integral)) and value != 0, "an int other than 0")
VERBOSE = BOOLEAN | integer(0)
CLASS_WEIGHT = NONE | one_of("balanced") | instance_of(dict, "a dict")
RANDOM_STATE = (
    NONE | integer(0, 2**32 - 1) | instance_of((np.random.RandomState, np.random.Generator), "a NumPy random generator")
)
