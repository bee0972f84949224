"""The other sites whose pages may use the server."""

from urllib.parse import urlsplit

from mien.errors import MienError

_USUAL_PORTS = {"http": ":80", "https": ":443"}


def origin_of(url: str) -> str:
    """A site's address, as a browser writes it in the Origin header."""
    scheme, place, *rest = urlsplit(url.strip().lower())
    if scheme not in _USUAL_PORTS or not place or {*"*@"} & {*place} or "".join(rest).strip("/"):
        raise MienError(
            f"--allow-origin takes one site's address, such as http://localhost:3000, not '{url}'."
        )
    return f"{scheme}://{place.removesuffix(_USUAL_PORTS[scheme])}"
