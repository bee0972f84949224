"""The command line. Commands import what they need when they run, so that it starts at once."""

import atexit
import gc
import logging
import os
import sys
import warnings
from typing import Annotated

import typer

from mien.cli import data_options, experiments, models, options, predict, summarize
from mien.errors import MienError, needing_all_libraries
from mien.files.tables import printable
from mien.jobs import ONE_THREAD_EACH
from mien.options import DetectorOptions, WorkOptions

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_ON_DATA = options.Command.taking(*data_options.GROUPS)
app.command(cls=options.Command.taking(DetectorOptions, WorkOptions))(predict.predict)
app.command(cls=options.Command)(summarize.summarize)
app.command(cls=_ON_DATA)(models.train)
for command in (experiments.evaluate, experiments.compare, experiments.reproduce, models.features):
    app.command(cls=_ON_DATA)(command)
app.command(cls=options.Command)(models.explain)
app.command(cls=options.Command.taking(DetectorOptions))(predict.serve)
app.command("list")(models.catalogue)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("mien", version("mien"))
        raise typer.Exit


@app.callback()
def _mien(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Facial expression recognition on an ordinary CPU, offline.

    Exits with 0, with 1 if any input failed, or with 2 for a call that cannot be carried out.
    """


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr)


def main() -> None:
    for variable, value in (ONE_THREAD_EACH | {"OPENCV_LOG_LEVEL": "SILENT"}).items():
        os.environ.setdefault(variable, value)
    # Pillow warns of every odd tag in a photo that it then reads well.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    # Python's last collection would walk every imported object, only to end the process.
    atexit.register(gc.freeze)
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")  # type: ignore[union-attr]
    log = logging.getLogger("mien")
    log.setLevel(logging.INFO)
    log.addHandler(_Notes())
    try:
        with needing_all_libraries():
            app(prog_name="mien")
    except MienError as error:
        log.error("mien: %s", error)
        sys.exit(2)
    except OSError as error:
        log.error(
            "mien: %s%s.", f"{error.filename}: " if error.filename else "", error.strerror or error
        )
        sys.exit(1)
