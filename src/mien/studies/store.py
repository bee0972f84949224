"""A study's records, sorted by recording into a nameless temporary file.

Only one recording is in memory at a time, however many there are and in whatever order they come.
"""

import tempfile
import threading
import weakref
from collections import defaultdict

import numpy as np
import pandas as pd

from mien.errors import InputError
from mien.jobs import Progress
from mien.measurements import Column
from mien.media import is_video
from mien.studies.checking import PLACE, Chunk, measures_in, wanted_columns
from mien.studies.results import Results, open_results


class Store:
    """`files` are the recordings in order, and `errors` has the message of each that failed.

    `model` is what measured them all, or "" if the records are too old to say.
    """

    def __init__(self, results: Results) -> None:
        self._spool, self._lock = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, self._spool.close)
        # For each recording, the offset and the size of each run of its rows.
        self._pieces: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self.errors: dict[str, str] = {}
        source, count = open_results(results, wanted_columns()), 0
        measures: tuple[Column, ...] | None = None
        models, texts = dict[str, str](), set[str]()
        with Progress("Reading records") as progress:
            for table in source.chunks:
                measures = measures or measures_in(table.columns)
                if not {*measures_in(table.columns)} <= {*measures}:
                    raise InputError(
                        f"{source.name}: the records do not all have the same columns."
                    )
                packed = Chunk(table, source).pack(measures)
                self._add(packed.files, packed.rows)
                self.errors |= packed.errors
                models, texts = packed.models | models, texts | packed.texts
                _check_one_model(source.name, models)
                progress.update(count := count + len(table))
        self.model = next(iter(models), "")
        self._kept = np.array(
            [name not in texts for name in (*PLACE, *(c.name for c in measures or ()))]
        )
        self.measures = tuple(column for column in measures or () if column.name not in texts)
        self.files = list(dict.fromkeys([*self._pieces, *filter(is_video, self.errors)]))
        if not self.files:
            raise InputError(
                f"{source.name}: there are no records of video, so nothing to summarise."
            )

    def _add(self, files: np.ndarray, rows: np.ndarray) -> None:
        numbers, names = pd.factorize(files)
        in_order = np.ascontiguousarray(rows).take(np.argsort(numbers, kind="stable"), axis=0)
        for name, piece in zip(
            names, np.split(in_order, np.bincount(numbers).cumsum()), strict=False
        ):
            self._pieces[name].append((self._spool.tell(), piece.nbytes))
            self._spool.write(np.ascontiguousarray(piece).data)

    def rows_of(self, file: str) -> np.ndarray:
        """One recording's packed rows."""
        content = bytearray()
        with self._lock:
            for offset, size in self._pieces.get(file, ()):
                self._spool.seek(offset)
                content += self._spool.read(size)
        return np.frombuffer(content).reshape(-1, len(self._kept))[:, self._kept]


def _check_one_model(results: str, models: dict[str, str]) -> None:
    if len(models) > 1:
        one, other, *_ = (f"{file} by {name or 'an older mien'}" for name, file in models.items())
        raise InputError(
            f"{results}: its records were measured with different weights or rests ({one}, and "
            f"{other}), so run predict again on all the recordings with the same ones."
        )
