"""Surveys the work in flight whenever it changes, sweeps the radar, and hands each survey to the checks."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

from ...checks.admission.gather import Survey
from ...checks.admission.radar import Radar
from ...store.snapshot import Snapshot
from ..advice.facts import save_facts
from ..finish.old_claims import old_claims
from ..flight.radar import sweep_radar
from .examining import Round
from .loops import Loop
from .notices import Notices
from .project_follower import RESCAN_SECONDS
from .shared_state import SharedState
from .worktree_watcher import WorktreeWatcher

_SURVEY_GAP = 0.3


class FlightFollower:
    """It publishes `collisions`, `progress` and `old_claims`, and calls `begin` with each new round of facts."""

    def __init__(self, shared: SharedState, begin: Callable[[Round], None]) -> None:
        self._shared, self._context, self._begin = shared, shared.context, begin
        self._radar, self._notices = Radar(), Notices()
        self._last: Survey | None = None
        self._worktrees: list[Path] = []
        self._changed: set[Path] = set()
        self._changing = threading.Lock()
        self._surveyed_at = self._read_all_at = 0.0
        self._edition = 0
        self._facts: object = None
        self._swept: object = None
        self.loop = Loop("work in flight", self._survey, shared.trouble)
        self.parts = self.loop, WorktreeWatcher(lambda: self._worktrees, self._worktrees_changed)

    def forget(self) -> None:
        """Have the next survey read every worktree, and outdate every result."""
        self._facts = self._last = None

    def _worktrees_changed(self, worktrees: set[Path]) -> None:
        with self._changing:
            self._changed |= worktrees
        self.loop.wake()

    def _survey(self) -> float:
        # A build in a worktree changes files without a pause.
        time.sleep(max(0, self._surveyed_at + _SURVEY_GAP - time.monotonic()))
        snapshot = self._shared.state.snapshot
        if not snapshot.complete or snapshot.backlog.unread:
            return RESCAN_SECONDS
        with self._changing:
            changed, self._changed = self._changed, set()
        earlier, self._last = self._last, None
        if earlier is None or time.monotonic() - self._read_all_at > RESCAN_SECONDS:
            changed, self._read_all_at = set(self._worktrees), time.monotonic()
        try:
            with self._shared.pacer.urgent():
                survey = self._context.admission.survey(snapshot, earlier, changed)
        except Exception as error:
            self._begin_round(snapshot, error, str(error))
            raise
        self._last = survey
        self._worktrees = [r.workspace.folder for r in survey.flight.rivals if r.workspace and r.workspace.folder]
        self._begin_round(snapshot, survey, (survey.flight, self._swept))
        with self._shared.pacer.urgent():
            self._sweep(survey)
        self._begin_round(snapshot, survey, (survey.flight, self._swept))
        save_facts(survey)
        self._surveyed_at = time.monotonic()
        return RESCAN_SECONDS

    def _sweep(self, survey: Survey) -> None:
        reading = sweep_radar(self._context, survey, self._radar)
        old = tuple(claim.task for claim in old_claims(survey.snapshot))
        self._shared.publish(collisions=reading.collisions, progress=reading.progress, old_claims=old)
        for news in (*self._notices.of_collisions(reading.collisions), *self._notices.of_threats(reading.threats)):
            self._shared.notice(news)
        # A save outdates the cards only if it alters a grade, or which definitions a task has changed.
        edits = {(t, p, e.changed) for t, r in survey.readings.copy().items() for p, e in (r.edits or {}).items()}
        self._swept = (reading.collisions, edits) if reading.collisions or edits else None

    def _begin_round(self, snapshot: Snapshot, survey: Survey | Exception, facts: object) -> None:
        self._edition += (snapshot.code_head, facts) != self._facts
        self._facts = snapshot.code_head, facts
        self._begin(Round(snapshot, survey, self._edition))
