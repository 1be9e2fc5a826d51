"""Plans: the agent hands one in, and the user approves it or asks for changes."""

from dataclasses import dataclass, replace
from pathlib import Path

from ...checks.staleness.premise import REVIEW_HEADING, unreviewed
from ...store import task_writes
from ...store.clock import stamp
from ...store.errors import FormatError, Refused
from ...store.files import read_bytes, write_bytes
from ...store.formats.plans import Plan
from ...store.formats.profiles import AdmissionMode
from ...store.formats.references import baseline_at
from ...store.formats.task import Status, Task
from ...store.git import one_step
from ...store.snapshot import Snapshot, run_of
from ...store.state.runs import Phase, Run, Step
from ...store.state.steps import ApprovalDetail
from ...store.styled_text import Tone
from ...store.text import listed
from .. import locking
from ..advice.facts import refresh_facts
from ..agent.brief import plan_file
from ..agent.news import PATIENCE_SECONDS, Told, tell, with_news
from ..agent.notify import notify_now
from ..agent.pane_input import at_a_shell, close_agent, say_now
from ..agent.panes import find_panes
from ..agent.queue_terms import refuse_own_approval
from ..asking import Asker
from ..context import Context, carrying_out, handing_in
from ..worktree import worktrees
from .claim import scope_of
from .known_conflicts import conflicts_with_base, known_conflicts
from .preflight import Cleared, Next, preflight
from .queue_after import queue_after


@dataclass(frozen=True, slots=True)
class Submitted:
    task: str
    path: str
    unreviewed: tuple[str, ...]
    missing: tuple[str, ...]  # Each in words, the unreviewed rows among them.


@dataclass(frozen=True, slots=True)
class Approval:
    task: str
    next: Next  # With BACK, the plan is not approved.
    baseline: str = ""  # The commit that the baseline moved to.
    parked: str = ""  # Why the resource hook held the task back.
    told: Told | None = None
    queued: str = ""  # That it was queued instead, in words.

    def __str__(self) -> str:
        moved = f" Its baseline is now {self.baseline[:7]}." if self.baseline else ""
        if self.next is Next.BACK:
            return f"The plan of t{self.task} is not approved, and nothing was written."
        if self.next is Next.CONTINUE:
            return f"The plan of t{self.task} is approved.{moved} {self.told or ''}".strip()
        state = f"is parked: {self.parked}. It is" if self.parked else "is"
        return f"t{self.task} {state} Ready and unlocked, with its plan approved.{moved} {self.queued}".strip()


@dataclass(frozen=True, slots=True)
class ChangesRequested:
    task: str
    told: Told

    def __str__(self) -> str:
        return f"Changes to the plan of t{self.task} are requested. {self.told}".strip()


def require_plan(snapshot: Snapshot, task: Task) -> Plan:
    plan = snapshot.plan(task.id)
    if plan is None:
        raise Refused(f"t{task.id} has no plan: write it to {plan_file(snapshot, task)}")
    if not plan.text.strip():
        raise Refused(plan.problem or f"{plan.path} is empty: write the plan there")
    return plan


def is_past_planning(snapshot: Snapshot, task: Task) -> bool:
    """Say whether the agent has finished its work, so that an approval would only send it back to implementing."""
    return task.id in snapshot.in_flight and run_of(snapshot, task).phase in (Phase.TO_REVIEW, Phase.IN_REVIEW)


def review_plan(snapshot: Snapshot, task: Task) -> Submitted:
    plan = require_plan(snapshot, task)
    rows = unreviewed(plan.body, run_of(snapshot, task).replan_rows)
    missing = [plan.problem] if plan.problem else []
    if plan.edits is None and not plan.problem:
        missing.append("its front matter has no edits: list, so its files are guessed from its prose")
    missing += [f"no line under `{REVIEW_HEADING}` reviews the evidence row {row or '(empty)'}" for row in rows]
    return Submitted(task.id, plan.path, tuple(rows), tuple(missing))


@one_step()
def submit(context: Context, task_id: str, source: Path | None = None) -> Submitted:
    """Hand a plan in: the file `source`, or else the plan where the agent wrote it."""
    with handing_in(context, task_id) as (snapshot, task):
        stray = None if source else worktrees.stray_plan(snapshot, task)
        if source := source or stray:
            try:
                write_bytes(plan_file(snapshot, task), read_bytes(source, follow=True))
            except FormatError as error:
                raise error.at(source) from None
            if stray:
                worktrees.drop_if_untracked(stray)
            snapshot = context.reader.read()
        submitted = review_plan(snapshot, task)
        context.runs.save(
            replace(run_of(snapshot, task), phase=Phase.SUBMITTED, awaits_approval=True, undelivered=False)
        )
    refresh_facts(context)
    notify_now(context)
    return submitted


@one_step()
def approve(context: Context, asker: Asker, task_id: str, *, stop: bool = False, digest: str = "") -> Approval:
    """Approve the plan. With `digest`, only the text that was read."""
    snapshot, asker = context.begin(asker)
    task = snapshot.backlog.require(task_id)
    digest = digest or require_plan(snapshot, task).digest
    if task.status not in (Status.READY, Status.IMPLEMENTING):
        raise Refused(f"t{task.id} is {task.status}: only the plan of a Ready or Implementing task is approved")
    locking.refuse_if_anothers(snapshot.locks.held.get(task.id), context.email(snapshot))
    refuse_own_approval(snapshot, task.id)
    if is_past_planning(snapshot, task):
        raise Refused(
            f"the work on t{task.id} is already done, so its plan needs no approval: see `aitboard review {task.id}`"
        )
    goes_on = task.id in snapshot.in_flight and not stop
    # Where the preflight checks for conflicts with other tasks, it says them itself.
    is_checked = goes_on and snapshot.profile.admission is not AdmissionMode.OFF
    for text in (conflicts_with_base if is_checked else known_conflicts)(context, snapshot, task.id):
        asker.note(text, Tone.WARN)
    cleared = preflight(context, asker, snapshot, task) if goes_on else Cleared(Next.STOP)
    if cleared.next is Next.BACK:
        return Approval(task.id, Next.BACK)
    with carrying_out(context, task.id):
        # The preflight may have waited long for an answer, so the lock is read again unless origin is down.
        now = context.reader.read(snapshot.locks) if snapshot.locks.error else context.reader.read_with_origin()
        current, lock = now.backlog.require(task.id), now.locks.held.get(task.id)
        locking.refuse_if_anothers(lock, context.email(now))
        plan = require_plan(now, current)
        if plan.digest != digest or current.status is not task.status:
            raise Refused(f"t{task.id} or its plan changed while it was being read: look at it again")
        values: dict[str, str | None] = {
            "plan_approved_at": stamp(),
            "plan_approved_head": snapshot.head,
            "plan_approved_digest": digest,
        }
        if commit := _earned_baseline(context, asker, now, current, plan):
            values["premise_baseline"] = baseline_at(commit)
        if cleared.next is Next.STOP:
            locking.require_releasable(context, now, task.id)
            values |= {"status": Status.READY, "assigned_to": None}
        lines = task_writes.lines_of(context.project, task.path, values)
        detail: ApprovalDetail = {
            "path": task.path,
            "plan": plan.path,
            "values": values,
            "lines": lines,
            "parked": cleared.parked,
            "lock": locking.as_seen(lock if cleared.next is Next.STOP else None),
        }
        queued = queue_after(context, now, task.id, cleared.after) if cleared.after else ""
        run = context.runs.save(replace(run_of(now, current), step=Step.APPROVE, detail=detail))
        approval = replace(write_approval(context, asker, run), queued=queued)
    refresh_facts(context)
    return replace(approval, told=tell(context, asker, task.id)) if cleared.next is Next.CONTINUE else approval


def _earned_baseline(context: Context, asker: Asker, snapshot: Snapshot, task: Task, plan: Plan) -> str:
    """The commit that the baseline moves to after a replan, if it may; otherwise the user is told why not."""
    run = run_of(snapshot, task)
    if not run.replan_rows:
        return ""
    if not run.replan_commit:
        why = "some of the evidence was unchecked"
    elif rows := unreviewed(plan.body, run.replan_rows):
        why = f"the plan does not review {listed(rows, 10)}"
    elif scope_of(task) != run.replan_scope:
        why = "the task's scope or baseline changed after the evidence was shown"
    elif not locking.holds(context, snapshot.locks.held.get(task.id), context.email(snapshot)):
        why = (
            "this caller cannot prove that it holds the task's lock. Once the task is unlocked, "
            f"`aitboard update {task.id} --premise-baseline {run.replan_commit}` moves it"
        )
    else:
        return run.replan_commit
    asker.note(f"The baseline stays, since {why}.", Tone.WARN)
    return ""


def write_approval(context: Context, asker: Asker, run: Run) -> Approval:
    """Carry out a recorded approval. It can be run again after an interruption."""
    detail = run.detail_as(ApprovalDetail)
    id, values, parked = run.task, detail["values"], detail["parked"]
    try:
        task_writes.update(context.project, detail["path"], values)
    except Refused:
        context.runs.change(id, step=Step.NONE, detail={})
        raise
    commit = context.commit if "status" in values else context.commit_progress  # With a status, the claim ends here.
    commit(asker, [detail["path"], detail["plan"]], f"Approve the plan of t{id}")
    moved = run.replan_commit if "premise_baseline" in values else ""
    if "status" not in values:
        news = f"The plan for t{id} is approved. Implement it now."
        done = replace(run, step=Step.NONE, detail={}, replan_rows=(), replan_commit="")
        context.runs.save(with_news(replace(done, phase=Phase.IMPLEMENTING, awaits_approval=False), news))
        return Approval(id, Next.CONTINUE, moved)
    snapshot = context.reader.read()
    pane = find_panes(snapshot).get(id)
    locking.release_seen(context, id, detail["lock"])
    if pane and not pane.dead and pane.pid != locking.caller_process().pid and not at_a_shell(pane):
        news = f"The plan for t{id} is kept for later. Do not implement it; stop here."
        if not say_now(context, id, pane, news, PATIENCE_SECONDS):
            asker.note(f"The agent of t{id} is not at its prompt, so it was not told to stop.", Tone.WARN)
    context.runs.forget(id)
    if pane and pane.dead:
        close_agent(snapshot, id)
    return Approval(id, Next.STOP, moved, parked)


def undo_approval(context: Context, asker: Asker, run: Run) -> None:
    detail = run.detail_as(ApprovalDetail)
    locking.put_back(context, run.task, detail["lock"])
    task_writes.restore(context.project, detail["path"], detail["lines"])
    context.commit(asker, [detail["path"]], f"Undo the approval of t{run.task}")
    context.runs.change(run.task, step=Step.NONE, detail={})


def request_changes(context: Context, asker: Asker, task_id: str, text: str) -> ChangesRequested:
    snapshot, asker = context.begin(asker)
    task = snapshot.backlog.require(task_id)
    if task.id not in snapshot.in_flight:
        raise Refused(f"t{task.id} is {task.status}, so there is no agent to ask: edit the plan yourself")
    locking.refuse_if_anothers(snapshot.locks.held.get(task.id), context.email(snapshot))
    if not (wanted := text.strip()):
        raise Refused("no change was named: say what the agent should change in the plan")
    news = f"Please change the plan for t{task.id}, then run aitboard plan submit {task.id} again: {wanted}"
    with carrying_out(context, task.id):
        run = context.runs.get(task.id) or run_of(snapshot, task)
        context.runs.save(with_news(replace(run, phase=Phase.PLANNING, awaits_approval=True), news))
    return ChangesRequested(task.id, tell(context, asker, task.id))
