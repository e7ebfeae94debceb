"""Checks the arguments of every call of the API against the function's own annotations."""

import inspect
import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import wraps
from numbers import Integral, Real
from os import PathLike
from types import NoneType, UnionType
from typing import Any, ParamSpec, TypeVar, Union, Unpack, get_args, get_origin

from conquian_arena.api.options import AnyPath
from conquian_arena.errors import UsageError, called_from, did_you_mean
from conquian_arena.intake.objects import AnyBot

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Class = TypeVar("Class", bound=type)

_IN_WORDS: dict[object, str] = {
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "text",
    PathLike: "a path",
    Callable: "a function",
}
_PLURALS: dict[object, str] = {str: "names", AnyBot: "bots", AnyPath: "paths"}


def public(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a wrong type a UsageError, and have errors name arguments and not flags."""
    signature = inspect.signature(function)

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        for name, value in signature.bind(*args, **kwargs).arguments.items():
            _check_parameter(signature.parameters[name], value)
        with called_from("python"):
            return function(*args, **kwargs)

    return call


def public_methods(cls: Class) -> Class:
    """Apply `public` to each method whose name has no leading underscore."""
    for name, member in list(vars(cls).items()):
        if isinstance(member, classmethod):
            setattr(cls, name, classmethod(public(member.__func__)))
        elif inspect.isfunction(member) and not name.startswith("_"):
            setattr(cls, name, public(member))
    return cls


def _check_parameter(parameter: inspect.Parameter, value: Any) -> None:
    wanted = parameter.annotation
    if get_origin(wanted) is Unpack:
        known = get_args(wanted)[0].__annotations__
        for name in value:
            if name not in known:
                near = did_you_mean(name, known)
                raise TypeError(f"There is no keyword argument {name!r}.{near}")
            _check(f"`{name}`", value[name], known[name])
    elif parameter.kind is parameter.VAR_POSITIONAL:
        for each in value:
            _check(f"Each of `{parameter.name}`", each, wanted)
    elif wanted is not parameter.empty:
        _check(f"`{parameter.name}`", value, wanted)


def _check(subject: str, value: object, wanted: Any) -> None:
    if not _fits(value, wanted):
        raise UsageError(f"{subject} must be {_in_words(wanted)}, not {reprlib.repr(value)}.")


def _in_words(wanted: Any) -> str:
    if len(choices := _choices(wanted)) > 1:
        words = [_in_words(each) for each in choices if each is not NoneType]
        return " or ".join(dict.fromkeys(words))
    kind, inside = get_origin(wanted) or wanted, get_args(wanted)
    if kind is Mapping:
        return f"a dictionary from {_in_words(inside[0])} to {_in_words(inside[1])}"
    if kind in (Iterable, Sequence):
        return "a list of " + _PLURALS.get(inside[0], "values")
    return _IN_WORDS.get(kind, f"a `{kind.__name__}`")


def _choices(wanted: Any) -> tuple[Any, ...]:
    return get_args(wanted) if get_origin(wanted) in (Union, UnionType) else (wanted,)


def _fits(value: Any, wanted: Any) -> bool:
    if wanted in (Any, AnyBot):  # intake has more to say of what a bot may be
        return True
    if len(choices := _choices(wanted)) > 1:
        return any(_fits(value, each) for each in choices)
    kind, inside = get_origin(wanted) or wanted, get_args(wanted)
    if kind is bool:  # NumPy's are no subclass of bool
        return not isinstance(value, Collection) and value in (True, False, None)
    if kind in (int, float):
        return isinstance(value, Integral if kind is int else Real) and not isinstance(value, bool)
    if kind is Mapping and isinstance(value, Mapping):
        return all(_fits(key, inside[0]) and _fits(value[key], inside[1]) for key in value)
    if kind in (Iterable, Sequence):
        if isinstance(value, str | bytes) or not isinstance(value, Iterable):
            return False
        # Looking into an iterator would use it up.
        return not isinstance(value, Collection) or all(_fits(each, inside[0]) for each in value)
    return isinstance(value, kind)
