"""A quick look at an address. Ray itself would keep trying a dead one for minutes."""

import socket
from urllib.parse import urlsplit

from riskfront.errors import RiskfrontError, UnavailableError

CONNECT_SECONDS = 5


def knock(address: str, usual_port: int) -> None:
    """Check that something listens at `HOST:PORT` or `SCHEME://HOST:PORT`."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if not parts.hostname:
            raise ValueError
        host, port = parts.hostname, parts.port or usual_port
        socket.create_connection((host, port), CONNECT_SECONDS).close()
    except ValueError:
        raise RiskfrontError(f"--address must be like HOST:{usual_port}") from None
    except OSError as error:
        raise UnavailableError(f"can't reach Ray at {host}:{port}: {error}") from None
