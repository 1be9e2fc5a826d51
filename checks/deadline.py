"""A time limit on a check, so that one that hangs still gives an answer."""

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from ..store.errors import Refused
from ..store.git import seconds_from

_Result = TypeVar("_Result")


class TimedOut(Refused):
    pass


def within_limit(work: Callable[[], _Result]) -> _Result:
    """What `work` returns or raises. Past the limit it is left behind on its thread."""
    limit = seconds_from("AITBOARD_CHECK_TIMEOUT", 30)
    future: Future[_Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[run], name="check", daemon=True).start()
    if not wait([future], limit).done:
        raise TimedOut(f"the check did not finish in {limit:g} s")
    return future.result()
