"""Ending a claim on the branch that has it, when tasks live beside the code and another branch is checked out."""

from collections.abc import Collection

from ...store.errors import FormatError, Refused, explain
from ...store.formats.task import Status, Task, parse_task
from ...store.snapshot import Snapshot
from ...store.styled_text import Tone
from ...store.task_work import landing_branch
from ...store.vcs import merges
from ...store.vcs.landing_commits import CommitMaker, text_at
from ...store.vcs.scratch import scratch_place
from ..asking import Asker
from ..context import Context


def branch_with_the_claim(snapshot: Snapshot, task: Task) -> str:
    """Return the task's base if that is not checked out and says `Implementing`, which it would then say for ever."""
    project, base = snapshot.project, landing_branch(snapshot, task.id)
    if base in ("", snapshot.branch) or project.data_git.folder != project.root:
        return ""
    text = text_at(project.git, f"refs/heads/{base}", task.path)
    try:
        return base if text and parse_task(task.path, text).status is Status.IMPLEMENTING else ""
    except FormatError:
        return ""


def commit_task_files(context: Context, asker: Asker, paths: Collection[str], subject: str, also_on: str) -> None:
    """Commit these task files in the checkout, and on the branch `also_on` if one is named."""
    context.commit(asker, paths, subject)
    project, git = context.project, context.project.git
    tip = git.commit_id(f"refs/heads/{also_on}") if also_on and also_on != git.branch() else None
    if tip is None:
        return
    try:
        with project.writing(), scratch_place(project, context.reader.read_tasks_only().settings.worktree_dir) as place:
            merges.refuse_if_rebasing(project, also_on)
            commit = CommitMaker(git, place).copy_files(tip, set(paths), context.subject(f"ait: {subject}"))
            merges.advance(git, also_on, tip, commit)
    except (Refused, OSError) as error:
        asker.note(f"The change to the task is not on {also_on} yet: {explain(error)}", Tone.WARN)
