"""Telling whether the commands that an agent runs are at work, as in a long build that prints nothing."""

import contextlib
import os
import time

from ..tmux import Pane
from .presets.registry import PROGRAMS

_BUSY_SHARE = 0.03  # Of one core. A script that sleeps in a loop stays below it.
_SHORTEST_LOOK = 1.0  # Processor time is counted in hundredths of a second.


class BusyWatch:
    def __init__(self) -> None:
        self._looks: dict[str, tuple[int, float, float, bool]] = {}

    def is_busy(self, task: str, pane: Pane | None) -> bool:
        """Say whether the agent's commands have used the processor since the last call. The first call says no."""
        if pane is None or pane.dead:
            return False
        now = time.monotonic()
        pid, then, used_then, busy = self._looks.get(task, (0, 0, 0, False))
        if pid != pane.pid or now - then >= _SHORTEST_LOOK:
            used = _seconds_used(pane)
            busy = pid == pane.pid and used - used_then > _BUSY_SHARE * (now - then)
            self._looks[task] = pane.pid, now, used, busy
        return busy


def _seconds_used(pane: Pane) -> float:
    """Add up the commands that run and those that have ended. A preset's own processes work to draw its spinner."""
    import psutil  # The board's first frame does not wait for it.

    total = 0.0
    with contextlib.suppress(psutil.Error):
        top = psutil.Process(pane.pid)
        for process in (top, *top.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                used = process.cpu_times()
                names = (os.path.basename(word) for word in process.cmdline()[:3])
                own = pane.agent in PROGRAMS and (process == top or any(name.startswith(pane.agent) for name in names))
                total += used.children_user + used.children_system + (0 if own else used.user + used.system)
    return total
