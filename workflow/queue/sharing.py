"""Keeping runners in several clones in step. They sync, land in turns, and never push a merge that was not tested."""

import os
import socket
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress

from ...store.errors import Refused
from ...store.formats.profiles import LandingMethod
from ...store.processes import Process
from ...store.snapshot import Snapshot
from ...store.state.queue_entries import LandingTurn
from ...store.state.queue_landings import landed_by_queue
from ...store.state.queue_ledger import LedgerFile
from ...store.state.test_runs import RunOutcome, TestRun
from ...store.task_work import landing_branch
from ...store.vcs.history.diffs import tree_of_code
from ..asking import NO, Topic
from ..context import Context
from ..project.sync import exchange_branch, sync
from ..worktree.trial import run_tests
from .outlook import queue_entries
from .unattended import Log, Unattended

# A runner on another host cannot be seen to die, so its turn ends by itself.
_TURN_SECONDS = 15 * 60


class TurnTaken(Exception):
    """A runner in another clone is landing, so this one tries again later."""


class Sharing:
    """It does nothing unless the lock branch is on the remote, as it is after `init --shared`."""

    def __init__(self, context: Context, log: Log) -> None:
        self._context, self._log = context, log
        self._ledger, self._entries = LedgerFile(context.project), queue_entries(context)
        self._failures: dict[tuple[str, str], TestRun] = {}
        self.kept_back: set[str] = set()  # The branches that hold unpushed commits of the user's.

    def exchange(self, snapshot: Snapshot) -> None:
        """Take in what other clones have claimed and landed, and publish what this one has."""
        if not self._context.locks.branch.current().shared:
            return
        if not self._ledger.read().unpushed:
            self._exchange(snapshot, push_code=False)
            return
        with suppress(TurnTaken), self._turn(""):
            self._push_landed(snapshot)

    @contextmanager
    def landing(self, snapshot: Snapshot, task: str) -> Generator[None]:
        """Land inside this. The base then holds all that others have landed, and is pushed afterwards."""
        if snapshot.profile.land_by is LandingMethod.PULL_REQUEST or not self._context.locks.branch.current().shared:
            yield
            return
        with self._turn(task):
            self._exchange(snapshot, push_code=True)
            self._ledger.set(unpushed=True)
            yield
            self._push_landed(snapshot)

    @contextmanager
    def _turn(self, task: str) -> Generator[None]:
        turn = LandingTurn(task, socket.gethostname(), time.time() + _TURN_SECONDS, Process.of(os.getpid()))
        if not self._entries.take_turn(turn):
            raise TurnTaken
        try:
            yield
        finally:
            self._entries.end_turn(turn)

    def _push_landed(self, snapshot: Snapshot) -> None:
        self._ledger.set(unpushed=not self._exchange(snapshot, push_code=True))

    def _exchange(self, snapshot: Snapshot, *, push_code: bool) -> bool:
        """Return whether all was sent. A branch that holds any unpushed code but the queue's own is not pushed."""
        context, project, asker = self._context, self._context.project, Unattended(self._log, {Topic.PUSH: NO})
        landed = landed_by_queue(project) if push_code else ()
        branches = {landing_branch(snapshot, task) for task in ("", *self._ledger.read().jobs)}
        code = sorted(branches - {"", project.data_git.branch()})
        # Code is sent before the task files that call it landed, and fetched after them.
        # So no clone sees that a dependency is done without having its code.
        results = [exchange_branch(context, asker, branch, self._vet, landed=landed) for branch in code if push_code]
        # Any other branch that the user has checked out meanwhile is none of the queue's business.
        is_the_queues = project.data_git.folder != project.root or project.git.branch() in branches
        if is_the_queues and all(each.sent is not None for each in results):
            results.append(sync(context, asker, self._vet, landed=landed))
        for branch in code:
            exchange_branch(context, asker, branch, self._vet, landed=landed)
        kept = {each.branch for each in results if each.sent is None}
        if push_code:
            for branch in sorted(kept - self.kept_back):
                self._log(
                    f"{branch} is not pushed, since it holds unpushed commits of yours: push it when you are ready"
                )
            self.kept_back = kept
        return not kept

    def _vet(self, commit: str) -> None:
        """The same merge is offered at each exchange, so code that has failed is not tested again."""
        snapshot = self._context.reader.read()
        tested = tree_of_code(snapshot.project.git, commit), snapshot.settings.test_command
        run = self._failures.get(tested) or run_tests(snapshot, commit)
        if run.outcome is RunOutcome.FAILED:
            self._failures[tested] = run
            raise Refused(
                f"this clone's code and the remote's fail together ({run.cause}), so nothing was "
                f"merged or pushed: merge them by hand, and mend what {run.log} shows"
            )
        if run.outcome not in (RunOutcome.PASSED, RunOutcome.NO_COMMAND):
            raise Refused(f"the remote's code was not merged, since {run.cause}")
