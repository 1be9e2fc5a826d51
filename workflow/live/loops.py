"""Background loops, and the pacing that keeps them out of the way of a key press."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager

from ...store.errors import explain

UNTIL_WOKEN = 3600  # For a step to return when it has nothing more to do.
_KEY_SECONDS = 0.06  # Enough for a key to be answered on screen.
_PAUSE_SECONDS = 0.4  # Enough to tell that the user has stopped pressing keys.
_LONGEST_WAIT = 0.5


class Loop:
    """A loop runs `step` when woken, or after the seconds that it last returned. Wakes during a step count as one."""

    def __init__(self, name: str, step: Callable[[], float], trouble: Callable[[str, str], None]) -> None:
        self._name, self._step, self._trouble = name, step, trouble
        self._woken = threading.Event()
        self.is_stopped = False
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self.is_stopped = True
        self.wake()

    def _run(self) -> None:
        while not self.is_stopped:
            self._woken.clear()
            try:
                pause, cause = self._step(), ""
            except Exception as error:
                pause, cause = 3, explain(error)
            self._trouble(self._name, cause)
            self._woken.wait(pause)


class Pacer:
    """Threads share one interpreter lock, so bulk work waits while something more urgent runs."""

    def __init__(self) -> None:
        self._pressed = 0.0
        self._urgent: set[int] = set()

    def key_pressed(self) -> None:
        self._pressed = time.monotonic()

    @contextmanager
    def urgent(self) -> Generator[None]:
        self._urgent.add(threading.get_ident())
        try:
            yield
        finally:
            self._urgent.discard(threading.get_ident())

    def give_way(self, in_view: Callable[[], object] = lambda: True) -> None:
        """Wait while keys are being pressed or urgent work runs. Work whose result is not in view waits longer."""
        deadline = time.monotonic() + _LONGEST_WAIT
        while (now := time.monotonic()) < deadline:
            quiet = now - self._pressed
            if not self._urgent and (quiet > _PAUSE_SECONDS or (quiet > _KEY_SECONDS and in_view())):
                return
            time.sleep(0.02)
