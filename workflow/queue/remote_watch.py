"""The runner's dealings with other clones and with the forge. They may hang or run tests, so they have a thread."""

import threading
import time

from ...store.errors import Refused, explain
from ...store.state.queue_ledger import Ending, LedgerFile
from ...store.state.runs import Phase
from ..context import Context
from ..land.pull_request import archive_merged, note_passed_on, read_feedback, summary
from .outlook import queue_entries
from .setbacks import MOST_ERRORS, Setbacks
from .sharing import Sharing
from .unattended import Log, Unattended

_EXCHANGE_SECONDS = 10
_PULL_REQUEST_SECONDS = 60
_CLOSING_SECONDS = 3


class RemoteWatch:
    """A remote that fails does not stop the work here, since each pick and each landing asks it again."""

    def __init__(self, context: Context, log: Log) -> None:
        self._context, self._log = context, log
        self._sharing, self._ledger = Sharing(context, log), LedgerFile(context.project)
        self._thread: threading.Thread | None = None
        self._exchange_at = self._requests_at = 0.0
        self.trouble, self.failures = "", 0  # The failures in a row, and the latest in words.

    def poll(self, settled: list[str]) -> None:
        """Start a round if one is due. It takes the `settled` tasks off the queue that the clones share."""
        due = time.monotonic() >= self._exchange_at or (settled and not self.trouble)
        if due and not (self._thread and self._thread.is_alive()):
            self._exchange_at = time.monotonic() + _EXCHANGE_SECONDS
            self._thread = threading.Thread(target=self._round, args=[settled], daemon=True)
            self._thread.start()

    @property
    def may_yet_push(self) -> bool:
        """Say whether work that has landed here is worth another try at sending it."""
        return self.failures < MOST_ERRORS and not self._sharing.kept_back

    def hurry(self) -> None:
        self._exchange_at = 0

    def catch_up(self, stop: threading.Event) -> None:
        """Wait for the round that is under way, and for one more, which is sure to know of all that has happened."""
        for _ in range(2):
            self.poll([])
            while self._thread and self._thread.is_alive() and not stop.is_set():
                self._thread.join(0.1)
            self.hurry()

    def close(self) -> None:
        """Give the last round a moment to end. One that is cut off is made again by the next runner."""
        if self._thread:
            self._thread.join(_CLOSING_SECONDS)

    def _round(self, settled: list[str]) -> None:
        try:
            if time.monotonic() >= self._requests_at:
                self._requests_at = time.monotonic() + _PULL_REQUEST_SECONDS
                self._follow_pull_requests()
            self._sharing.exchange(self._context.reader.read())
            if settled:
                queue_entries(self._context).remove(settled)
        except (Refused, OSError) as error:
            self.trouble, self.failures = f"The exchange with the remote failed: {explain(error)}", self.failures + 1
        else:
            self.trouble, self.failures = "", 0

    def _follow_pull_requests(self) -> None:
        """Archive those that were merged, and send failing checks and new comments back to the agents."""
        archive_merged(self._context, Unattended(self._log))
        snapshot, setbacks = self._context.reader.read(), Setbacks(self._context, self._log)
        for task, job in self._ledger.read().jobs.items():
            run = snapshot.runs.get(task)
            if not run or run.phase is not Phase.IN_REVIEW or job.ending or job.advice:
                continue
            try:
                feedback = read_feedback(self._context, task)
                if feedback.is_closed:
                    setbacks.end(snapshot, job, Ending.FAILED, "its pull request was closed without a merge")
                elif feedback.remarks:
                    cause = f"its pull request has {summary(feedback.remarks)}"
                    if setbacks.send_back(snapshot, job, cause, feedback.advice):
                        note_passed_on(self._context, feedback)
            except Refused as error:
                self._log(f"t{task}: its pull request could not be read: {explain(error)}")
