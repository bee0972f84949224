"""Keep a comparison's rows on disk as they finish, so that an interrupted run can go on."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mien.datasets.dataset import Dataset
from mien.evaluation.comparison import KEPT_FIELDS, ComparisonOptions, keep, run_each
from mien.evaluation.metrics import Evaluation
from mien.files.kinds import COMPARISON_ROWS
from mien.files.resumable import checksum, fingerprint, resumable, stamps


def journalled(
    data: Dataset,
    methods: Sequence[str] | None,
    options: ComparisonOptions,
    path: Path | None,
    resume: bool,
) -> Iterator[list[Evaluation]]:
    """Each contender's evaluations. With a `path` they are also written, or read if they were."""
    if path is None:
        yield from run_each(data, methods, {}, options)
        return
    kind = COMPARISON_ROWS.having(KEPT_FIELDS)
    with resumable(path, kind, _settings(data, methods, options), resume) as output:
        kept = defaultdict(list)
        for row in map(json.loads, output.lines()):
            kept[row["method"]].append(row)
        for evaluations in run_each(data, methods, dict(kept), options):
            if evaluations[0].method not in kept:
                output.write("".join(json.dumps(keep(each)) + "\n" for each in evaluations))
                output.finish_unit()
            yield evaluations


def _settings(
    data: Dataset, methods: Sequence[str] | None, options: ComparisonOptions
) -> dict[str, str]:
    """All that the figures depend on."""
    others: dict[str, Any] = {k: v for k, v in options.items() if k not in ("jobs", "scheduler")}
    sets = [data, *(others.pop("test", None) or ())]
    return {key: str(value) for key, value in others.items()} | {
        "version": version("mien"),
        "methods": str([(method, fingerprint(method)) for method in methods or ()]),
        "inputs": stamps(file for each in sets for file in each.files),
        "labels": checksum(
            (each.cropped, *example[1:]) for each in sets for example in each.examples
        ),
    }
