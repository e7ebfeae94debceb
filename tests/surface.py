"""The names that programs are written against. `python tests/surface.py` prints today's."""

import inspect
import json

import typer

import conquian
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


def is_method(value):
    return inspect.isfunction(value) or inspect.ismethod(value)


def parameters(function):
    return [name for name in inspect.signature(function).parameters if name != "self"]


def commands():
    return {
        name: sorted(flag for p in command.params for flag in p.opts if flag.startswith("--"))
        for name, command in typer.main.get_command(app).commands.items()
    }


if __name__ == "__main__":
    parts = []
    for title, names in (("sdk", sdk()), ("commands", commands())):
        lines = ",\n".join(f"    {json.dumps(k)}: {json.dumps(v)}" for k, v in names.items())
        parts.append(f'  "{title}": {{\n{lines}\n  }}')
    print("{\n" + ",\n".join(parts) + "\n}")
