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
from ...store.state.queue_ledger import LedgerFile
from ...store.task_work import landing_branch
from ...store.vcs.history.diffs import tree_of_code
from ..asking import NO, YES, Topic
from ..context import Context
from ..land.merged_tests import SuiteOutcome, SuiteResult, run_tests_on_commit
from ..project.sync import exchange_branch, sync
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
        self._failures: dict[tuple[str, str], SuiteResult] = {}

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
        self._exchange(snapshot, push_code=True)
        self._ledger.set(unpushed=False)

    def _exchange(self, snapshot: Snapshot, *, push_code: bool) -> None:
        context, asker = self._context, Unattended(self._log, {Topic.PUSH: YES if push_code else NO})
        branches = {landing_branch(snapshot, task) for task in ("", *self._ledger.read().jobs)}
        code = sorted(branches - {"", context.project.data_git.branch()})
        # Code is sent before the task files that call it landed, and fetched after them.
        # So no clone sees that a dependency is done without having its code.
        for branch in code if push_code else ():
            exchange_branch(context, asker, branch, self._vet)
        sync(context, asker, self._vet)
        for branch in code:
            exchange_branch(context, asker, branch, self._vet)

    def _vet(self, commit: str) -> None:
        """The same merge is offered at each exchange, so code that has failed is not tested again."""
        snapshot = self._context.reader.read()
        tested = tree_of_code(snapshot.project.git, commit), snapshot.settings.test_command
        result = self._failures.get(tested) or run_tests_on_commit(snapshot, commit)
        if result.outcome is SuiteOutcome.UNTRUSTED:
            raise Refused("the remote's code was not merged, since test_command has changed and is not confirmed")
        if result.outcome is SuiteOutcome.FAILED:
            self._failures[tested] = result
            raise Refused(
                f"this clone's code and the remote's fail together (test_command {result.ending}), so nothing was "
                f"merged or pushed: merge them by hand, and mend what {result.log} shows"
            )
