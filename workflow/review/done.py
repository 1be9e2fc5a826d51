"""An agent says that it has finished, or that its task needs no change. The task turns to review, or goes to triage."""

from dataclasses import dataclass, replace

from ...checks.staleness.opinions import AuditVerdict, Opinion, as_conclusion
from ...store.errors import Refused
from ...store.formats.backlog import read_description
from ...store.snapshot import Snapshot, run_of
from ...store.state.edit_log import edited_files
from ...store.state.questions import Questions
from ...store.state.reviews import Reviews
from ...store.state.runs import Phase
from ...store.state.test_runs import TestRun
from ...store.text import listed
from .. import locking
from ..agent.notify import Need, NeedKind, notify, notify_now
from ..agent.queue_terms import watched_by_the_queue
from ..asking import Asker
from ..background import start_detached
from ..conclude import record
from ..context import Context, handing_in
from ..worktree.diffs import task_changes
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
    with handing_in(context, task_id) as (snapshot, task):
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


@dataclass(frozen=True, slots=True)
class LooksDone:
    task: str

    def __str__(self) -> str:
        return f't{self.task} goes to triage as "looks done", and is Ready again in a moment. Nothing lands.'


def report_nothing_to_change(context: Context, asker: Asker, task_id: str, reason: str) -> LooksDone:
    """Keep the reason as the agent's opinion of the task, and end the claim."""
    if not reason.strip():
        raise Refused("say why nothing needs to change, with --summary: the user decides by that")
    with handing_in(context, task_id) as (snapshot, task):
        locking.refuse_if_anothers(snapshot.locks.held.get(task.id), context.email(snapshot))
        if changed := _own_changes(context, snapshot, task.id):
            raise Refused(f"t{task.id} has changed {listed(changed)}: undo that, or say done so that it is reviewed")
        opinion = Opinion(task.id, AuditVerdict.DONE, reason.strip(), (), agent=run_of(snapshot, task).agent)
        record(context, asker, as_conclusion(opinion, task, read_description(context.project, task)))
    notify(snapshot, Need(task.id, NeedKind.LOOKS_DONE, " ".join(reason.split())[:200]))
    # Ending the claim closes the agent's window, and with it this command.
    start_detached(snapshot, ["abort", task.id])
    return LooksDone(task.id)


def _own_changes(context: Context, snapshot: Snapshot, task: str) -> list[str]:
    """In a shared checkout, an uncommitted file may be the user's or another agent's."""
    work, edited = task_changes(context, snapshot, task), edited_files(context.project, task)
    shared = work.workspace.folder == context.project.root
    return [path for path in work.files if not shared or path in work.committed or path in edited]


def reported_reason(snapshot: Snapshot, task: str, since: float) -> str:
    """Return why the task's agent found nothing to change, if it has said so since then."""
    reports = (each for each in reversed(snapshot.conclusions.records) if each.task == task)
    return next(
        (each.rationale for each in reports if each.decision == AuditVerdict.DONE and each.recorded_at >= since), ""
    )
