"""The loops that follow a project, and the state that they keep up to date.

Files wake the reader; a new snapshot wakes the panes and the survey; a new survey wakes the checks.
"""

import os
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...checks.admission.gather import Survey
from ...checks.admission.radar import collisions, with_trial
from ...store.snapshot import Snapshot
from ...store.state.locks import Locks
from ...store.vcs.merges import Trial
from ..agent.pane_input import deliver
from ..agent.panes import Claim, ClaimReader, State
from ..context import Context
from ..lifecycle.progress import progress_of
from .checking import Checking
from .examining import Round
from .loops import Loop, Pacer
from .notices import Notices
from .state import LiveState
from .watching import FolderWatcher, git_stamp

_RESCAN_SECONDS = 60  # For file systems that report no changes, and for claims that grow old.
_SURVEY_GAP = 0.3
_COLD_BUDGET = 0.25
_FEW_FILES = 20
_DRAW_SECONDS = 0.08  # For the screen to draw a changed card with no other thread in its way.
_ENDED = (State.EXITED, State.CRASHED)


class Monitor:
    """`changed` and `notice` are called from background threads."""

    def __init__(
        self, context: Context, first: Snapshot, changed: Callable[[], None], notice: Callable[[str], None]
    ) -> None:
        self.state = LiveState(first)
        self.pacer = Pacer()
        self._context, self._changed, self._notice = context, changed, notice
        self._mutex = threading.RLock()
        self._checking = Checking(context, self.pacer, self._publish)
        self._claims, self._notices = ClaimReader(), Notices()
        self._from_origin: Locks | None = None
        self._stamp: object = None
        self._read_at = self._surveyed_at = 0.0
        self._edition_of: object = None
        self._worktrees: list[Path] = []
        self._tailed = ""
        self._touched: tuple[str, ...] = ()
        self._read_in_part = False
        self._reader = Loop("task files", self._read, self._trouble)
        self._origin = Loop("origin's locks", self._ask_origin, self._trouble)
        self._panes = Loop("agents", self._read_panes, self._trouble)
        self._surveyor = Loop("work in flight", self._survey, self._trouble)
        self._sweeper = Loop("checks", self._checking.sweep, self._trouble)
        self._reporter = Loop("panels", self._checking.report, self._trouble)
        root = context.project.root
        self._parts = (
            *(self._reader, self._origin, self._panes, self._surveyor, self._sweeper, self._reporter),
            FolderWatcher(lambda: (root / "aitasks", root / "aiplans"), self._files_changed, step_ms=40),
            FolderWatcher(lambda: self._worktrees, lambda _: self._surveyor.wake(), step_ms=100),
        )

    def start(self) -> None:
        for part in self._parts:
            part.start()

    def stop(self) -> None:
        for part in self._parts:
            part.stop()

    def reread(self) -> None:
        self._stamp = None
        self._reader.wake()

    def _files_changed(self, paths: list[str]) -> None:
        folder = os.path.realpath(self._context.project.root / "aitasks")
        few = paths if len(paths) <= _FEW_FILES else []
        self._touched = tuple(f"aitasks/{os.path.relpath(path, folder)}" for path in few)
        self.reread()

    def refresh(self) -> None:
        """Ask origin, read everything, and run every check again."""
        self._edition_of = None
        self._checking.examiner.forget()
        self._origin.wake()
        self.reread()

    def look_at(self, near: Sequence[str], on_screen: Sequence[str]) -> None:
        self._checking.on_screen = on_screen
        if near != self._checking.near:
            self._checking.near = near
            self._reporter.wake()

    def follow_pane(self, task: str) -> None:
        if task != self._tailed:
            self._tailed = task
            self._panes.wake()

    def _publish(self, **parts: Any) -> None:
        with self._mutex:
            if all(getattr(self.state, name) == value for name, value in parts.items()):
                return
            self.state = replace(self.state, **parts)
        self._changed()

    def _trouble(self, part: str, cause: str) -> None:
        with self._mutex:
            self._publish(troubles={name: text for name, text in {**self.state.troubles, part: cause}.items() if text})

    def _read(self) -> float:
        reader, old = self._context.reader, self.state.snapshot
        stamp = git_stamp(old.project, old.branch)
        if stamp == self._stamp and time.monotonic() - self._read_at < _RESCAN_SECONDS:
            return 0.25
        # Touched files are shown first. The next round looks at every file, in case the watcher missed one.
        touched, self._touched = () if self._read_in_part else self._touched, ()
        self._read_in_part = bool(touched)
        self._stamp = None if touched else stamp
        try:
            with self.pacer.urgent():
                glance = reader.read_tasks_only(_COLD_BUDGET, touched)
                self._publish(snapshot=replace(old, backlog=glance.backlog))  # Cards need not wait for git.
                if touched and glance.backlog is not old.backlog:
                    time.sleep(_DRAW_SECONDS)
                snapshot = reader.complete(glance, self._locks())
        except Exception:
            self._stamp = None
            raise
        self._read_at = time.monotonic()
        self._publish(snapshot=snapshot)
        self._panes.wake()
        self._surveyor.wake()
        if snapshot.backlog.unread or any(file.stamp is None for file in snapshot.plans.values()):
            self._stamp = None
        return 0 if snapshot.backlog.unread else 0.25

    def _locks(self) -> Locks:
        """The last known locks are confirmed ones for as long as origin keeps answering."""
        known, asked = self._context.locks.read(ask_origin=False), self._from_origin
        if asked is None or known.unreadable:
            return known
        return replace(known, cached=asked.cached, error=asked.error, unreadable=asked.unreadable)

    def _ask_origin(self) -> float:
        began, before = time.monotonic(), self._from_origin
        self._from_origin = self._context.locks.read(ask_origin=True)
        if self._from_origin != before:
            self.reread()
        # An origin that is slow to answer is asked less often.
        return min(60, max(8, 20 * (time.monotonic() - began)))

    def _read_panes(self) -> float:
        snapshot, before, tailed = self.state.snapshot, self.state.claims, self._tailed
        if not snapshot.complete:
            return 1
        claims = {claim.task: claim for claim in self._claims.read(snapshot)}
        self._publish(claims=claims, tail=(tailed, self._claims.tail(tailed)))
        for news in self._notices.of_claims(c for c in claims.values() if not self._is_closed_on_purpose(snapshot, c)):
            self._notice(news)
        for task, claim in claims.items():
            if task in before and (before[task].state in _ENDED) != (claim.state in _ENDED):
                self._surveyor.wake()
            run, pane = snapshot.runs.get(task), self._claims.panes.get(task)
            if run and run.undelivered and pane and claim.state is State.IDLE:
                deliver(self._context, task, pane)
        return 0.3 if tailed in self._claims.panes else 1

    def _is_closed_on_purpose(self, snapshot: Snapshot, claim: Claim) -> bool:
        """Landing and aborting close the agent first. The run is read again, since the snapshot may lag."""
        if claim.state not in _ENDED:
            return False
        run = self._context.runs.get(claim.task)
        return bool(run.step) if run else claim.task in snapshot.runs

    def _survey(self) -> float:
        # A build in a worktree changes files without a pause.
        time.sleep(max(0, self._surveyed_at + _SURVEY_GAP - time.monotonic()))
        snapshot = self.state.snapshot
        if not snapshot.complete or snapshot.backlog.unread:
            return _RESCAN_SECONDS
        try:
            with self.pacer.urgent():
                survey = self._context.admission.survey(snapshot)
        except Exception as error:
            self._begin_round(snapshot, error, str(error))
            raise
        self._begin_round(snapshot, survey, survey.flight)
        with self.pacer.urgent():
            self._sweep_radar(survey)
        self._surveyed_at = time.monotonic()
        return _RESCAN_SECONDS

    def _begin_round(self, snapshot: Snapshot, survey: Survey | Exception, facts: object) -> None:
        last = self._checking.round
        edition = (last.edition if last else 0) + ((snapshot.code_head, facts) != self._edition_of)
        self._edition_of = snapshot.code_head, facts
        self._checking.round = Round(snapshot, survey, edition)
        self._reporter.wake()
        self._sweeper.wake()

    def _sweep_radar(self, survey: Survey) -> None:
        flight = survey.flight
        self._worktrees = [
            rival.workspace.folder for rival in flight.rivals if rival.workspace and rival.workspace.folder
        ]
        found = collisions(flight)
        for news in self._notices.of_collisions(found):
            self._notice(news)
        if {(c.one, c.other) for c in found} - {(c.one, c.other) for c in self.state.collisions}:
            # A trial merge is slow in a large tree, and a new collision does not wait for it.
            self._publish(collisions=[replace(each, trial=Trial(untried="it has not run yet")) for each in found])
        self._publish(
            collisions=[with_trial(self._context.project, flight, collision) for collision in found],
            progress={rival.task: progress_of(self._context, survey, rival) for rival in flight.rivals},
        )
