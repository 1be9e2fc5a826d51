"""Returning a task to Ready. Its plan stays, and so does its work unless the user has seen it and lets it go."""

from dataclasses import replace

from ...store.errors import Refused
from ...store.formats import task_writes
from ...store.formats.task import Status
from ...store.snapshot import run_of
from ...store.state.landing_steps import ReleaseDetail
from ...store.state.runs import Run, Step
from ...store.styled_text import BLANK, Tone, diff_lines, line
from ..agent.pane_input import close_agent
from ..asking import NO, Asker, Choice, Question, Topic
from ..context import Context, carrying_out
from . import locking, worktrees
from .changes import task_diff
from .endings import Aborted

KEEP, DISCARD = "keep", "discard"


def abort(context: Context, asker: Asker, task_id: str, *, force: bool = False) -> Aborted:
    snapshot, asker = context.begin(asker)
    task = snapshot.backlog.require(task_id)
    found = worktrees.local_work(snapshot, task.id)
    if task.id not in snapshot.in_flight and not found:
        raise Refused(f"t{task.id} is {task.status}, not in flight: there is nothing to abort")
    locking.require_releasable(context, snapshot, task.id, force=force)
    agent = locking.held_elsewhere(snapshot, task.id) or [line("Any agent on it is stopped.")]
    lines = [line("The task is Ready again, and its plan stays."), *agent]
    choices, diff = [Choice(KEEP, "Abort")], ""
    if found and (not worktrees.is_empty(*found) or worktrees.ignored_files(found[0])):
        lines += [BLANK, line(f"{found[0].branch} holds work that is not merged:"), *worktrees.work_lines(*found)]
        diff = task_diff(context, snapshot, task.id)
        choices = [Choice(KEEP, "Abort, and keep the work", "the next pick carries on with it")]
        choices.append(Choice(DISCARD, "Abort, and discard the work", "this cannot be undone"))
    more = [BLANK, *diff_lines(diff)] if diff else []
    question = Question(Topic.ABORT, f"Aborting t{task.id}", lines, [*choices, Choice(NO, "Not now")], NO, more, KEEP)
    answer = asker.ask(question)
    if answer == NO:
        return Aborted(task.id, declined=True)
    with carrying_out(context, task.id):
        snapshot = context.reader.read_with_origin()
        task = snapshot.backlog.require(task.id)
        locking.require_releasable(context, snapshot, task.id, force=force)
        lines_before = task_writes.lines_of(context.project, task.path, ["status", "assigned_to"])
        detail = ReleaseDetail(
            path=task.path, lines=lines_before, lock=locking.as_seen(snapshot.locks.held.get(task.id))
        )
        run = context.runs.save(replace(run_of(snapshot, task), step=Step.RELEASE, detail=detail))
        aborted = finish_release(context, asker, run)
        snapshot = replace(context.reader.read(), runs={task.id: run})
        if answer == DISCARD and found and len(choices) > 1:
            if worktrees.local_work(snapshot, task.id) == found and task_diff(context, snapshot, task.id) == diff:
                worktrees.remove(context.project, found[0], discard=True)
                return replace(aborted, discarded=found[0].tip)
            asker.note("The work changed after it was shown, so it is not discarded.", Tone.WARN)
        worktrees.tidy(snapshot, asker, task.id)
    return aborted


def finish_release(context: Context, asker: Asker, run: Run) -> Aborted:
    detail = run.detail_as(ReleaseDetail)
    close_agent(context.reader.read(), run.task)
    task_writes.update(context.project, detail["path"], {"status": Status.READY, "assigned_to": None})
    context.commit(asker, [detail["path"]], f"Abort t{run.task}: set status to Ready")
    locking.release_seen(context, run.task, detail["lock"])
    context.runs.forget(run.task)
    return Aborted(run.task)


def undo_release(context: Context, asker: Asker, run: Run) -> None:
    detail = run.detail_as(ReleaseDetail)
    locking.put_back(context, run.task, detail["lock"])
    task_writes.restore(context.project, detail["path"], detail["lines"])
    context.commit(asker, [detail["path"]], f"Undo the abort of t{run.task}")
    context.runs.change(run.task, step=Step.NONE, detail={})
