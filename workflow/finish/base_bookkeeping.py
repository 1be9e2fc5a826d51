"""Ending a claim on the branch that has it, when tasks live beside the code and another branch is checked out."""

from collections.abc import Collection

from ...store.errors import FormatError, Refused, explain
from ...store.formats.task import Status, Task, parse_task
from ...store.git import Git
from ...store.snapshot import Snapshot, base_branch
from ...store.styled_text import Tone
from ...store.task_work import landing_branch
from ...store.vcs.merging import merges
from ...store.vcs.merging.landing_commits import CommitMaker, text_at
from ..asking import Asker
from ..context import Context


def branches_with_the_claim(snapshot: Snapshot, task: Task) -> list[str]:
    """Return those of the task's base and output branches that are not checked out, and say `Implementing`."""
    project = snapshot.project
    others = {base_branch(snapshot, task.id), landing_branch(snapshot, task.id)} - {"", snapshot.branch}
    beside_the_code = project.data_git.folder == project.root
    return [branch for branch in sorted(others) if beside_the_code and _says_implementing(project.git, branch, task)]


def _says_implementing(git: Git, branch: str, task: Task) -> bool:
    try:
        text = text_at(git, f"refs/heads/{branch}", task.path)
        return bool(text) and parse_task(task.path, text).status is Status.IMPLEMENTING
    except FormatError:
        return False


def commit_task_files(context: Context, asker: Asker, paths: Collection[str], subject: str, also_on: list[str]) -> None:
    """Commit these task files in the checkout, and then on each of the branches `also_on`."""
    context.commit(asker, paths, subject)
    for branch in also_on:
        try:
            _commit_on(context, branch, paths, context.subject(f"ait: {subject}"))
        except (Refused, OSError) as error:
            asker.note(f"The change to the task is not on {branch} yet: {explain(error)}", Tone.WARN)


def _commit_on(context: Context, branch: str, paths: Collection[str], subject: str) -> None:
    project, git = context.project, context.project.git
    with project.writing():
        merges.refuse_if_rebasing(project, branch)
        if tip := git.commit_id(f"refs/heads/{branch}"):
            merges.advance(git, branch, tip, CommitMaker(project).copy_files(tip, set(paths), subject))
