"""Pages and plots as kinds of output. They are apart so that checking a name loads no plotting."""

import re
from pathlib import Path

from mien.files.output import OutputKind

# Each plot that a command saves names this as its maker, by which it is known from other pictures.
PLOT_MAKER = "Plotted by mien"
_LARGEST_PLOT = 50 << 20
_FOOTER_BYTES = 1024


def _is_report(path: Path) -> object:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _FOOTER_BYTES, 0))
        return re.search(rb"<footer>Made with mien \d", file.read())


def _is_plot(path: Path) -> bool:
    return path.stat().st_size < _LARGEST_PLOT and PLOT_MAKER.encode() in path.read_bytes()


REPORT = OutputKind("a report", {".html": "html", ".htm": "html"}, _is_report)
PLOT = OutputKind("a plot", {".png": "png", ".pdf": "pdf", ".svg": "svg"}, _is_plot)
