"""What the commands share: their groups of options, and a help text with headings."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Context, Exit, Option
from typer.core import TyperCommand, TyperOption

from mien.errors import MienError

Cropped = Annotated[bool, Option("--cropped", help="The pictures are already faces.")]
ModelFile = Annotated[
    str | None, Option("--model", metavar="FILE", help="A model from 'mien train', or builtin.")
]
MethodName = Annotated[
    str | None, Option("--method", metavar="NAME", help="See 'mien list'; a,b joins features.")
]
Fps = Annotated[float | None, Option(metavar="N", help="Frames a second. By default, all.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Also write a page with plots.")]
Resume = Annotated[bool, Option("--resume", help="Continue an interrupted run's output file.")]


class Command(TyperCommand):
    """A command that also takes the options of some `groups`, which `given` then reads."""

    groups: tuple[Any, ...] = ()

    @classmethod
    def taking(cls, *groups: Any) -> type["Command"]:
        return type(cls.__name__, (cls,), {"groups": groups})

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.params += [_flag(group, key) for group in self.groups for key in group.__annotations__]

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a second value for an option that takes one, where Typer would drop the first."""
        for option, count in Counter(self.make_parser(ctx).parse_args(list(args))[2]).items():
            if count > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                name = max(option.opts, key=len)
                raise MienError(f"{name} is given more than once, and this command takes one.")
        return super().parse_args(ctx, args)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        for each in self.get_params(ctx):
            heading = getattr(each, "rich_help_panel", None) or f"{each.param_type_name.title()}s"
            sections[heading].append(each.get_help_record(ctx))
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def _flag(group: Any, key: str) -> TyperOption:
    _, flag = get_args(group.__annotations__[key])

    def keep(context: Context, _: object, value: object) -> None:
        if value not in (None, ()):
            context.meta.setdefault(group.__name__, {})[key] = value

    return TyperOption(
        param_decls=(flag.name or f"--{key.replace('_', '-')}").split("/"),
        type=flag.type if flag.metavar else None,
        is_flag=None if flag.metavar else True,
        multiple=flag.repeats,
        metavar=flag.metavar,
        help=flag.help,
        rich_help_panel=group.__doc__,
        expose_value=False,
        callback=keep,
    )


def given(context: Context, *groups: Any) -> dict[str, Any]:
    """The values that were typed for these groups' options."""
    return {k: v for group in groups for k, v in context.meta.get(group.__name__, {}).items()}


def exit_if(failed: object) -> None:
    if failed:
        raise Exit(1)


def check_resume(resume: bool, output: Path | None) -> None:
    if resume and not output:
        raise MienError("--resume continues an output file, so name it with -o.")
