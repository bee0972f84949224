"""mien evaluate, compare and reproduce"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

import mien
from mien.cli import data_options, options
from mien.cli.data_options import TESTING, Data, Seed
from mien.errors import MienError, counted
from mien.files.kinds import COMPARISON_ROWS, PREDICTIONS, REPORT
from mien.files.output import check_columns, write_text
from mien.files.tables import DELIMITERS, csv_text, printable

Protocol = Annotated[
    str | None,
    Option(
        metavar="subject|loso|random|holdout|split",
        help="By default split if any, else subject.",
        rich_help_panel=TESTING,
    ),
]
Folds = Annotated[
    int, Option(metavar="N", help="For the subject and random protocols.", rich_help_panel=TESTING)
]
_DEGRADATIONS = "noise, blur, light, resolution, jpeg, cover or misalign"


def _show(as_json: bool, content: object, blocks: Iterable[str], notes: Iterable[str]) -> None:
    from mien.jobs import log

    print(json.dumps(content, indent=2) if as_json else printable("\n\n".join(blocks)), flush=True)
    for note in notes:
        log.warning("Note: %s", note)


@contextmanager
def _then_report(
    result: "mien.Evaluation | mien.Comparison | mien.Reproduction",
    path: Path | None,
    mistakes: int = 0,
) -> Iterator[None]:
    """Write the report after the scores are shown, even if their reader has closed the pipe."""
    try:
        yield
    finally:
        if path:
            mien.reports.write_report(result, path, mistakes=mistakes)


def evaluate(
    context: Context,
    path: Data,
    method: options.MethodName = None,
    model: options.ModelFile = None,
    test: Annotated[
        Path | None, Option(metavar="DATA", help="Train on DATA, and test on this.")
    ] = None,
    report: options.Report = None,
    predictions: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Write every test image's probabilities.")
    ] = None,
    as_json: options.Json = False,
    protocol: Protocol = None,
    folds: Folds = 10,
    degrade: Annotated[
        str | None,
        Option(
            metavar="KIND=AMOUNT",
            help=f"Harm the test images: {_DEGRADATIONS}.",
            rich_help_panel=TESTING,
        ),
    ] = None,
    mistakes: Annotated[
        int,
        Option(
            min=0,
            metavar="N",
            help="Show the faces of the N worst mistakes in the report.",
            rich_help_panel=TESTING,
        ),
    ] = 0,
    seed: Seed = 0,
) -> None:
    """Measure a method (by default hybrid) or a model on labelled images."""
    from mien.reports import score_tables as tables

    if mistakes and not report:
        raise MienError("--mistakes adds pictures to a report, so name one with --report.")
    keywords = data_options.keywords(context)
    outputs = (REPORT, report), (PREDICTIONS, predictions)
    data, *others = data_options.load(context, [path, *filter(None, [test])], outputs)
    check_columns(PREDICTIONS, predictions)
    other = others[0] if others else None
    result = mien.evaluate(
        data,
        method,
        model=model,
        protocol=protocol,
        folds=folds,
        test=other,
        degrade=degrade,
        seed=seed,
        **keywords,
    )
    if predictions:
        delimiter = DELIMITERS[PREDICTIONS.format_of(predictions)]
        write_text(predictions, PREDICTIONS, [csv_text(tables.predictions(result), delimiter)])
    blocks = (
        table(result).text() for table in (tables.headline, tables.per_class, tables.confusion)
    )
    with _then_report(result, report, mistakes):
        _show(
            as_json,
            result.to_dict(),
            [tables.setting(result), *blocks, tables.agreement(result)],
            result.notes,
        )
    options.exit_if(result.errors)


def compare(
    context: Context,
    path: Data,
    method: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Repeat for each; also builtin or a model file. By default, all 46 patterns.",
        ),
    ] = None,
    protocol: Protocol = None,
    folds: Folds = 10,
    test: Annotated[
        list[Path] | None, Option(metavar="DATA", help="Train on DATA, and test on each of these.")
    ] = None,
    degrade: Annotated[
        list[str] | None,
        Option(
            metavar="KIND=AMOUNT",
            help=f"Also test with each such harm: {_DEGRADATIONS}.",
            rich_help_panel=TESTING,
        ),
    ] = None,
    as_json: options.Json = False,
    report: options.Report = None,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE.jsonl", help="Keep each row as it ends."),
    ] = None,
    resume: options.Resume = False,
    seed: Seed = 0,
) -> None:
    """Rank methods on the same faces and the same folds.

    Repeat --size, --grid, --classifier or the --set of one key to get a row for each value.
    """
    from mien.evaluation.comparison import ComparisonOptions, journalled
    from mien.jobs import log
    from mien.reports import score_tables

    options.check_resume(resume, output)
    changes, sweep = data_options.keywords_and_sweep(context)
    data, *others = data_options.load(
        context, [path, *(test or ())], [(REPORT, report), (COMPARISON_ROWS, output)]
    )
    design = ComparisonOptions(
        protocol=protocol, folds=folds, test=others, degrade=degrade, sweep=sweep, seed=seed
    )
    design.update(changes)  # type: ignore[typeddict-item]
    rows: list[mien.Evaluation] = []
    interrupted = False
    try:
        for finished in journalled(data, method, design, output, resume):
            rows += finished
            log.info("%s: mean recall %.1f%%", finished[0].method, 100 * finished[0].mean_recall)
    except KeyboardInterrupt:
        if not rows:
            raise
        interrupted = True
        log.warning("Interrupted after %s.", counted(len(rows), "row"))
    result = mien.Comparison.of(rows)
    blocks = [score_tables.setting(rows[0]), score_tables.ranking(result).text()]
    if result.others:
        blocks.append(score_tables.by_condition(result).text())
    with _then_report(result, None if interrupted else report):
        _show(as_json, result.to_list(), blocks, result.notes)
    if interrupted:
        raise Exit(130)
    options.exit_if(any(row.errors for row in rows))


def reproduce(
    context: Context,
    paper: Annotated[
        str, Argument(metavar="PAPER", help="lbp-survey, fusion-vote, gmrf-saae or msflbp.")
    ],
    path: Data,
    repeats: Annotated[
        int, Option(metavar="N", help="Seeds to average random protocols over.")
    ] = 3,
    as_json: options.Json = False,
    report: options.Report = None,
    seed: Seed = 0,
) -> None:
    """Rerun a paper's experiments, beside its own figures."""
    from mien.evaluation.papers import frames_of
    from mien.reports import score_tables as tables

    keywords = data_options.keywords(context)
    (data,) = data_options.load(context, [path], [(REPORT, report)], frames_of(paper))
    result = mien.reproduce(paper, data, repeats=repeats, seed=seed, **keywords)
    blocks = [*tables.reproduction_lead(result), tables.reproduction(result).text()]
    if "confusion" in result.figures:
        blocks.append(tables.confusion(result.figures["confusion"]).text())
    blocks.append("\n- ".join(["Our readings, which could explain a gap:", *result.readings]))
    with _then_report(result, report):
        _show(as_json, result.to_list(), blocks, result.notes)
    options.exit_if(result.errors)
