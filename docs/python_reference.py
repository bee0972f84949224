"""The Python reference, from the docstrings; and the records' fields, from their declarations."""

import inspect
import re
import textwrap
from dataclasses import replace
from functools import cached_property
from importlib import import_module

from mien.measurements.expression import BuiltinModel
from mien.measurements.measurement import PROBABILITY_PREFIX
from mien.measurements.schema import VIDEO_COLUMNS, Schema, measurements_for

MODULES = ("mien", "mien.faces", "mien.descriptors", "mien.classifiers", "mien.reports")


def columns():
    return Schema.of(measurements_for(BuiltinModel()), "").for_video.columns


def record_table() -> str:
    lines = ["| Field | Type | Meaning |", "|---|---|---|"]
    for column in columns():
        if column.name.startswith(PROBABILITY_PREFIX):
            column = replace(column, name="p_<class>", meaning="Each class's probability.")
        meaning = column.meaning
        if column.choices and column.name != "label":
            meaning += f" One of {', '.join(f'`{choice}`' for choice in column.choices)}."
        if column.limits:
            meaning += " From {} to {}.".format(*column.limits)
        lines.append(f"| `{column.name}` | {column.type.__name__} | {meaning} |")
    return "\n".join(dict.fromkeys(lines)) + "\n"


def record_type() -> str:
    """The body of the class `Record`."""
    lines = []
    for column in columns():
        kind = column.type.__name__
        if column.name not in ("file", "status"):
            kind += " | None"
        if column in VIDEO_COLUMNS or column.name.startswith(PROBABILITY_PREFIX):
            kind = f"NotRequired[{kind}]"
        lines.append(f"    {column.name}: {kind}")
    return "\n".join(lines) + "\n"


def public_objects():
    """Each public function and class, with its full name."""
    for module in map(import_module, MODULES):
        for name in sorted(module.__all__, key=str.lower):
            thing = getattr(module, name)
            if inspect.isclass(thing) or inspect.isfunction(thing):
                yield f"{module.__name__}.{name}", thing


def _signature(name, thing) -> str:
    if inspect.isclass(thing) and not inspect.isfunction(thing.__init__):
        return name
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(thing).parameters.values()
        if each.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}"


def _markdown(docstring: str) -> str:
    summary, *sections = re.split(r"\n\n(\w+)\n-{3,}\n", docstring)
    blocks = [summary]
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            blocks.append(f"```pycon\n{body}\n```")
        elif title == "Returns":
            blocks.append(f"**Returns.** {body}")
        else:
            entries = re.findall(r"^(\S[^:\n]*?)(?: : .*)?$((?:\n +.*)*)", body, re.MULTILINE)
            items = [f"- `{name}`: {' '.join(text.split())}".rstrip(": ") for name, text in entries]
            wrapped = (textwrap.fill(item, 100, subsequent_indent="  ") for item in items)
            blocks.append("\n".join([f"**{title}.**\n", *wrapped]))
    return "\n\n".join(blocks)


def _members(name, kind):
    """Methods with a full docstring get a section, and other members one line."""
    lines, sections = [], []
    for member, thing in vars(kind).items():
        thing = getattr(thing, "__func__", thing)
        is_member = inspect.isfunction(thing) or isinstance(thing, property | cached_property)
        if member.startswith("_") or not is_member or not thing.__doc__:
            continue
        docstring = inspect.cleandoc(thing.__doc__)
        shown = _signature(member, thing).replace("(cls, ", "(") if callable(thing) else member
        if "\nExamples\n" in docstring:
            sections.append(f"### {name}.{member}\n\n`{shown}`\n\n{_markdown(docstring)}")
        else:
            lines.append(f"- `{shown}`: {docstring.splitlines()[0]}")
    return ["\n".join(["**Members.**\n", *lines]), *sections] if lines else sections


def python_reference() -> str:
    blocks = []
    for name, thing in public_objects():
        blocks += [f"## {name}", f"`{_signature(thing.__name__, thing)}`"]
        blocks.append(_markdown(inspect.getdoc(thing)))
        if inspect.isclass(thing):
            blocks += _members(thing.__name__, thing)
    return "\n\n".join(blocks) + "\n"
