"""One small table, as terminal text, CSV or LaTeX."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from mien.files.tables import csv_text, printable
from mien.reports.latex import tabulars


def number(value: float | None, decimals: int) -> str:
    """Empty if there is none, and never a negative zero."""
    return "" if value is None or math.isnan(value) else f"{value:z.{decimals}f}"


def percent(fraction: float | None, decimals: int = 1) -> str:
    return "" if fraction is None else number(100 * fraction, decimals)


def p_value(p: float | None) -> str:
    if p is None or math.isnan(p):
        return ""
    return f"{p:.3f}" if p >= 0.001 else "<0.001"


@dataclass(frozen=True)
class Table:
    """Cells as people read them. `plain` is the same table for programs, if that differs."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    plain: Sequence[Sequence[object]] | None = None

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold numbers, and so line up on the right."""
        return [
            column > 0
            and all(
                re.fullmatch(r"([<-]?[\d.,]+( to -?[\d.]+)?( \+ \d+)?)?", row[column])
                for row in self.rows
            )
            for column in range(len(self.headings))
        ]

    def text(self) -> str:
        from rich.cells import cell_len

        lines = [[printable(cell) for cell in row] for row in (self.headings, *self.rows)]
        widths, numeric = (
            [max(map(cell_len, column)) for column in zip(*lines, strict=True)],
            self.numeric,
        )

        def fit(cell: str, width: int, right: bool) -> str:
            space = " " * (width - cell_len(cell))
            return space + cell if right else cell + space

        return "\n".join("  ".join(map(fit, line, widths, numeric)).rstrip() for line in lines)

    def csv(self) -> str:
        return csv_text(self.plain or [self.headings, *self.rows])

    def latex(self) -> str:
        return tabulars(self.headings, self.rows, self.numeric)
