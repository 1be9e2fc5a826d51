"""Chores are the jobs that the monitor repeats in the background for other workflows, each on a thread of its own.

A chore imports its workflow when it first has something to do, which keeps an idle board small.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from ...store.errors import Refused
from ...store.forges.remarks import summary
from ...store.formats.finished import finished_since
from ...store.snapshot import Snapshot
from ...store.state.reviews import Reviews
from ...store.state.runs import Phase
from ...store.styled_text import Line, Tone
from ..asking import Question, answer_unasked
from ..queue.card_notes import card_notes
from .loops import UNTIL_WOKEN, Loop
from .shared_state import SharedState
from .state import LANDED_DAYS

_MOST_LANDED = 200


@dataclass(frozen=True, slots=True)
class _Chore:
    """A chore runs every `period` seconds while it is needed. A new snapshot brings it forward to `least_gap`."""

    name: str  # The board shows it with the cause of a failure.
    is_needed: Callable[[Snapshot], object]
    run: Callable[[SharedState], None]
    period: float
    least_gap: float = 0


class _Unattended:
    """The asker of a chore. Nobody is asked, and a warning becomes the chore's failure."""

    def __init__(self) -> None:
        self.warnings: list[str] = []

    def ask(self, question: Question) -> str:
        return answer_unasked(question, question.unattended, "this runs in the background")

    def preset(self, question: Question) -> None:
        return None

    def show(self, title: str, lines: Sequence[Line]) -> None:
        pass

    def note(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        self.warnings += [text] if tone is Tone.WARN else []

    def progress(self, text: str) -> None:
        pass

    def step_aside(self) -> AbstractContextManager[None]:
        return nullcontext()


def _has_open_requests(snapshot: Snapshot) -> bool:
    return any(run.phase is Phase.IN_REVIEW for run in snapshot.runs.values())


def _follow_requests(shared: SharedState) -> None:
    from ..land.pull_request import archive_merged, open_requests, read_feedback

    asker = _Unattended()
    for archived in archive_merged(shared.context, asker):
        shared.notice(str(archived))
    for task, before in open_requests(shared.context.reader.read()).items():
        try:
            remarks = read_feedback(shared.context, task).remarks
        except Refused as error:
            asker.warnings.append(f"the checks and comments of t{task} were not read: {error}")
            continue
        if {each.id for each in remarks} - {each.id for each in before.waiting}:
            shared.notice(f"The pull request of t{task} has {summary(remarks)}.")
    if asker.warnings:
        raise Refused("; ".join(asker.warnings))


def _test_finished_work(shared: SharedState) -> None:
    from ..flight import joint_tests

    snapshot = shared.state.snapshot
    if not (joint_tests.is_wanted(snapshot) and joint_tests.finished_tasks(snapshot)):
        return
    if not joint_tests.start_if_due(snapshot) and (cause := joint_tests.why_untested(snapshot)):
        raise Refused(cause)


def _has_work_to_test(snapshot: Snapshot) -> bool:
    return any(run.phase in (Phase.TO_REVIEW, Phase.IN_REVIEW) for run in snapshot.runs.values())


def _note_cards(shared: SharedState) -> None:
    found = card_notes(shared.context, shared.state.snapshot)
    shared.publish(
        notes=found.notes,
        note_reasons=found.reasons,
        queue_status=found.queue_status,
    )
    snapshot, reviews = shared.state.snapshot, Reviews(shared.context.project)
    shared.publish(reviews={id: reviews.get(id) for id, run in snapshot.runs.items() if run.phase is Phase.TO_REVIEW})
    if _has_open_requests(snapshot) or shared.state.requests:
        from ..land.pull_request import open_requests

        shared.publish(requests=open_requests(snapshot))


def _find_landed(shared: SharedState) -> None:
    snapshot = shared.state.snapshot
    recent = finished_since(snapshot.project.root, time.time() - LANDED_DAYS * 86400, _MOST_LANDED)
    shared.publish(landed={each.task.id: each for each in recent})


_CHORES = (
    _Chore("landed work", lambda _: True, _find_landed, period=60, least_gap=0.5),
    _Chore("queue", lambda _: True, _note_cards, period=3, least_gap=0.5),
    _Chore("pull requests", _has_open_requests, _follow_requests, period=60, least_gap=60),
    _Chore("tests in flight", _has_work_to_test, _test_finished_work, period=30, least_gap=5),
)


def chore_loops(shared: SharedState) -> list[Loop]:
    return [Loop(chore.name, _Schedule(shared, chore).step, shared.trouble) for chore in _CHORES]


class _Schedule:
    def __init__(self, shared: SharedState, chore: _Chore) -> None:
        self._shared, self._chore = shared, chore
        self._ran_at = float("-inf")
        self._ran_on: Snapshot | None = None
        self._failure: Exception | None = None

    def step(self) -> float:
        snapshot, chore = self._shared.state.snapshot, self._chore
        if not snapshot.complete or snapshot.backlog.unread or not chore.is_needed(snapshot):
            return UNTIL_WOKEN
        wait = self._ran_at + (chore.period if snapshot is self._ran_on else chore.least_gap) - time.monotonic()
        if wait <= 0:
            self._ran_at, self._ran_on, self._failure, wait = time.monotonic(), snapshot, None, chore.period
            try:
                chore.run(self._shared)
            except Exception as error:
                self._failure = error
        if self._failure:
            raise self._failure.with_traceback(None)  # It stays on the board until the chore next succeeds.
        return wait
