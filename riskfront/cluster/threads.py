"""One thread per mapped call: threaded BLAS sums in an order that depends on the machine."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[Any]:
    return _libraries(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _libraries(modules: int) -> ThreadpoolController:
    """Listing the loaded libraries takes milliseconds, and only an import adds one."""
    return ThreadpoolController()
