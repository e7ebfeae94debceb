"""The names that programs are written against. `python tests/surface.py` prints today's."""

import inspect
import json
import typing

import conquian
import conquian_arena
from conquian_arena.cli.app import app


def sdk():
    """Each public name, with the parameters of those that are called."""
    names = {}
    for name in conquian.__all__:
        value = getattr(conquian, name)
        names[name] = parameters(value) if inspect.isfunction(value) else []
        for member in vars(value) if inspect.isclass(value) else ():
            if not member.startswith("_"):
                found = getattr(value, member, None)
                names[f"{name}.{member}"] = parameters(found) if is_method(found) else []
        for field in getattr(value, "__dataclass_fields__", ()):
            names[f"{name}.{field}"] = []
    return names


def api():
    """As `sdk`, with inherited members too, and the keywords that `**options` stands for."""
    names = {}
    for name in conquian_arena.__all__:
        value = getattr(conquian_arena, name)
        names[name] = keywords(value) if inspect.isfunction(value) else []
        for base in getattr(value, "__mro__", ()):
            if base.__module__.startswith("conquian_arena"):
                for member in (*vars(base), *inspect.get_annotations(base)):
                    if not member.startswith("_"):
                        found = getattr(value, member, None)
                        names[f"{name}.{member}"] = keywords(found) if is_method(found) else []
    return names


def keywords(function):
    """Its parameters. Those that can only be passed by name end in `=`: their order is free."""
    names = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            [options] = typing.get_args(parameter.annotation)
            names += [f"{option}=" for option in options.__annotations__]
        elif name != "self":
            names.append(f"{name}=" if parameter.kind is parameter.KEYWORD_ONLY else name)
    return names


def is_method(value):
    return inspect.isfunction(value) or inspect.ismethod(value)


def parameters(function):
    return [name for name in inspect.signature(function).parameters if name != "self"]


def commands():
    found = app.commands | {
        f"{name} {inner}": each
        for name, command in app.commands.items()
        for inner, each in getattr(command, "commands", {}).items()
    }
    return {
        name: sorted(flag for p in command.params for flag in p.opts if flag.startswith("--"))
        for name, command in found.items()
    }


if __name__ == "__main__":
    parts = []
    for title, names in (("sdk", sdk()), ("api", api()), ("commands", commands())):
        lines = ",\n".join(f"    {json.dumps(k)}: {json.dumps(v)}" for k, v in names.items())
        parts.append(f'  "{title}": {{\n{lines}\n  }}')
    print("{\n" + ",\n".join(parts) + "\n}")
