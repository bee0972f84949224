"""Refuse what should not be read: large uploads, and requests from other sites. Queue the rest."""

import asyncio
import re
from collections.abc import Collection
from contextlib import AsyncExitStack

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.status import WS_1008_POLICY_VIOLATION, WS_1013_TRY_AGAIN_LATER
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketClose

MAX_UPLOAD, MOST_STREAMS = 64 << 20, 32
TOO_LARGE = f"The upload is over the limit of {MAX_UPLOAD >> 20} MB."
# An upload that sends nothing for this long gives up its turn.
STALLED_SECONDS = 20
# Up to this size, an upload is no more than the server would buffer of a waiting one anyway.
_SMALL_UPLOAD = 1 << 20
_POLICY = b"default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'"


class Guard:
    """`hosts` are the names that a request may call the server by; None allows any.

    Without that check, a site could point its own name at 127.0.0.1 and read our answers. Pages of
    the `origins` may use the server besides its own. Large uploads take turns: one for each of the
    `workers`, and one more, are read at a time.
    """

    def __init__(
        self,
        app: ASGIApp,
        hosts: Collection[str] | None,
        workers: int,
        origins: Collection[str] = (),
    ) -> None:
        self._app, self._hosts, self._origins = app, hosts, origins
        self._turns, self._streams = asyncio.Semaphore(workers + 1), asyncio.Semaphore(MOST_STREAMS)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        name = re.sub(r":\d+$", "", host).strip("[]").lower()
        if self._hosts is not None and name not in self._hosts:
            return 400, "This server answers only to its local names."
        origin = headers.get("origin", f"//{host}")
        is_foreign = origin.partition("//")[2] != host and origin not in self._origins
        # A browser keeps other sites from reading an answer, but not from reading a WebSocket.
        if is_foreign and (self._hosts is not None or scope["type"] == "websocket"):
            return (
                403,
                "Pages of other sites may not use this server, unless --allow-origin names them.",
            )
        if int(headers.get("content-length", 0)) > MAX_UPLOAD:
            return 413, TOO_LARGE
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            return await self._request(scope, receive, send)
        if scope["type"] != "websocket":
            return await self._app(scope, receive, send)
        if self._refusal(scope):
            return await WebSocketClose(WS_1008_POLICY_VIOLATION)(scope, receive, send)
        if self._streams.locked():
            # A page learns the reason only of a connection that was accepted.
            await (socket := WebSocket(scope, receive, send)).accept()
            return await socket.close(WS_1013_TRY_AGAIN_LATER, "The server has too many streams.")
        async with self._streams:
            return await self._app(scope, receive, send)

    async def _request(self, scope: Scope, receive: Receive, send: Send) -> None:
        if refusal := self._refusal(scope):
            return await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send)
        received, turn = 0, AsyncExitStack()

        async def counted() -> Message:
            """An upload in chunks declares no length."""
            nonlocal received
            try:
                message = await asyncio.wait_for(receive(), STALLED_SECONDS)
            except TimeoutError:
                raise HTTPException(408, "The upload stalled.") from None
            before, received = received, received + len(message.get("body", b""))
            if before <= _SMALL_UPLOAD < received:
                await turn.enter_async_context(self._turns)
            if received > MAX_UPLOAD:
                raise HTTPException(413, TOO_LARGE)
            return message

        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy = (
                    (b"content-security-policy", _POLICY),
                    (b"x-content-type-options", b"nosniff"),
                )
                message["headers"] = [*message["headers"], *policy]
            await send(message)

        async with turn:
            return await self._app(scope, counted, with_policy)
