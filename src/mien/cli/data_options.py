"""The options of every command that works on a data set, in three groups."""

import inspect
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from mien.cli import options
from mien.errors import MienError
from mien.files.kinds import OutputKind
from mien.files.output import check_outputs

if TYPE_CHECKING:
    from mien.datasets import Dataset

_WORDS = {"none": None, "null": None, "true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class DatasetOptions:
    """The keywords of `load_dataset`."""

    layout: Annotated[
        str | None,
        Option(metavar="ROLES", help="What each level of folders is, as in person/class."),
    ] = None
    label_map: Annotated[
        list[str] | None, Option(metavar="FROM=TO,...", help="Rename or merge classes.")
    ] = None
    classes: Annotated[str | None, Option(metavar="A,B", help="Keep only these classes.")] = None
    subject_pattern: Annotated[
        list[str] | None,
        Option(metavar="REGEX", help="Finds the person in each file's name. Repeat for each set."),
    ] = None
    cropped: options.Cropped = False
    angles: Annotated[str, Option(metavar="LIST", help="KDEF: all, or some of S,HL,HR,FL,FR.")] = (
        "S"
    )
    neutral: Annotated[bool, Option("--neutral", help="CK+: add first frames as neutral.")] = False
    frames: Annotated[
        int | None, Option(metavar="N", help="Frames of each sequence or coded interval.")
    ] = None


@dataclass(frozen=True)
class MethodChanges:
    """What changes a method. Only `compare` takes several values for one of them."""

    size: Annotated[list[int] | None, Option(metavar="PX", help="The side of the crop.")] = None
    grid: Annotated[
        list[str] | None, Option(metavar="N|RxC", help="Rows and columns of cells.")
    ] = None
    classifier: Annotated[list[str] | None, Option(metavar="NAME", help="See 'mien list'.")] = None
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any other parameter.")
    ] = None

    def parsed(self) -> tuple[dict[str, Any], dict[str, list[Any]]]:
        """The keywords for what has one value, and the sweep of what has several."""
        own = {
            "size": self.size,
            "grid": [*map(_grid, self.grid or ())],
            "classifier": self.classifier,
        }
        values: dict[str, list[Any]] = defaultdict(list, {k: [*v] for k, v in own.items() if v})
        for key, value in map(_setting, self.settings or ()):
            values[key].append(value)
        single = {key: each[0] for key, each in values.items() if len(each) == 1}
        keywords = {key: single.pop(key) for key in own if key in single}
        return keywords | {"settings": single}, {k: v for k, v in values.items() if len(v) > 1}


@dataclass(frozen=True)
class RunOptions:
    """The other keywords of `JobOptions`."""

    detector: options.DetectorName = None
    min_face: options.MinFace = None
    yunet_file: options.YunetFile = None
    seed: Annotated[int, Option(metavar="N", help="Seeds the folds.")] = 0
    jobs: options.Jobs = None
    scheduler: options.Scheduler = None


_GROUPS: tuple[Any, ...] = DatasetOptions, MethodChanges, RunOptions
_DATA = Annotated[Path, Argument(metavar="DATA", help="A folder of labelled images, or a table.")]


@dataclass(frozen=True)
class Data:
    """A data set, and how to work on it."""

    path: Path
    reading: DatasetOptions
    changes: MethodChanges
    running: RunOptions

    def keywords(self) -> dict[str, Any]:
        """The `JobOptions`, for a command that makes no sweep."""
        changes, sweep = self.changes.parsed()
        for key in sweep:
            option = f"--{key}" if key in vars(self.changes) else f"--set {key}"
            raise MienError(
                f"{option} is given more than once, and only mien compare sweeps values."
            )
        return changes | vars(self.running)

    def load(
        self, outputs: Iterable[tuple[OutputKind, Path | None]], tests: Sequence[Path] = ()
    ) -> list["Dataset"]:
        """List the set and any to test on, say what each holds, and check the outputs' names."""
        from mien.datasets.loading import load_together
        from mien.jobs import log

        paths, patterns = [self.path, *tests], self.reading.subject_pattern or [""]
        if len(patterns) not in (1, len(paths)):
            raise MienError("Give --subject-pattern once, or once for each set in their order.")
        shared: dict[str, Any] = vars(self.reading) | {
            "label_map": ",".join(self.reading.label_map or ())
        }
        del shared["subject_pattern"]
        sets = load_together([*zip(paths, cycle(patterns))], **shared)
        check_outputs(outputs, [self.running.yunet_file, *(f for data in sets for f in data.files)])
        for data in sets:
            log.info("%s", data.describe())
        return sets


def takes_data(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command DATA and all the groups' options, and pass it the result as `shared`."""

    @wraps(command)
    def with_data(data: Path, **given: Any) -> None:
        groups = [group(**{f.name: given.pop(f.name) for f in fields(group)}) for group in _GROUPS]
        command(shared=Data(data, *groups), **given)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "shared"]
    data = inspect.Parameter("data", inspect.Parameter.KEYWORD_ONLY, annotation=_DATA)
    grouped = [p for group in _GROUPS for p in inspect.signature(group).parameters.values()]
    everything = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, data, *grouped)]
    with_data.__signature__ = inspect.Signature(everything)  # type: ignore[attr-defined]
    with_data.__annotations__ = {p.name: p.annotation for p in everything}
    return with_data


def _grid(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,6})(?:\s*[xX,\u00d7]\s*(\d{1,6}))?", text.strip())):
        raise MienError(
            f"--grid takes a number such as 8, or rows and columns such as 8x6, not '{text}'."
        )
    return int(match[1]), int(match[2] or match[1])


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = map(str.strip, text.partition("="))
    if not equals:
        raise MienError(f"--set takes KEY=VALUE, not '{text}'.")
    if key == "grid":
        return key, _grid(value)
    # Procrustes has an alignment that is called "none".
    if value.lower() in _WORDS and key != "alignment":
        return key, _WORDS[value.lower()]
    try:
        return key, json.loads(
            f"[{value}]" if "," in value and not value.startswith("[") else value
        )
    except ValueError:
        return key, value
