"""The errors that a user can mend. Their messages are whole sentences that name the cause."""

import difflib
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, TypeVar

import lazy_loader

T = TypeVar("T")

# What each extra installs. Naming the extra to pip would make a small install whole.
_EXTRAS = {
    "cluster": "distributed",
    "hub": "huggingface_hub",
    "web": "fastapi python_multipart uvicorn websockets",
}


class MienError(ValueError):
    """A request that cannot be met as it stands. The message names the cause.

    Examples
    --------
    >>> mien.make_method("lpb")
    Traceback (most recent call last):
    mien.errors.MienError: There is no method 'lpb'. Did you mean ...
    """


class InputError(MienError):
    """A file or an array that cannot be read. The message names it, and the cause.

    Examples
    --------
    >>> mien.Recognizer().predict("absent.jpg")
    Traceback (most recent call last):
    mien.errors.InputError: absent.jpg: No such file or directory.
    """


def counted(count: int, noun: str) -> str:
    """Such as "1 file" and "2 files"."""
    plural = "people" if noun == "person" else noun + ("es" if noun.endswith("s") else "s")
    return f"{count} {noun if count == 1 else plural}"


def some_of(names: Sequence[str]) -> str:
    """The first three names, for a message."""
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def known_name(table: Mapping[str, object], name: str, kind: str) -> str:
    """The table's key for a name in any letter case, or an error that suggests the nearest."""
    key = str(name).strip().lower()
    if key in table:
        return key
    nearest = difflib.get_close_matches(key, table, n=1)
    hint = f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(table)}."
    raise MienError(f"There is no {kind} '{name}'. {hint}")


def look_up(table: Mapping[str, T], name: str, kind: str) -> T:
    return table[known_name(table, name, kind)]


@contextmanager
def needing_all_libraries() -> Iterator[None]:
    """Say what to install, if an import inside fails for want of an extra or the whole install."""
    try:
        yield
    except ModuleNotFoundError as error:
        name = str(error.name).partition(".")[0]
        need = f"{name}, which the small install leaves out: in a clone of mien,"
        remedy = "pip uninstall opencv-python-headless, and then pip install ."
        for extra, libraries in _EXTRAS.items():
            if name in libraries.split():
                need, remedy = f"mien's '{extra}' extra:", f"pip install {libraries}"
        raise MienError(f"This needs {need} run {remedy}") from error


def lazy_names(package: str, file: str) -> tuple[Any, Any, list[str]]:
    """A package's __getattr__, __dir__ and __all__, which import its stub's names on first use."""
    get, names, exported = lazy_loader.attach_stub(package, file)
    return needing_all_libraries()(get), names, exported


def check_number(
    name: str,
    value: Any,
    low: float,
    high: float = math.inf,
    *,
    above: bool = False,
    whole: bool = False,
) -> float:
    """`value` as a float, or an error if it is not a finite number from `low` to `high`.

    With `above`, `low` itself is refused. NumPy's numbers count as numbers, and booleans do not.
    """
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if (
        is_number
        and low <= value <= high
        and abs(value) < math.inf
        and not (above and value == low)
    ):
        return float(value)
    if high < math.inf:
        limits = f"above {low} and at most {high}" if above else f"from {low} to {high}"
    else:
        limits = f"above {low}" if above else f"of at least {low}"
    kind = "whole number" if whole else "number"
    shown = value if isinstance(value, Real) else repr(value)
    raise MienError(f"{name} must be a {kind} {limits}, not {shown}.")


def check_whole(name: str, value: Any, low: int, high: int) -> int:
    """`value` as an int, or an error if it is not a whole number from `low` to `high`."""
    check_number(name, value, low, high, whole=True)
    return int(value)


def check_flag(name: str, value: Any) -> bool:
    """`value` as a bool, or an error if it is text or another number than 0 and 1."""
    if isinstance(value, str) or value not in (False, True):
        raise MienError(f"{name} must be true or false, not {value!r}.")
    return bool(value)
