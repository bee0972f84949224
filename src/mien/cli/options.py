"""The options that several commands share, declared once."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option
from typer.core import TyperCommand

from mien.errors import MienError

Cropped = Annotated[bool, Option("--cropped", help="The pictures are already faces.")]
DetectorName = Annotated[
    str | None, Option("--detector", metavar="NAME", help="builtin, viola-jones or yunet.")
]
MinFace = Annotated[
    int | None,
    Option(metavar="PX", help="The smallest face. By default it grows with the picture."),
]
YunetFile = Annotated[
    Path | None, Option(metavar="FILE", help="YuNet's weights, in place of a download.")
]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", metavar="N", help="Threads. By default, every core.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
ModelFile = Annotated[
    str | None, Option("--model", metavar="FILE", help="A model from 'mien train', or builtin.")
]
MethodName = Annotated[
    str | None, Option("--method", metavar="NAME", help="See 'mien list'; a,b joins features.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Also write a page with plots.")]
Resume = Annotated[bool, Option("--resume", help="Continue an interrupted run's output file.")]


class Command(TyperCommand):
    """Refuses a second value for an option that takes one, where Typer would drop the first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for option, count in Counter(given).items():
            if count > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                name = max(option.opts, key=len)
                raise MienError(f"{name} is given more than once, and this command takes one.")
        return super().parse_args(ctx, args)


def exit_if(failed: object) -> None:
    if failed:
        raise Exit(1)


def check_resume(resume: bool, output: Path | None) -> None:
    if resume and not output:
        raise MienError("--resume continues an output file, so name it with -o.")
