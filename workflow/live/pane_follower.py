"""Follows the agents' panes: it publishes their states, announces those that wait, and passes news on to them."""

from collections.abc import Callable

from ...store.snapshot import Snapshot
from ...store.state.edit_log import edited_files
from ..agent.notify import notify_waiting
from ..agent.panes import Claim, ClaimReader
from ..agent.states import State
from .loops import Loop
from .notices import Notices
from .shared_state import SharedState

_ENDED = (State.EXITED, State.CRASHED, State.FAILED)


class PaneFollower:
    """It calls `work_changed` when an agent starts or ends, or edits another file of the shared checkout."""

    def __init__(self, shared: SharedState, work_changed: Callable[[], None]) -> None:
        self._shared, self._context, self._work_changed = shared, shared.context, work_changed
        self._claims, self._notices = ClaimReader(), Notices()
        self._tailed = ""
        self._work: object = None
        self.loop = Loop("agents", self._read, shared.trouble)

    def tail(self, task: str) -> None:
        if task != self._tailed:
            self._tailed = task
            self.loop.wake()

    def _read(self) -> float:
        state, tailed = self._shared.state, self._tailed
        snapshot = state.snapshot
        if not snapshot.complete:
            return 1
        claims = {claim.task: claim for claim in self._claims.read(snapshot)}
        self._shared.publish(claims=claims, tail=(tailed, self._claims.tail(tailed)))
        meant = [claim for claim in claims.values() if not self._is_closed_on_purpose(snapshot, claim)]
        news = self._notices.of_claims(meant)
        for text in news if self._work else ():  # What waited before the board opened is in its lane, and is no news.
            self._shared.notice(text)
        notify_waiting(snapshot, meant)
        for task, claim in claims.items():
            if claim.has_news:
                from ..agent.news import pass_on  # It loads all that starts an agent, which most boards never need.

                pass_on(self._context, snapshot, claim, self._claims.panes.get(task))
        in_checkout = (task for task in snapshot.runs if task in state.progress and not state.progress[task].has_branch)
        edited = {task: files for task in in_checkout if (files := edited_files(snapshot.project, task))}
        work = {task for task, claim in claims.items() if claim.state in _ENDED}, edited
        if work != self._work:
            self._work = work
            self._work_changed()
        return 0.3 if tailed in self._claims.panes else 1

    def _is_closed_on_purpose(self, snapshot: Snapshot, claim: Claim) -> bool:
        """Say whether a landing or an abort closed the agent. The run is read again, since the snapshot may lag."""
        if claim.state not in _ENDED:
            return False
        run = self._context.runs.get(claim.task)
        return bool(run.step) if run else claim.task in snapshot.runs
