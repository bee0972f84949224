"""The routes."""

import asyncio
import io
import mimetypes
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, HTTPException, Request, WebSocket
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from mien.errors import MienError, needing_all_libraries
from mien.jobs import thread_count
from mien.media.images import read_grey, read_image
from mien.recognition.recognizer import Recognizer
from mien.web import schema
from mien.web.guard import MAX_UPLOAD, Guard
from mien.web.origins import origin_of
from mien.web.stream import answer_frames

_LONGEST_PREVIEW_SIDE = 1400


class _InMemory(MultiPartParser):
    """Starlette would write an upload of over 1 MB to disk."""

    spool_max_size = MAX_UPLOAD


async def _upload(request: Request) -> tuple[bytes, str]:
    """A picture's bytes and its name."""
    wrong = "Send the picture as the body, or as the multipart field 'file'."
    kind = request.headers.get("content-type", "").lower()
    if kind.startswith("application/json"):
        raise HTTPException(415, wrong)
    try:
        if not kind.startswith("multipart/form-data"):
            return await request.body(), "upload"
        form = await _InMemory(request.headers, request.stream(), max_files=1, max_fields=8).parse()
    except (MultiPartException, ValueError) as error:
        raise HTTPException(400, f"{wrong} {getattr(error, 'message', '')}".strip()) from error
    except ClientDisconnect as error:
        raise HTTPException(400, "The upload was broken off.") from error
    if not isinstance(file := form.get("file"), UploadFile):
        raise HTTPException(422, wrong)
    with file.file:
        return file.file.read(), file.filename or "upload"


def create_app(
    recognizer: Recognizer | None = None,
    *,
    jobs: int | None = None,
    hosts: Collection[str] | None = None,
    name: str | None = None,
    allow_origins: Sequence[str] | str = (),
) -> FastAPI:
    """The page and the HTTP interface, as an ASGI application.

    Parameters
    ----------
    recognizer
        By default, one with the bundled network.
    jobs
        The number of threads. By default, one for each core.
    hosts
        The only names that requests may call the server by. By default, any.
    name
        What the page calls the model. By default, its method's name.
    allow_origins
        Other sites whose pages may use it, such as "http://localhost:3000".

    Returns
    -------
    The application, for uvicorn or to mount in one of your own.

    Examples
    --------
    >>> from mien.web import create_app
    >>> create_app().title
    'mien'
    """
    model = recognizer or Recognizer()
    pool = ThreadPoolExecutor(thread_count(jobs), "mien")
    # FastAPI's own documentation pages load scripts from a CDN.
    app = FastAPI(title="mien", version=version("mien"), docs_url=None, redoc_url=None)
    origins = [
        *map(origin_of, [allow_origins] if isinstance(allow_origins, str) else allow_origins)
    ]
    app.add_middleware(Guard, hosts=hosts, workers=thread_count(jobs), origins=origins)
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["X-Width"],
        )
    # What starts this server again, for the page to advise.
    app.state.command = None

    async def work(job: Callable[[], Any]) -> Any:
        try:
            return await asyncio.get_running_loop().run_in_executor(pool, job)
        except MienError as error:
            raise HTTPException(422, str(error)) from error

    @app.post("/predict", openapi_extra=schema.predict(model.pipeline.schema))
    async def predict(request: Request, cropped: bool = False) -> Response:
        """A record for each face in the picture, as `mien predict` gives them."""
        content, file = await _upload(request)
        return JSONResponse(
            await work(lambda: model.predict(content, cropped, name=file).to_records())
        )

    @app.websocket("/stream")
    async def stream(socket: WebSocket, cropped: bool = False, smoothing: float = 0) -> None:
        await answer_frames(socket, model, pool, cropped, smoothing)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers at once, even while pictures wait. `model` is as in the records."""
        return {"status": "ok", "version": app.version, "model": model.pipeline.schema.model}

    @app.post("/code-map", openapi_extra=schema.CODE_MAP, response_class=Response)
    async def code_map(request: Request, pattern: str = "lbp") -> Response:
        """The largest face, beside a pattern's first two code maps of it."""
        content, file = await _upload(request)

        def draw() -> bytes:
            with needing_all_libraries():
                from mien.descriptors.local_pattern import face_beside_codes

            face = model.detector.largest(read_grey(content, file))
            if face is None:
                raise MienError(f"{file}: no face was found.")
            face_beside_codes(face, pattern).save(buffer := io.BytesIO(), "png", compress_level=1)
            return buffer.getvalue()

        return Response(await work(draw), media_type="image/png")

    @app.post("/preview", openapi_extra=schema.PREVIEW, response_class=Response)
    async def preview(request: Request) -> Response:
        """The picture as mien reads it, upright and reduced. X-Width is its full width."""
        content, file = await _upload(request)

        def reduce() -> Response:
            picture = read_image(content, file)
            width = picture.width
            picture.thumbnail((_LONGEST_PREVIEW_SIDE, _LONGEST_PREVIEW_SIDE))
            picture.save(buffer := io.BytesIO(), "jpeg", quality=90)
            return Response(
                buffer.getvalue(), media_type="image/jpeg", headers={"X-Width": str(width)}
            )

        return await work(reduce)

    @app.get("/about")
    def about() -> dict[str, Any]:
        """The model's name and classes, and the patterns that /code-map knows."""
        patterns = {}
        with suppress(ModuleNotFoundError):  # The small install has none.
            from mien.descriptors import PATTERNS

            patterns = {name: pattern.title for name, pattern in sorted(PATTERNS.items())}
        return {
            "model": name or model.model.name,
            "classes": model.classes,
            "patterns": patterns,
            "command": app.state.command,
        }

    # Windows' registry may call scripts plain text, which browsers then refuse to run.
    for suffix, media_type in {
        ".js": "text/javascript",
        ".css": "text/css",
        ".html": "text/html",
    }.items():
        mimetypes.add_type(media_type, suffix)
    static = StaticFiles(packages=[("mien.web", "static")], html=True)

    @app.get("/", include_in_schema=False)
    async def page(request: Request) -> Response:
        return await static.get_response("index.html", request.scope)

    app.mount("/static", static)
    return app
