"""What callers can depend on, as lines that a later release may add to but never lose.

At a release, `python tests/surface.py > tests/released/VERSION.txt` records them.
"""

import dataclasses
import inspect
import typing

import typer

import spanwise
from spanwise.cli.app import app
from spanwise.cli.spanbert_flags import flag_parser
from spanwise.server.app import create_app


def python_surface():
    for name in spanwise.__all__:
        yield f"python {name}"
        value = getattr(spanwise, name)
        if not inspect.isclass(value):
            yield from _arguments(name, value)
        elif issubclass(value, BaseException):
            yield from (f"python {name} is a {base.__name__}" for base in value.__mro__[1:-2])
        else:
            yield from _members(name, value)


def _members(name, kind):
    if dataclasses.is_dataclass(kind):
        yield from _arguments(name, kind)
    for member, value in inspect.getmembers(kind):
        if not member.startswith("_"):
            yield f"python {name}.{member}"
            if inspect.isroutine(value):
                yield from _arguments(f"{name}.{member}", value)


def _arguments(name, function):
    for place, argument in enumerate(inspect.signature(function).parameters.values()):
        own = f"python {name}({argument.name})"
        yield own
        if argument.kind is argument.POSITIONAL_OR_KEYWORD:
            yield f"{own} at {place}"
        if _is_required(argument):
            yield f"{own} required"


def _is_required(argument):
    is_rest = argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
    return argument.default is argument.empty and not is_rest


def command_surface(command=None, name="spanwise"):
    command = command or typer.main.get_command(app)
    yield f"command {name}"
    hints = typing.get_type_hints(command.callback) if command.callback else {}
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    for parameter in command.params:
        spellings = parameter.opts + parameter.secondary_opts
        if parameter in arguments:
            spellings = [f"argument {arguments.index(parameter)}"]
        for spelling in spellings:
            own = f"command {name} {spelling}"
            yield own
            yield from (f"{own} = {choice}" for choice in _choices(hints.get(parameter.name)))
            if parameter.required:
                yield f"{own} required"
    for word, child in getattr(command, "commands", {}).items():
        yield from command_surface(child, f"{name} {word}")


def _choices(hint):
    parts = typing.get_args(hint)
    return parts if typing.get_origin(hint) is typing.Literal else sum(map(_choices, parts), ())


def spanbert_surface():
    """That command parses its own flags."""
    [scripts] = flag_parser(None)._subparsers._group_actions
    for script, parser in scripts.choices.items():
        for flag in parser._option_string_actions:
            yield f"command spanwise spanbert {script} {flag}"


def route_surface():
    for route in create_app(None, None, None, token=None, max_request_mb=1).routes:
        if route.path.startswith(("/page/", "/docs/static")):  # only the pages themselves use these
            continue
        for method in route.methods:
            own = f"route {method} {route.path}"
            yield own
            body = getattr(route.endpoint, "__annotations__", {}).get("body")
            for name, field in body.model_fields.items() if body else ():
                key = field.alias or name
                yield f"{own} {key}"
                if field.is_required():
                    yield f"{own} {key} required"


def surface():
    return {*python_surface(), *command_surface(), *spanbert_surface(), *route_surface()}


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
