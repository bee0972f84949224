"""mien summarize"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import mien
from mien.cli import options
from mien.errors import MienError, known_name
from mien.files.kinds import EPISODES, FRAMES, REPORT, SUMMARY
from mien.files.output import check_columns, check_outputs, write_text


def summarize(
    results: Annotated[Path, Argument(metavar="RESULTS", help="A file from 'mien predict'.")],
    events: Annotated[
        Path | None, Option(metavar="TABLE", help="Give a row for each of these events.")
    ] = None,
    baseline: Annotated[
        str | None,
        Option(
            metavar="CONDITION|START..END",
            help="Add the change from this condition, or from these seconds of each event.",
        ),
    ] = None,
    window: Annotated[
        str | None, Option(metavar="START..END", help="Average these seconds from each onset.")
    ] = None,
    min_coverage: Annotated[
        float, Option(metavar="SHARE", help="Leave out events that are readable for less.")
    ] = 0.5,
    measure: Annotated[
        list[str] | None, Option(metavar="NAME", help="Test and draw only this. May be repeated.")
    ] = None,
    one_person: Annotated[
        bool, Option("--one-person", help="Keep only the one who fills most of the picture.")
    ] = False,
    frames: Annotated[
        Path | None, Option(metavar="FILE", help="Write each frame's values and condition.")
    ] = None,
    episodes: Annotated[
        Path | None, Option(metavar="FILE", help="Write episodes, blinks and smiles, for ELAN.")
    ] = None,
    report: options.Report = None,
    smoothing: Annotated[float, Option(metavar="SECONDS", help="The window for episodes.")] = 0.5,
    rest: Annotated[
        str | None,
        Option(metavar="CONDITION|START..END", help="Judge each person against their own rest."),
    ] = None,
    form: Annotated[
        str | None,
        Option("--format", metavar="table|csv|tsv|json", help="By default, by -o's suffix."),
    ] = None,
    as_json: options.Json = False,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write here.")
    ] = None,
) -> None:
    """Sum up the results of videos for each file and person, or for each event."""
    from mien.reports import study_files as files

    if as_json and form not in (None, "json"):
        raise MienError(f"--json and --format {form} ask for different formats.")
    form = "json" if as_json else form
    if output:
        form = SUMMARY.format_of(output, form)
    else:
        form = known_name(dict.fromkeys(SUMMARY.formats.values()), form or "table", "format")
    check_outputs(
        [
            (SUMMARY, output),
            (EPISODES, episodes),
            (FRAMES, frames),
            (REPORT, report),
        ],
        [results, events],
    )
    study = mien.summarize(
        results,
        events=events,
        baseline=baseline,
        window=window,
        min_coverage=min_coverage,
        measures=measure or (),
        one_person=one_person,
        smoothing=smoothing,
        rest=rest,
    )
    summary_kind = SUMMARY.having(files.own_columns(study, form))
    frames_kind = FRAMES.having(files.own_columns(study, "csv"))
    for kind, path in ((summary_kind, output), (frames_kind, frames), (EPISODES, episodes)):
        check_columns(kind, path)
    if output:
        write_text(output, summary_kind, files.summary_text(study, form))
    if episodes:
        write_text(episodes, EPISODES, files.episodes_text(study, EPISODES.format_of(episodes)))
    if frames:
        write_text(
            frames,
            frames_kind,
            files.delimited(study.frames(), FRAMES.format_of(frames)),
        )
    if report:
        mien.reports.write_report(study, report)
    # Last, since a reader such as `head` may close the pipe, which ends the command.
    if not output:
        sys.stdout.writelines(files.summary_text(study, form))
