"""The other sites whose pages may use the server."""

import re

from mien.errors import MienError

_ORIGIN = re.compile(r"((https?)://([\w.-]+|\[[\da-f:]+\])(:\d+)?)/?")
_USUAL_PORTS = {"http": ":80", "https": ":443"}


def origin_of(url: str) -> str:
    """A site's address, as a browser writes it in the Origin header."""
    if not (match := _ORIGIN.fullmatch(url.strip().lower())):
        raise MienError(
            f"--allow-origin takes one site's address, such as http://localhost:3000, not '{url}'."
        )
    return match[1].removesuffix(_USUAL_PORTS[match[2]])
