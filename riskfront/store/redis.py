"""A store in Redis, for a team or a cluster."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from riskfront.errors import RiskfrontError, UnavailableError

HEADS = "riskfront:heads"
PARTS = "riskfront:parts:"
CONNECT_SECONDS = 3
REPLY_SECONDS = 20

# A full Redis refuses a script only at its first write, and only if that write takes memory. So a
# write is whole or absent, and a deletion always works. In MULTI it would refuse deletions too.
SWAP = """
local name, old, new, puts = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
if (redis.call('HGET', KEYS[1], name) or '') ~= old then return 0 end
if new == '' then
    redis.call('HDEL', KEYS[1], name)
    redis.call('DEL', KEYS[2])
    return 1
end
redis.call('HSET', KEYS[1], name, new)
for i = 5, 4 + 2 * puts, 2 do redis.call('HSET', KEYS[2], ARGV[i], ARGV[i + 1]) end
for i = 5 + 2 * puts, #ARGV do redis.call('HDEL', KEYS[2], ARGV[i]) end
return 1
"""


class RedisBackend:
    """One hash holds all heads, and one hash per entry holds its parts."""

    def __init__(self, url: str) -> None:
        self._client = _connect(url)
        parts = urlsplit(url)
        self.url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        with self._reaching():
            memory = self._client.info("memory")
        policy = memory.get("maxmemory_policy", "")
        self._evicts = bool(memory.get("maxmemory")) and policy.startswith("allkeys")

    def head(self, name: str) -> tuple[bytes | None, float]:
        return self._with_clock("HGET", HEADS, name)

    def heads(self) -> tuple[dict[str, bytes], float]:
        heads, now = self._with_clock("HGETALL", HEADS)
        return {name.decode(): head for name, head in heads.items()}, now

    def parts(self, name: str, keys: Sequence[str]) -> list[bytes | None]:
        with self._reaching():
            return self._client.hmget(PARTS + name, keys)

    def swap(
        self,
        name: str,
        old: bytes | None,
        new: bytes | None,
        put: Mapping[str, bytes],
        drop: Sequence[str],
    ) -> bool:
        if self._evicts and new is not None:
            raise UnavailableError(
                f"Redis at {self.url} drops keys when it is full, and would lose models: "
                "set its maxmemory-policy to noeviction"
            )
        values = [name, old or b"", new or b"", len(put), *chain(*put.items()), *drop]
        with self._reaching():
            return bool(self._client.eval(SWAP, 2, HEADS, PARTS + name, *values))

    def _with_clock(self, *command: str) -> tuple[Any, float]:
        """Leases go by Redis's clock, since the machines' clocks may disagree."""
        with self._reaching():
            pipeline = self._client.pipeline(transaction=False)
            reply, (seconds, micros) = pipeline.execute_command(*command).time().execute()
        return reply, seconds + micros / 1e6

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except redis.AuthenticationError:
            raise UnavailableError(f"Redis at {self.url} needs the right password") from None
        except redis.OutOfMemoryError:
            raise UnavailableError(
                f"Redis at {self.url} is full: delete old runs, or raise its maxmemory"
            ) from None
        except redis.RedisError as error:
            raise UnavailableError(f"can't use Redis at {self.url}: {error}") from None


def _connect(url: str) -> Any:
    """redis-py's own message about a bad URL may quote a piece of the password."""
    try:
        parts = urlsplit(url)
        if parts.scheme != "unix" and "@" in url and "@" not in parts.netloc:
            raise ValueError  # a piece of the password would pass for the host
        # A write whose reply was lost may have happened, so only the caller can repeat it.
        client = redis.Redis.from_url(
            url,
            socket_connect_timeout=CONNECT_SECONDS,
            socket_timeout=REPLY_SECONDS,
            retry=Retry(NoBackoff(), 0),
        )
        pool = client.connection_pool
        pool.connection_class(**pool.connection_kwargs)  # refuses unknown options
    except (ValueError, TypeError, redis.RedisError):
        raise RiskfrontError(
            "the store's URL is not like redis://:PASSWORD@HOST:PORT/0 "
            "(percent-encode any / ? # or @ in the password)"
        ) from None
    return client
