"""The facts about each pattern: its bins, its parameters and how well its definition is sourced."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, TypeVar

import numpy as np

from mien.descriptors.patterns import engine
from mien.errors import MienError, check_number, check_whole

F = TypeVar("F", bound=Callable[..., Any])


class Grade(StrEnum):
    PAPER = "from the paper"
    SECONDARY = "from a secondary source"
    INTERPRETATION = "interpretation"
    USER = "your own"


PAPER, SECONDARY, INTERPRETATION = Grade.PAPER, Grade.SECONDARY, Grade.INTERPRETATION


def _angle(value: Any) -> int:
    if value not in (0, 45, 90, 135):
        raise MienError(f"angle must be 0, 45, 90 or 135, not {value!r}.")
    return int(value)


def _thousandths(value: Any) -> int:
    factor = check_number("factor", value, 0, 1000)
    if abs(factor - round(factor, 3)) > 1e-7:
        raise MienError(f"factor may have at most 3 decimals, and {value} has more.")
    return round(factor * 1000)


# Each parameter's check, which also gives the integer that kernels receive.
PARAMETERS: dict[str, Callable[[Any], int]] = {
    "threshold": lambda value: check_whole("threshold", value, 0, 255),
    "distance": lambda value: check_whole("distance", value, 1, 7),
    "k": lambda value: check_whole("k", value, 1, 7),
    "angle": _angle,
    "factor": _thousandths,
}


@dataclass(frozen=True)
class Pattern:
    """The facts that users see. `defaults` names the parameters that the pattern takes."""

    name: str
    function: Callable[..., Any]
    bins: int
    grade: Grade
    source: str
    maps: int = 1
    defaults: Mapping[str, Any] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0].rstrip(".")

    @property
    def formula(self) -> str:
        return " ".join((inspect.getdoc(self.function) or "").partition("\n")[2].split())

    @property
    def layout(self) -> str:
        """The bins, after the number of maps if there are several."""
        return f"{self.maps} x {self.bins}" if self.maps > 1 else str(self.bins)

    @property
    def settings(self) -> str:
        return ", ".join(f"{key}={value}" for key, value in self.defaults.items())

    def arguments(self, given: Mapping[str, Any]) -> tuple[int, ...]:
        """The kernel's arguments, checked, from the parameters that are not None."""
        chosen = {key: value for key, value in given.items() if value is not None}
        if unknown := sorted(chosen.keys() - self.defaults.keys()):
            takes = ", ".join(self.defaults) or "none"
            raise MienError(f"{self.name} has no parameter '{unknown[0]}'; it takes {takes}.")
        return tuple(
            PARAMETERS[key](chosen.get(key, usual)) for key, usual in self.defaults.items()
        )

    def bin_count(self, arguments: tuple[int, ...]) -> int:
        return self.bins

    def codes(self, images: np.ndarray, top: int, bottom: int, arguments: tuple) -> np.ndarray:
        """A user's function, whose codes are checked because counting does not check them."""
        found = np.array([self.function(image.copy()) for image in images])
        found = found[:, None] if found.ndim == 3 else found
        wanted = (self.maps, *images.shape[1:])
        if found.shape[1:] != wanted or found.dtype.kind not in "uib":
            raise MienError(f"{self.name} must give integer codes of the shape {wanted}.")
        if found.min() < 0 or found.max() >= self.bins:
            raise MienError(f"{self.name} gave a code outside 0 to {self.bins - 1}.")
        return np.ascontiguousarray(found[:, :, top:bottom], np.uint16)


@dataclass(frozen=True)
class KernelPattern(Pattern):
    """A built-in pattern.

    `radius` is how far the kernel reads, or a function of its arguments. `first` is a 3x3 kernel
    that takes the arguments instead, and whose codes the main kernel reads as its image. `table`
    gives, for the arguments, the bin of each raw code. `whole_image` kernels use its statistics.
    """

    radius: int | Callable[..., int] = 1
    first: Callable[..., int] | None = None
    table: Callable[..., np.ndarray] | None = None
    whole_image: bool = False

    def bin_count(self, arguments: tuple[int, ...]) -> int:
        return int(self.table(*arguments).max()) + 1 if self.table else self.bins

    def codes(self, images: np.ndarray, top: int, bottom: int, arguments: tuple) -> np.ndarray:
        radius = self.radius(*arguments) if callable(self.radius) else self.radius
        stages = [(self.function, radius, self.maps, () if self.first else arguments)]
        if self.first:
            stages.insert(0, (self.first, 1, 1, arguments))
        statistics = (
            engine.image_statistics(images)
            if self.whole_image
            else np.zeros((len(images), 2), np.int64)
        )
        codes = engine.run(stages, images, top, bottom, statistics)
        return self.table(*arguments).astype(np.uint16).take(codes) if self.table else codes


PATTERNS: dict[str, Pattern] = {}


def pattern(name: str, bins: int, grade: Grade, source: str, **facts: Any) -> Callable[[F], F]:
    """Register a kernel. Its docstring is a title and a formula; parameters come as `facts`."""
    defaults = {key: facts.pop(key) for key in list(facts) if key in PARAMETERS}

    def register(function: F) -> F:
        PATTERNS[name] = KernelPattern(
            name, function, bins, grade, source, defaults=defaults, **facts
        )
        return function

    return register


def register_pattern(
    name: str, function: Callable[[np.ndarray], np.ndarray], bins: int, maps: int = 1
) -> None:
    """Add a pattern of your own, usable by name wherever the built-in ones are.

    Parameters
    ----------
    name
        Lower case, without commas. A pattern of your own may be registered again.
    function
        Takes an (h, w) uint8 image, and gives integer codes of shape (h, w) or (maps, h, w).
    bins
        Codes run from 0 to `bins - 1`.
    maps
        How many code maps the function gives.

    Examples
    --------
    >>> mien.register_pattern("bright", lambda image: image > 127, bins=2)
    >>> mien.make_method("bright", grid=4).length
    32
    """
    if not name or name != name.strip().lower() or "," in name:
        raise MienError(f"A pattern's name must be in lower case and without commas, not {name!r}.")
    if isinstance(PATTERNS.get(name), KernelPattern):
        raise MienError(f"'{name}' is a built-in pattern. Choose another name.")
    bins, maps = check_whole("bins", bins, 1, 65536), check_whole("maps", maps, 1, 256)
    PATTERNS[name] = Pattern(name, function, bins, Grade.USER, "", maps)
