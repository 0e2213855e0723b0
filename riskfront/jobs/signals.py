"""Ctrl-C, `ray job stop`, a container's shutdown and a closed terminal all mean "stop here"."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")


@contextmanager
def interruptible() -> Iterator[None]:
    """End the block with `KeyboardInterrupt` on any of those, even if a library disguises it."""
    received = []

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    # A signal that is ignored, as under nohup, or that the program handles itself, is left alone.
    defaults = (signal.SIG_DFL, signal.default_int_handler)
    before = {
        number: signal.signal(number, interrupt)
        for number in signal.Signals
        if number.name in SIGNALS
        and threading.current_thread() is threading.main_thread()
        and signal.getsignal(number) in defaults
    }
    try:
        yield
    except Exception:
        if received:
            raise KeyboardInterrupt from None
        raise
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
