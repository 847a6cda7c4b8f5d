"""Tells, without running it, whether one of scikit-learn's tests involves a class of ours."""

import inspect
from functools import partial
from types import CodeType, FunctionType

from sklearn.base import BaseEstimator


def involves(item, names):
    """Follow a test's code, fixtures and parameters, and say whether they lead to us or to one of `names`."""
    parameters = list(item.callspec.params.values()) if hasattr(item, "callspec") else []
    keys = {value for value in parameters if isinstance(value, str)}
    fixtures = [found[-1].func for found in item._fixtureinfo.name2fixturedefs.values()]
    pending, seen = [item.function, *parameters, *fixtures], {}
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        if _is_ours(value) or (isinstance(value, str) and value in names):
            return True
        pending += _parts(value, keys)
    return False


def _is_ours(value):
    owners = value.__mro__ if isinstance(value, type) else [value] if isinstance(value, FunctionType) else []
    return any(owner.__module__.startswith("brisklearn.") for owner in owners)


def _parts(value, keys):
    match value:
        case dict():  # a test that is given the key of a table uses that row alone
            return [value[key] for key in keys & value.keys() or value]
        case list() | tuple() | set():
            return list(value)
        case partial():
            return [value.func, value.args, value.keywords]
        case BaseEstimator():
            return [type(value), *vars(value).values()]
        case FunctionType() if ".tests." in value.__module__:
            function = inspect.unwrap(value)
            names = list(_names_in(function.__code__))
            return [*names, *map(function.__globals__.get, names)]
    return []


def _names_in(code):
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
