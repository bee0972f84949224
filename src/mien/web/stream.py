"""A WebSocket with a picture in each message, and its records in each reply."""

import asyncio
from concurrent.futures import Executor
from contextlib import suppress

from starlette import status
from starlette.websockets import WebSocket, WebSocketDisconnect

from mien.errors import MienError
from mien.recognition.recognizer import Recognizer
from mien.recognition.record import Record
from mien.web.guard import MAX_UPLOAD, TOO_LARGE

_NAME = "stream"


async def answer_frames(
    socket: WebSocket, recognizer: Recognizer, pool: Executor, cropped: bool, smoothing: float
) -> None:
    """People keep their numbers for as long as the connection lasts."""
    await socket.accept()
    try:
        stream = recognizer.stream(_NAME, cropped, smoothing=smoothing)
    except MienError as error:
        return await socket.close(status.WS_1008_POLICY_VIOLATION, str(error))

    def records_of(picture: bytes | None) -> list[Record]:
        try:
            if picture is None:
                raise MienError("Send each picture's file as a binary message, not as text.")
            return stream.feed(picture).to_records()
        except MienError as error:
            return [recognizer.pipeline.schema.for_video.error_record(_NAME, str(error))]

    loop = asyncio.get_running_loop()
    with suppress(WebSocketDisconnect):
        while (message := await socket.receive())["type"] == "websocket.receive":
            if len(message.get("bytes") or b"") > MAX_UPLOAD:
                return await socket.close(status.WS_1009_MESSAGE_TOO_BIG, TOO_LARGE)
            await socket.send_json(
                await loop.run_in_executor(pool, records_of, message.get("bytes"))
            )
    return None
