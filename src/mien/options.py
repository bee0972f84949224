"""Each group of options, declared once for Python's keywords and for the command line's flags."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Annotated, Any, NamedTuple, TypedDict


class Flag(NamedTuple):
    """How an option is typed. One that has no `metavar` takes no value."""

    help: str
    metavar: str | None = None
    type: type = str
    repeats: bool = False
    name: str | None = None


class DatasetOptions(TypedDict, total=False):
    """How the data is read"""

    layout: Annotated[str | None, Flag("What each level of folders is: person/class.", "ROLES")]
    subject_pattern: Annotated[
        str | None,
        Flag("Finds the person in each file's name. Repeat for each set.", "REGEX", repeats=True),
    ]
    label_map: Annotated[
        Mapping[str, str] | str | None,
        Flag("Rename or merge classes.", "FROM=TO,...", repeats=True),
    ]
    classes: Annotated[Sequence[str] | str | None, Flag("Keep only these classes.", "A,B")]
    cropped: Annotated[bool, Flag("The pictures are already faces.")]
    angles: Annotated[
        Sequence[str] | str, Flag("KDEF: S by default; all, or some of S,HL,HR,FL,FR.", "LIST")
    ]
    neutral: Annotated[bool, Flag("CK+: add first frames as neutral.")]
    frames: Annotated[int | None, Flag("Frames of each sequence or coded interval.", "N", int)]


class MethodOptions(TypedDict, total=False):
    """Changes to the method"""

    size: Annotated[int | None, Flag("The side of the crop.", "PX", int, repeats=True)]
    grid: Annotated[
        int | tuple[int, int] | None, Flag("Rows and columns of cells.", "N|RxC", repeats=True)
    ]
    classifier: Annotated[str | None, Flag("See 'mien list'.", "NAME", repeats=True)]
    settings: Annotated[
        Mapping[str, Any], Flag("Any other parameter.", "KEY=VALUE", repeats=True, name="--set")
    ]


class DetectorOptions(TypedDict, total=False):
    """Finding faces"""

    detector: Annotated[str | None, Flag("builtin, viola-jones or yunet.", "NAME")]
    min_face: Annotated[
        int | None, Flag("The smallest face. By default it grows with the picture.", "PX", int)
    ]
    yunet_file: Annotated[
        str | PathLike[str] | None, Flag("YuNet's weights, in place of a download.", "FILE")
    ]


class WorkOptions(TypedDict, total=False):
    """Sharing out the work"""

    jobs: Annotated[int | None, Flag("Cores to use. By default, all.", "N", int, name="-j/--jobs")]
    scheduler: Annotated[str | None, Flag("Run on this Dask cluster.", "ADDRESS")]


class JobOptions(MethodOptions, DetectorOptions, WorkOptions, total=False):
    """The keywords of `train`, `features`, `evaluate`, `compare` and `reproduce`."""

    seed: int


def only(group: Any, options: Mapping[str, Any]) -> Any:
    """Those of some options that belong to a group."""
    return {key: value for key, value in options.items() if key in group.__annotations__}


def check_keywords(group: Any, options: Mapping[str, Any]) -> None:
    """Python checks no keyword that a function gathers with **."""
    for key in options.keys() - group.__annotations__.keys():
        raise TypeError(
            f"There is no option '{key}'. Choose from: {', '.join(group.__annotations__)}."
        )
