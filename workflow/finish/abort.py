"""Returning a task to Ready. Its plan stays, and so does its work unless the user has seen it and lets it go."""

from dataclasses import dataclass, field, replace

from ...store import task_writes
from ...store.errors import Refused, explain
from ...store.formats.task import Status, Task
from ...store.snapshot import Snapshot, run_of
from ...store.state.pull_requests import read_pull_request
from ...store.state.runs import Run, Step
from ...store.state.steps import AbortDetail
from ...store.styled_text import BLANK, Line, Tone, diff_lines, line
from ...store.task_work import TaskWork, read_work
from ...store.text import listed
from ...store.vcs.worktree.submodules import unshared_submodules
from ...store.vcs.worktree.work import find_workspaces, pushed_branch, task_of_branch
from .. import locking
from ..advice.facts import refresh_facts
from ..asking import NO, Asker, Choice, Question, Topic
from ..context import Context, carrying_out
from ..worktree import removal, worktrees
from ..worktree.diffs import frozen_diff
from .base_bookkeeping import branches_with_the_claim, commit_task_files
from .stopping import Stopped, agent_warning, stop_agent

KEEP, DISCARD = "keep", "discard"


@dataclass(frozen=True, slots=True)
class Aborted:
    task: str
    declined: bool = False
    discarded: str = ""  # The last commit of the work, if that was discarded.
    saved: bool = False
    stopped: Stopped = field(default_factory=Stopped)

    def __str__(self) -> str:
        if self.declined:
            return f"t{self.task} is as it was."
        discarded = f" Its work is discarded; its last commit was {self.discarded[:10]}." if self.discarded else ""
        saved = f" `aitboard restore {self.task}` brings it back." if self.saved else ""
        return f"t{self.task} is Ready again.{discarded}{saved}"


@dataclass(frozen=True, slots=True)
class _ShownWork:
    work: TaskWork | None = None  # None if there is nothing to discard, or if it could not be read.
    lines: tuple[Line, ...] = ()
    diff: str = ""


def abort(context: Context, asker: Asker, task_id: str, *, force: bool = False) -> Aborted:
    snapshot, asker = context.begin(asker)
    task = snapshot.backlog.require(task_id)
    workspace = find_workspaces(context.project).get(task.id)
    if task.id not in snapshot.in_flight and (workspace is None or workspace.remote):
        raise Refused(f"t{task.id} is {task.status}, not in flight: there is nothing to abort")
    locking.require_releasable(context, snapshot, task.id, force=force)
    shown = _show_work(snapshot, task.id)
    answer = asker.ask(_question(context, snapshot, task, shown))
    if answer == NO:
        return Aborted(task.id, declined=True)
    with carrying_out(context, task.id):
        snapshot = context.reader.read_with_origin()
        task = snapshot.backlog.require(task.id)
        locking.require_releasable(context, snapshot, task.id, force=force)
        detail = AbortDetail(
            path=task.path,
            lines=task_writes.lines_of(context.project, task.path, ["status", "assigned_to"]),
            lock=locking.as_seen(snapshot.locks.held.get(task.id)),
            also_on=branches_with_the_claim(snapshot, task),
        )
        run = context.runs.save(replace(run_of(snapshot, task), step=Step.ABORT, detail=detail))
        aborted = finish_release(context, asker, run)
        # The run is forgotten by now, and it knew the base.
        snapshot = replace(context.reader.read(), runs=snapshot.runs)
        if aborted.stopped.unreached and workspace:
            asker.note(f"The worktree of t{task.id} stays, since its agent may still write there.", Tone.WARN)
        elif answer == DISCARD and shown.work:
            return _discard(snapshot, asker, shown.work, aborted)
        else:
            removal.tidy(snapshot, asker, task.id)
    return aborted


def _show_work(snapshot: Snapshot, task: str) -> _ShownWork:
    """Work that git cannot read is kept, and never stands in the way of stopping the agent."""
    try:
        work = read_work(snapshot, task)
        if work is None or work.workspace.remote:
            return _ShownWork()
        project, workspace = snapshot.project, work.workspace
        hidden = removal.work_in_git_folder(project, work)
        if place := workspace.folder or workspace.missing_git_dir:
            hidden += [f"commits of the submodule {path}" for path in unshared_submodules(place, project.root)]
        if removal.is_merged(project, work) and not (work.left_out or hidden or worktrees.ignored_files(work)):
            return _ShownWork()
        title = line(f"{workspace.branch} holds work that is not merged:")
        also = [line((f"Its worktree holds {listed(hidden)}.", Tone.WARN))] if hidden else []
        lines = (BLANK, title, *worktrees.work_lines(work), *also)
        return _ShownWork(work, lines, frozen_diff(snapshot.project.git, work))
    except (Refused, OSError) as error:
        return _ShownWork(lines=(line((f"Its work cannot be read, so it is kept: {explain(error)}", Tone.WARN)),))


def _question(context: Context, snapshot: Snapshot, task: Task, shown: _ShownWork) -> Question:
    agent = agent_warning(snapshot, task.id) or [line("Any agent on it is stopped.")]
    lines = [line("The task is Ready again, and its plan stays."), *agent]
    if request := read_pull_request(context.runs, task.id):
        lines.append(line((f"Its pushed branch {request.branch} and its pull request stay open.", Tone.WARN)))
    choices = [Choice(KEEP, "Abort")]
    if shown.work:
        choices = [Choice(KEEP, "Abort, and keep the work", "the next pick carries on with it")]
        choices.append(Choice(DISCARD, "Abort, and discard the work", "a saved copy can be restored"))
    more = [BLANK, *diff_lines(shown.diff)] if shown.diff else []
    choices.append(Choice(NO, "Not now"))
    return Question(Topic.ABORT, f"Aborting t{task.id}", [*lines, *shown.lines], choices, NO, more, KEEP)


def _discard(snapshot: Snapshot, asker: Asker, shown: TaskWork, aborted: Aborted) -> Aborted:
    workspace = shown.workspace
    try:
        now = read_work(snapshot, shown.task)
        if now is None or (now.workspace, now.commit, now.left_out) != (workspace, shown.commit, shown.left_out):
            asker.note("The work changed after it was shown, so it is not discarded.", Tone.WARN)
            return aborted
        saved = removal.discard_work(snapshot, asker, now)
    except (Refused, OSError) as error:
        asker.note(f"The work of t{shown.task} is not discarded: {explain(error)}", Tone.WARN)
        return aborted
    if not task_of_branch(workspace.branch) and snapshot.project.git.commit_id(f"refs/heads/{workspace.branch}"):
        asker.note(f"The branch {workspace.branch} stays, since aitboard did not name it.")
    if pushed := pushed_branch(snapshot.project.git, shown.task):
        remote = snapshot.project.git.remote()
        asker.note(
            f"{remote} still has {pushed.branch}. A pick in this clone starts afresh, but one in another clone carries "
            f"on from that branch until you run `git push {remote} --delete {pushed.branch}`.",
            Tone.WARN,
        )
    return replace(aborted, discarded=workspace.tip, saved=saved is not None)


def finish_release(context: Context, asker: Asker, run: Run) -> Aborted:
    detail = run.detail_as(AbortDetail)
    stopped = stop_agent(context, asker, run.task)
    task_writes.update(context.project, detail["path"], {"status": Status.READY, "assigned_to": None})
    subject = f"Abort t{run.task}: set status to Ready"
    commit_task_files(context, asker, [detail["path"]], subject, detail.get("also_on", []))
    locking.release_seen(context, run.task, detail["lock"])
    context.runs.forget(run.task)
    refresh_facts(context)
    return Aborted(run.task, stopped=stopped)


def undo_release(context: Context, asker: Asker, run: Run) -> None:
    detail = run.detail_as(AbortDetail)
    locking.put_back(context, run.task, detail["lock"])
    task_writes.restore(context.project, detail["path"], detail["lines"])
    commit_task_files(context, asker, [detail["path"]], f"Undo the abort of t{run.task}", detail.get("also_on", []))
    context.runs.change(run.task, step=Step.NONE, detail={})
