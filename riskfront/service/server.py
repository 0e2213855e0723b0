"""Listening: where, and on what terms."""

import gc
import os
import signal
import socket
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from riskfront.errors import RiskfrontError
from riskfront.service.guard import is_loopback

TOKEN_VARIABLE = "RISKFRONT_TOKEN"
SHORTEST_TOKEN = 16
LAST_REQUESTS_SECONDS = 10


def token_for(host: str) -> str | None:
    """Take the token from the environment, since every user can read a command line."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not token and is_loopback(host):
        return None
    if len(token) < SHORTEST_TOKEN or not (token.isascii() and token.isprintable()):
        why = "" if token else f"other machines can reach {host or 'that address'}, so "
        raise RiskfrontError(
            f"{why}set {TOKEN_VARIABLE} to a secret of {SHORTEST_TOKEN} or more ASCII characters"
        )
    return token


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise RiskfrontError(f"can't listen on {host}, port {port}: {cause}") from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until Ctrl-C, SIGTERM or a closed terminal. Each lets the app clean up."""
    server = server_for(app)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, server.handle_exit)
    gc.freeze()  # or each full collection stalls requests while it walks the libraries' objects
    with suppress(KeyboardInterrupt):
        server.run([listener])


def server_for(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=LAST_REQUESTS_SECONDS,
    )
    return uvicorn.Server(config)
