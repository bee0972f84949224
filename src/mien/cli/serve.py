"""mien serve"""

from pathlib import Path
from typing import Annotated

from typer import Option

import mien
from mien.cli import options
from mien.errors import import_extra


def serve(
    model: options.ModelFile = None,
    host: Annotated[str, Option(help="The address to listen on. There is no login.")] = "127.0.0.1",
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8000,
    detector: options.DetectorName = None,
    min_face: options.MinFace = None,
    yunet_file: options.YunetFile = None,
    jobs: options.Jobs = None,
) -> None:
    """Serve a local page, and POST /predict."""
    for module in ("fastapi", "uvicorn", "python_multipart"):
        import_extra(module, "web")
    from mien.web import serve

    recognizer = mien.Recognizer(model, detector=detector, min_face=min_face, yunet_file=yunet_file)
    serve(recognizer, host, port, jobs, model and Path(model).name)
