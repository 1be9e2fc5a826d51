"""The claim: lock, read the status again, write it, commit. Each part can be taken back."""

import os
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from ...store import task_writes
from ...store.errors import Refused, explain
from ...store.formats.backlog import read_entry
from ...store.formats.frontmatter import Changes
from ...store.formats.nodes import Node, Value
from ...store.formats.references import baseline_at, reference_from
from ...store.formats.task import Status, Task
from ...store.git import GitError
from ...store.processes import Process
from ...store.snapshot import Snapshot
from ...store.state.runs import Run, Step
from ...store.state.steps import ClaimDetail
from ...store.styled_text import Tone
from ...store.vcs.shared import remotes
from .. import locking
from ..agent.pane_input import close_agent
from ..asking import Asker
from ..context import Context, refuse_unfinished
from ..worktree import removal

_REMEDY = "run `aitboard sync`, or give the command --force"


def require_free_on_remote(context: Context, asker: Asker, snapshot: Snapshot, task: Task) -> None:
    """Refuse a task that the remote's copy shows as taken, done or archived. A silent remote is only a warning."""
    git, data = context.project.git, context.project.data_git
    if not (remote := git.remote()):
        return
    refuse_if_archived_elsewhere(context, task)
    # Where tasks share a branch with code, a teammate's claim may be on another branch than the one checked out.
    shared = (snapshot.profile.base_branch, remotes.default_branch(git)) if data == git else ()
    for branch in filter(None, dict.fromkeys((data.branch(), *shared))):
        try:
            theirs = None if snapshot.locks.error else git.origin_tip(branch)
            change = remotes.remote_change(data, task.path, theirs or git.commit_id(f"refs/remotes/{remote}/{branch}"))
        except GitError as error:
            asker.note(f"It is not known whether t{task.id} is still free on {remote}: {error}", Tone.WARN)
            return
        if change and change.status is None:
            raise Refused(f"t{task.id} is already archived or deleted on {remote}/{branch}: {_REMEDY}")
        if change and change.status is not Status.READY:
            taker = f", taken by {change.assigned_to}" if change.assigned_to else ""
            raise Refused(f"t{task.id} is {change.status} on {remote}/{branch}{taker}: {_REMEDY}")


def refuse_if_archived_elsewhere(context: Context, task: Task) -> None:
    """The lock branch tells of an archiving at once, while the task files travel only with a sync."""
    if context.locks.says_archived(task.id) and not remotes.was_ever_archived(context.project.data_git, task.path):
        raise Refused(f"t{task.id} was finished in another clone, or on another branch: {_REMEDY}")


class AnswerVoid(Exception):
    """The task's scope or baseline changed after the evidence was gathered."""


@dataclass(frozen=True, slots=True)
class Terms:
    """What the claim writes besides the status."""

    status: Status = Status.IMPLEMENTING
    baseline: str = ""  # The commit to move the baseline to.
    drop: frozenset[str] = frozenset()  # Paths to take out of file_references.
    force: bool = False
    approval: Mapping[str, str] = field(default_factory=dict[str, str])  # Keys that another tool had dropped.


def scope_of(task: Task) -> str:
    """All that the premise check read from the task."""
    return repr((task.baseline, [reference.typed for reference in task.references], task.verifies, task.issue_type))


def require_ready(task: Task, snapshot: Snapshot) -> None:
    if task.status is Status.READY:
        return
    lock = snapshot.locks.held.get(task.id)
    taker = lock.holder if lock else task.assigned_to
    if task.status is Status.IMPLEMENTING:
        remedy = f"if that work is given up, `aitboard abort {task.id}` frees it"
        raise Refused(f"t{task.id} is Implementing, no longer Ready: {taker or 'someone'} took it; {remedy}")
    raise Refused(f"t{task.id} is {task.status}, not Ready: `aitboard update {task.id} --status Ready` makes it so")


@contextmanager
def claiming(context: Context, asker: Asker, task: Task, run: Run, terms: Terms) -> Generator[Run]:
    """Claim `task` as it was shown. If the body fails, the claim is undone."""
    with context.working_on(task.id):
        refuse_unfinished(context, task.id)
        snapshot = context.reader.read()
        require_ready(snapshot.backlog.require(task.id), snapshot)
        email, me = context.email(snapshot), Process.of(os.getpid())
        earlier = context.runs.get(task.id)
        context.project.remember_checkout()
        run = context.runs.save(replace(run, step=Step.CLAIM, holders=(me,), detail=ClaimDetail(path=task.path)))
        try:
            locking.acquire(
                context,
                task.id,
                email,
                me,
                force=terms.force,
                guard=lambda: refuse_if_archived_elsewhere(context, task),
            )
        except (Refused, OSError):
            if earlier:
                context.runs.save(earlier)
            else:
                context.runs.forget(task.id)
            raise
        try:
            run = _write(context, snapshot, task, run, terms, email)
            verb = "Start work on" if terms.status is Status.IMPLEMENTING else "Postpone"
            context.commit_progress(asker, [task.path], f"{verb} t{task.id}: set status to {terms.status}")
            yield run
        except Exception as error:
            try:
                undo_claim(context, asker, context.runs.get(task.id) or run)
            except (Refused, OSError) as second:
                asker.note(f"The claim is not undone yet ({explain(second)}): run `aitboard recover`.", Tone.WARN)
                raise error from None
            if isinstance(error, Refused | OSError) and "lines" in run.detail:
                raise Refused(f"{explain(error)}. The claim on t{task.id} was undone") from error
            raise
        if terms.status is Status.IMPLEMENTING:
            context.runs.change(task.id, step=Step.NONE, detail={})
        else:
            locking.release_own(context, task.id)
            context.runs.forget(task.id)


def _write(context: Context, snapshot: Snapshot, shown: Task, run: Run, terms: Terms, email: str) -> Run:
    journaled = [run]

    def changes(task: Task, fields: Node) -> Changes:
        require_ready(task, replace(snapshot, locks=replace(snapshot.locks, held={})))
        if scope_of(task) != scope_of(shown):
            raise AnswerVoid
        values: dict[str, Value] = {"status": terms.status, **terms.approval}
        if terms.status is Status.IMPLEMENTING:
            values["assigned_to"] = email
        if terms.baseline:
            values["premise_baseline"] = baseline_at(terms.baseline)
        if terms.drop:
            entries = fields.get("file_references").items(split_quoted=False)
            values["file_references"] = [entry for entry in entries if reference_from(entry).path not in terms.drop]
        lines = task_writes.lines_of(context.project, shown.path, values)
        detail = ClaimDetail(path=shown.path, lines=lines, status=terms.status)
        journaled.append(context.runs.save(replace(run, detail=detail)))
        return values

    task_writes.update(context.project, shown.path, changes)
    return journaled[-1]


def claim_is_written(context: Context, run: Run) -> bool:
    """Say whether the task file has the status that the interrupted claim meant to give it."""
    detail = run.detail_as(ClaimDetail) if "lines" in run.detail else None
    if detail is None or not (context.project.root / detail["path"]).exists():
        return False
    task = read_entry(context.project, detail["path"])
    return isinstance(task, Task) and task.status == detail.get("status", Status.IMPLEMENTING)


def undo_claim(context: Context, asker: Asker, run: Run) -> None:
    if "lines" in run.detail:
        detail = run.detail_as(ClaimDetail)
        if claim_is_written(context, run):
            snapshot = context.reader.read()
            close_agent(snapshot, run.task)
            task_writes.restore(context.project, detail["path"], detail.get("lines", {}))
            removal.tidy(snapshot, asker, run.task)
        context.commit(asker, [detail["path"]], f"Undo the claim on t{run.task}")
    locking.release_own(context, run.task)
    context.runs.forget(run.task)
