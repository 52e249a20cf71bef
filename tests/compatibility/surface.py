"""Reads Vaak's public surface as lists of names. `python -m` on this file prints it as JSON."""

import ast
import contextlib
import dataclasses
import inspect
import io
import json
import re
from pathlib import Path

import vaak
from vaak.cards import Card, CardVoice
from vaak.cli import main
from vaak.options import Options
from vaak.settings import Settings


def library():
    """Each class, its fields, and each public method with its leading parameters in order."""
    for name in vaak.__all__:
        kind = getattr(vaak, name)
        yield from (f"{name} is {base.__name__}" for base in kind.__mro__ if base is not object)
        if dataclasses.is_dataclass(kind):
            yield from (f"{name}.{f.name} at {n}" for n, f in enumerate(dataclasses.fields(kind)))
        for member, value in vars(kind).items():
            if member.startswith("_") and member != "__init__":
                continue
            yield f"{name}.{member}"
            if inspect.isfunction(value):
                yield from (f"{name}.{member}({each})" for each in parameters(value))


def parameters(function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind is each.POSITIONAL_OR_KEYWORD:
            yield f"{each.name} at {place}"
        elif each.kind is each.KEYWORD_ONLY:
            yield each.name


def commands(*command):
    with contextlib.redirect_stdout(io.StringIO()) as shown, contextlib.suppress(SystemExit):
        main([*command, "--help"])
    text = shown.getvalue()
    for line in re.findall(r"^  (-.*?)(?:  |$)", text, re.M):
        yield from (" ".join([*command, flag]) for flag in re.findall(r"(?<!\S)--?[\w-]+", line))
    for name in re.findall(r"^    ([a-z]+)\b", text, re.M):
        yield from commands(*command, name)


def source_strings():
    """Error codes are written where they are raised."""
    for path in Path(vaak.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value


def read():
    return {
        "library": sorted(library()),
        "options": sorted(Options.model_fields),
        "commands": sorted(commands()),
        "settings": sorted(name.upper() for name in Settings.model_fields),
        "card keys": sorted([*Card.model_fields, *(f"voices.{k}" for k in CardVoice.model_fields)]),
    }


if __name__ == "__main__":
    print(json.dumps(read(), indent=1))
