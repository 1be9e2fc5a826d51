"""An agent says that it has finished: the task turns to review, and its tests start."""

from dataclasses import dataclass, replace

from ...store.errors import Refused
from ...store.snapshot import run_of
from ...store.state.questions import Questions
from ...store.state.reviews import Reviews
from ...store.state.runs import Phase
from ...store.state.test_runs import TestRun
from .. import locking
from ..agent.notify import notify_now
from ..agent.queue_terms import watched_by_the_queue
from ..context import Context, carrying_out
from ..worktree.trial import why_untested
from .testing import start_tests


@dataclass(frozen=True, slots=True)
class HandedIn:
    task: str
    untested: TestRun | None  # Why its tests cannot run.

    @property
    def testing(self) -> str:
        return self.untested.outcome if self.untested else "started"


def say_done(context: Context, task_id: str, summary: str = "") -> HandedIn:
    """Mark a task in flight as ready for review. An empty summary keeps the earlier one."""
    task = context.reader.read_tasks_only().backlog.require(task_id)
    with carrying_out(context, task.id):
        snapshot = context.reader.read()
        task = snapshot.backlog.require(task.id)
        if task.id not in snapshot.in_flight:
            raise Refused(f"t{task.id} is {task.status}, not in flight: pick it first")
        locking.refuse_if_anothers(snapshot.locks.held.get(task.id), context.email(snapshot))
        run = run_of(snapshot, task)
        if run.phase is Phase.SUBMITTED:
            raise Refused(f"the plan of t{task.id} still waits for approval: say done once it is implemented")
        reviews = Reviews(context.project)
        reviews.change(task.id, lambda old: replace(old, summary=summary.strip() or old.summary, check=None))
        if not (untested := why_untested(snapshot)) and task.id not in watched_by_the_queue(snapshot):
            start_tests(snapshot, task.id)
        Questions(context.project, task.id).close_all()
        context.runs.save(replace(run, phase=Phase.TO_REVIEW))
    notify_now(context)
    return HandedIn(task.id, untested)


def handed_in_text(handed: HandedIn) -> str:
    tests = f"It is not tested, since {handed.untested.cause}." if handed.untested else "Its tests are running."
    return f"t{handed.task} is ready for review. {tests}"
