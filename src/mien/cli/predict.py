"""mien predict and serve"""

import shlex
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import mien
from mien.cli import options
from mien.errors import MienError, known_name
from mien.files.kinds import ANNOTATED_COPY, RESULTS
from mien.files.output import check_outputs
from mien.options import DetectorOptions, WorkOptions


def predict(
    context: Context,
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Pictures, videos and folders.")],
    model: options.ModelFile = None,
    rest: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Judge against this photo or clip of the person at rest."),
    ] = None,
    cropped: options.Cropped = False,
    form: Annotated[
        str | None,
        Option("--format", metavar="table|csv|tsv|jsonl|json", help="By default, by -o's suffix."),
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write here.")
    ] = None,
    annotate: Annotated[
        Path | None, Option(metavar="DIR", help="Write copies with boxes and labels here.")
    ] = None,
    fps: options.Fps = None,
    start: Annotated[float, Option(metavar="SECONDS", help="Where to begin in a video.")] = 0,
    end: Annotated[float | None, Option(metavar="SECONDS", help="Where to stop.")] = None,
    resume: options.Resume = False,
) -> None:
    """Find the faces in pictures and videos, and name their expressions."""
    from mien.files.resumable import fingerprint
    from mien.media import is_image, is_video
    from mien.recognition.files import FileReader
    from mien.recognition.inputs import ReadOptions, list_inputs
    from mien.recognition.predictions import Predictions
    from mien.recognition.recognizer import Recognizer
    from mien.recognition.record_formats import FORMATS
    from mien.reports.annotated_copies import annotating, annotation_paths, is_copy_in

    if output and (is_image(output) or is_video(output)):
        raise MienError(f"{output} names a picture or a video. To write those, use --annotate DIR.")
    options.check_resume(resume, output)
    form = (
        RESULTS.format_of(output, form)
        if output
        else known_name(FORMATS, form or "table", "format")
    )
    # The copies that an earlier run made are no inputs, even inside an input folder.
    files = list_inputs(paths, partial(is_copy_in, annotate) if annotate else None)
    copies = annotation_paths(files, annotate) if annotate else {}
    finding = options.given(context, DetectorOptions)
    outputs = [(RESULTS, output), *((ANNOTATED_COPY, copy) for copy in copies.values())]
    check_outputs(outputs, [*files, *(rest or ()), model, finding.get("yunet_file")])
    recognizer = Recognizer(model, rest=rest or None, **finding)
    reader = FileReader(recognizer.pipeline, ReadOptions(cropped, fps, start, end))
    run = Predictions(
        reader,
        files,
        form,
        partial(annotating, copies, reader) if copies else None,
        **options.given(context, WorkOptions),
    )
    if output:
        settings = {"model": fingerprint(model), "annotate": str(annotate)}
        options.exit_if(run.to_file(output, resume, settings))
    else:
        options.exit_if(run.to_stream(sys.stdout))


def serve(
    context: Context,
    model: options.ModelFile = None,
    host: Annotated[str, Option(help="The address to listen on. There is no login.")] = "127.0.0.1",
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8000,
    jobs: Annotated[
        int | None, Option("--jobs", "-j", metavar="N", help="By default, every core.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="Let this site's pages use the server too.")
    ] = None,
) -> None:
    """Serve a local page, POST /predict, and the WebSocket /stream."""
    from mien.web import serve

    recognizer = mien.Recognizer(model, **options.given(context, DetectorOptions))
    command = shlex.join(["mien", *sys.argv[1:]])
    serve(recognizer, host, port, jobs, model and Path(model).name, allow_origin or (), command)
