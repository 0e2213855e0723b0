"""Who may ask, and what a browser may do with the answer."""

from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from riskfront.service.failures import failure

OPEN_PATHS = ("/", "/health")
OPEN_FOLDER = "/page/"
HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
PAGE_HEADERS = [
    *HEADERS,
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        b"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        b"require-trusted-types-for 'script'",
    ),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
]


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    """Lets a request through if it has the token, if there is one, and comes from no other site.

    The page's own files and the health check hold no data, so they need no token.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token.encode() if token else None
        self._known_host: bytes | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        is_open = scope["path"] in OPEN_PATHS or scope["path"].startswith(OPEN_FOLDER)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *(PAGE_HEADERS if is_open else HEADERS)]
            await send(message)

        answer = self._refusal(dict(scope["headers"]), is_open) or self._app
        return await answer(scope, receive, send_guarded)

    def _refusal(self, headers: dict[bytes, bytes], is_open: bool) -> ASGIApp | None:
        if self._token is None and not self._is_own_host(headers.get(b"host", b"")):
            return failure(403, "without a token, this server answers only as localhost")
        if is_open:
            return None
        if _is_from_another_site(headers):
            return failure(403, "requests from other sites are refused")
        if self._token is not None:
            scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not compare_digest(token, self._token):
                cause = "send the server's token, as Authorization: Bearer TOKEN"
                return failure(401, cause, {"www-authenticate": "Bearer"})
        return None

    def _is_own_host(self, host: bytes) -> bool:
        """Any site can point its own name at 127.0.0.1, but its name is still in this header."""
        if host != self._known_host:
            try:
                if not is_loopback(urlsplit("//" + host.decode("ascii")).hostname or ""):
                    return False
            except ValueError:
                return False
            self._known_host = host
        return True


def _is_from_another_site(headers: dict[bytes, bytes]) -> bool:
    """Browsers say where a request comes from; over plain HTTP, only by its origin."""
    if site := headers.get(b"sec-fetch-site"):
        return site not in (b"same-origin", b"none")
    origin = headers.get(b"origin")
    return origin is not None and origin.partition(b"://")[2] != headers.get(b"host")
