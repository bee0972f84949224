"""A local page and an HTTP interface, with no logic of their own. Needs the `web` extra."""

import ipaddress
import socket
from collections.abc import Sequence
from contextlib import suppress

import python_multipart  # noqa: F401 (Starlette would miss it only at the first upload)
import uvicorn

from mien.errors import MienError
from mien.jobs import log
from mien.recognition.recognizer import Recognizer
from mien.web.app import create_app
from mien.web.guard import MAX_UPLOAD

__all__ = ["create_app", "serve"]


def serve(
    recognizer: Recognizer,
    host: str,
    port: int,
    jobs: int | None = None,
    name: str | None = None,
    allow_origins: Sequence[str] = (),
    command: str | None = None,
) -> None:
    """Answer requests until interrupted. The page advises `command` if a local server has gone."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise MienError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    bound, port = listener.getsockname()[:2]
    local = ipaddress.ip_address(bound).is_loopback
    app = create_app(
        recognizer,
        jobs=jobs,
        name=name,
        allow_origins=allow_origins,
        hosts=[host, "localhost", "127.0.0.1", "::1"] if local else None,
    )
    app.state.command = command if local else None
    log.info("Serving on http://%s:%d", f"[{bound}]" if ":" in bound else bound, port)
    with suppress(KeyboardInterrupt):
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws_max_size=MAX_UPLOAD,
            ws_max_queue=1,
            ws_per_message_deflate=False,
        )
        uvicorn.Server(config).run([listener])
