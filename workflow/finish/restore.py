"""Bringing back the copy of a task's work that was saved when its worktree was removed."""

from dataclasses import dataclass
from pathlib import Path

from ...store.clock import stamp
from ...store.errors import Declined, Refused
from ...store.project import Project
from ...store.snapshot import Snapshot
from ...store.styled_text import BLANK, Line, Tone, diff_lines, line, muted
from ...store.text import count
from ...store.vcs.history import diffs
from ...store.vcs.merging import saved_work
from ...store.vcs.merging.saved_work import SavedWork, SaveReason, disk_size, saved_works
from ...store.vcs.worktree.ignored_files import bytes_under
from ...store.vcs.worktree.marks import WorktreeMark
from ...store.vcs.worktree.trial_checkout import idle_trials
from ...store.vcs.worktree.work import BRANCH_PREFIX, fork_point, task_of_branch
from ..asking import NO, YES, Asker, Choice, Question, Topic
from ..context import Context, carrying_out
from ..worktree import worktrees
from ..worktree.setup import set_up_once
from ..worktree.trial import end_killed_trials

_MOST_OFFERED = 5
_MOST_TASKS_OFFERED = 8


@dataclass(frozen=True, slots=True)
class Restored:
    task: str
    folder: Path | None = None  # None if the user chose not to restore anything.
    number: int = 0
    pickable: bool = False

    def __str__(self) -> str:
        if self.folder is None:
            return "Nothing was restored."
        pick = " The next pick carries on with it." if self.pickable else ""
        return f"The work of t{self.task} is back in {self.folder}.{pick}"


def find_saved(context: Context, task_id: str, number: int | None = None) -> list[SavedWork]:
    """Return the task's saved copies, newest first, or only the one with this number."""
    every = saved_works(context.project, task_id)[::-1]
    if not every:
        raise Refused(f"no work of t{task_id} was saved: `aitboard restore --list` shows what there is")
    if not (found := [saved for saved in every if number in (None, saved.number)]):
        raise Refused(f"t{task_id} has no saved copy {number}: `aitboard restore {task_id} --list` shows its copies")
    return found


def restore(context: Context, asker: Asker, task_id: str, *, number: int | None = None) -> Restored:
    """Put a saved copy into a worktree of the task. The task may be archived, and its status does not change."""
    snapshot, copies = context.reader.read(), find_saved(context, task_id, number)[:_MOST_OFFERED]
    _require_room(snapshot, task_id)
    # The newest copy is the plain yes, so that it is also the answer when nobody can be asked.
    offered = {YES if saved is copies[0] else f"copy {saved.number}": saved for saved in copies}
    answer = asker.ask(_question(snapshot, offered))
    if answer == NO:
        return Restored(task_id)
    saved = offered[answer]
    with carrying_out(context, task_id):
        folder = _require_room(snapshot, task_id) or _new_worktree(snapshot, saved)
        saved_work.put_back(context.project, saved, folder)
        set_up_once(context, asker, snapshot, folder, WorktreeMark(task_id, saved.base))
    if shelf := saved_work.still_set_aside(context.project, saved):
        asker.note(f"Some saved files would have replaced others, so they stay in {shelf}.", Tone.WARN)
    for commit in saved.autostashes:
        # Git would take a short id that has only digits for a place in the list of stashes.
        advice = f"`git stash apply {commit}` in the worktree brings them back"
        asker.note(f"An unfinished rebase or merge had put some edits aside: {advice}.", Tone.WARN)
    for commit in saved.side_commits:
        advice = f"`git merge {commit[:10]}` in the worktree brings them in"
        asker.note(f"Some commits had been made off the task's branch: {advice}.", Tone.WARN)
    pickable = task_id in snapshot.backlog.tasks and task_id not in snapshot.in_flight
    return Restored(task_id, folder, saved.number, pickable)


def _require_room(snapshot: Snapshot, task: str) -> Path | None:
    """Return the task's worktree, if it has one. One that holds work is refused."""
    found = worktrees.local_work(snapshot, task)
    if found is None:
        return None
    workspace = found.workspace
    if not worktrees.is_empty(found):
        raise Refused(
            f"{workspace.branch} has work of its own, which a restore would replace: "
            f"land it, or save and remove it with `aitboard abort {task} --discard`"
        )
    if workspace.folder == snapshot.project.root or (workspace.folder and not task_of_branch(workspace.branch)):
        raise Refused(f"{workspace.folder} is on {workspace.branch}, which a restore would move: switch it first")
    return workspace.folder


def _new_worktree(snapshot: Snapshot, saved: SavedWork) -> Path:
    found = worktrees.local_work(snapshot, saved.task)
    named = (branch for branch in (found.workspace.branch if found else "", saved.branch) if task_of_branch(branch))
    branch = next(named, f"{BRANCH_PREFIX}t{saved.task}_restored")
    start = "" if snapshot.project.git.commit_id(f"refs/heads/{branch}") else saved.tip
    mark = WorktreeMark(saved.task, saved.base)
    return worktrees.make_worktree(snapshot, mark, branch.removeprefix(BRANCH_PREFIX), branch, start)


def _fork(snapshot: Snapshot, saved: SavedWork) -> str:
    git = snapshot.project.git
    base = git.branch_tip(saved.base) if saved.base else snapshot.head
    return (fork_point(git, saved.tip, base) if base else "") or saved.tip


def saved_summary(snapshot: Snapshot, saved: SavedWork) -> str:
    saved_work.make_readable(snapshot.project, saved)
    files = diffs.changed_files(snapshot.project.git, _fork(snapshot, saved), saved.tree)
    size = disk_size(saved_work.kept_bytes(snapshot.project, saved))
    aside = f", and {size} set aside" if saved_work.still_set_aside(snapshot.project, saved) else ""
    return f"{saved.reason} {stamp(saved.saved_at)}, {count(len(files), 'changed file')}{aside}"


def _question(snapshot: Snapshot, offered: dict[str, SavedWork]) -> Question:
    saved_work.make_readable(snapshot.project, newest := offered[YES])
    lines: list[Line] = [line("The work comes back in a worktree, and what was uncommitted is uncommitted again.")]
    patch = diffs.patch(snapshot.project.git, [_fork(snapshot, newest), newest.tree])
    more = [BLANK, muted(f"Copy {newest.number}:"), *diff_lines(patch)] if patch else []
    choices = [
        Choice(id, f"Restore copy {saved.number}", saved_summary(snapshot, saved)) for id, saved in offered.items()
    ]
    title = f"Restoring the work of t{newest.task}"
    return Question(Topic.RESTORE, title, lines, [*choices, Choice(NO, "Not now")], more=more, unattended=YES)


def choose_and_restore(context: Context, asker: Asker) -> Restored:
    """Ask whose work to restore, since a task whose work was saved may no longer have a card."""
    snapshot, copies = context.reader.read(), saved_works(context.project)
    if not copies:
        raise Declined("No work is saved. A copy is saved whenever a task's worktree is removed.")
    newest = sorted({saved.task: saved for saved in copies}.values(), key=lambda saved: -saved.saved_at)
    # Landed work is on the base as well, so it must not crowd out work that is nowhere else.
    offered = sorted(newest, key=lambda saved: saved.reason is SaveReason.LANDED)[:_MOST_TASKS_OFFERED]
    if len(offered) == 1:
        return restore(context, asker, offered[0].task)
    choices = [Choice(saved.task, _name(snapshot, saved), saved_summary(snapshot, saved)) for saved in offered]
    lines = [muted("`aitboard restore --list` shows every saved copy.")] if len(newest) > len(offered) else []
    answer = asker.ask(Question(Topic.MENU, "Whose work is to be restored?", lines, [*choices, Choice(NO, "Nobody's")]))
    return Restored("") if answer == NO else restore(context, asker, answer)


def _name(snapshot: Snapshot, saved: SavedWork) -> str:
    task = snapshot.backlog.tasks.get(saved.task)
    return f"t{saved.task} {task.title}" if task else saved.branch.removeprefix(BRANCH_PREFIX)


def how_much_is_kept(project: Project, copies: list[SavedWork]) -> str:
    size = disk_size(sum(saved_work.kept_bytes(project, saved) for saved in copies))
    return f"{len(copies)} saved {'copy' if len(copies) == 1 else 'copies'}, with {size} besides commits"


def clear_saved(context: Context, asker: Asker) -> str:
    """Say how much is kept, and delete the part that the user chooses. No flag or profile answers for them."""
    project, copies = context.project, saved_works(context.project)
    landed = [saved for saved in copies if saved.reason is SaveReason.LANDED]
    trials = sum(bytes_under(trial.folder) for trial in idle_trials(project))
    groups = {"landed": ("the copies of landed tasks", landed), "all": ("every copy", copies)}
    choices = [
        Choice(id, f"Delete {name}", how_much_is_kept(project, group))
        for id, (name, group) in groups.items()
        if group and not (id == "all" and group == landed)
    ]
    if trials:
        choices.append(Choice("trials", "Delete the trial checkouts", f"{disk_size(trials)}, made again when needed"))
    if not choices:
        raise Declined("Nothing is kept. A copy is saved whenever a task's worktree is removed.")
    snapshot = context.reader.read()
    largest = sorted(copies, key=lambda saved: -saved_work.kept_bytes(project, saved))[:_MOST_TASKS_OFFERED]
    lines = [line("A deleted copy is gone for good, with its uncommitted and ignored files."), BLANK]
    lines += [line(_name(snapshot, saved), (f" · {saved_summary(snapshot, saved)}", Tone.MUTED)) for saved in largest]
    answer = asker.ask(Question(Topic.CLEAR_SAVED, "Clearing saved work", lines, [Choice(NO, "Keep it all"), *choices]))
    if answer == "trials":
        end_killed_trials(snapshot)
        for trial in idle_trials(project):
            trial.discard()
        return f"The trial checkouts are deleted, which frees {disk_size(trials)}."
    if answer not in groups:
        raise Declined("Nothing was deleted.")
    deleted = how_much_is_kept(project, groups[answer][1])
    for saved in groups[answer][1]:
        saved_work.forget_saved(project, saved)
    return f"Deleted {deleted}."
