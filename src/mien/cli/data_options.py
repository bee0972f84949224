"""Turn the options of a command on a data set into its sets and its keywords."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from mien.cli.options import given
from mien.errors import MienError
from mien.files.kinds import OutputKind
from mien.files.output import check_outputs
from mien.options import DatasetOptions, DetectorOptions, MethodOptions, WorkOptions, only

if TYPE_CHECKING:
    from mien.datasets.dataset import Dataset

GROUPS = DatasetOptions, MethodOptions, DetectorOptions, WorkOptions
Data = Annotated[Path, Argument(metavar="DATA", help="A folder of labelled images, or a table.")]
TESTING = "Folds and tests"
Seed = Annotated[int, Option(metavar="N", help="Seeds the folds.")]
_WORDS = {"none": None, "null": None, "true": True, "yes": True, "false": False, "no": False}


def keywords_and_sweep(context: Context) -> tuple[dict[str, Any], dict[str, list[Any]]]:
    """The `JobOptions` that have one value, and the sweep of those that have several."""
    own = given(context, MethodOptions)
    settings = map(_setting, own.pop("settings", ()))
    values = defaultdict(
        list, {k: [*map(_grid, v)] if k == "grid" else [*v] for k, v in own.items()}
    )
    for key, value in settings:
        values[key].append(value)
    single = {key: each[0] for key, each in values.items() if len(each) == 1}
    changes = {key: single.pop(key) for key in only(MethodOptions, single)} | {"settings": single}
    sweep = {key: each for key, each in values.items() if len(each) > 1}
    return changes | given(context, DetectorOptions, WorkOptions), sweep


def keywords(context: Context) -> dict[str, Any]:
    """The `JobOptions`, for a command that makes no sweep."""
    changes, sweep = keywords_and_sweep(context)
    for key in sweep:
        option = f"--{key}" if key in MethodOptions.__annotations__ else f"--set {key}"
        raise MienError(f"{option} is given more than once, and only mien compare sweeps values.")
    return changes


def reading(context: Context, sets: int) -> tuple[Any, Sequence[str]]:
    """The `DatasetOptions` that this many sets share, and their subject patterns."""
    shared = given(context, DatasetOptions)
    patterns = shared.pop("subject_pattern", [""])
    if len(patterns) not in (1, sets):
        raise MienError("Give --subject-pattern once, or once for each set in their order.")
    return shared | {"label_map": ",".join(shared.get("label_map", ()))}, patterns


def load(
    context: Context,
    paths: Sequence[Path],
    outputs: Iterable[tuple[OutputKind, Path | None]],
    frames: int | None = None,
) -> list["Dataset"]:
    """List the sets, say what each holds, and check the outputs' names."""
    from mien.datasets.loading import load_together
    from mien.jobs import log

    shared, patterns = reading(context, len(paths))
    shared.setdefault("frames", frames)
    sets = load_together([*zip(paths, cycle(patterns))], shared)
    weights = given(context, DetectorOptions).get("yunet_file")
    check_outputs(outputs, [weights, *(file for data in sets for file in data.files)])
    for data in sets:
        log.info("%s", data.describe())
    return sets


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
