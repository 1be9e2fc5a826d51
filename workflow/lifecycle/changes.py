"""Diffs for a person to read: a task's work, an evidence row, and what moved under a conclusion."""

from ...checks.admission.gather import work_of
from ...checks.conclusions import Standing
from ...checks.premise.result import Evidence
from ...store.formats.layout import is_code
from ...store.snapshot import Snapshot
from ...store.vcs import diffs
from ...store.vcs.git import Git
from ...store.vcs.merges import as_it_stands, scratch_objects
from ...store.vcs.work import Workspace, find_workspaces, uncommitted
from ..context import Context


def commits_in_checkout(context: Context, snapshot: Snapshot, task: str) -> list[int]:
    """The task's commits on HEAD, as numbers in the history index."""
    history = context.code.history(snapshot.head)
    return [number for number in history.of_family(task) if task in history.commit(number).tasks]


def task_diff(context: Context, snapshot: Snapshot, task: str) -> str:
    """All that the task has changed, uncommitted and untracked files included."""
    project = context.project
    workspace = find_workspaces(project).get(task)
    with scratch_objects(project) as env:
        if workspace:
            ends = [work_of(snapshot, task, workspace).fork, as_it_stands(workspace, env)]
            return diffs.patch(project.git, ends, env=env)
        history = context.code.history(snapshot.head)
        ids = [history.ids[number] for number in commits_in_checkout(context, snapshot, task)]
        text = diffs.code_of_commits(project.git, ids)
        loose = [path for path, _ in uncommitted(project.root) if is_code(path) and not path.endswith("/")]
        if loose and snapshot.head:
            ends = [snapshot.head, as_it_stands(Workspace(snapshot.branch, snapshot.head, project.root), env)]
            patch = diffs.patch(project.git, ends, loose[:500], env)
            text += f"\n\nUncommitted in the shared checkout, by this task or anyone else:\n\n{patch}"
        return text.strip("\n")


def evidence_diff(git: Git, row: Evidence, baseline: str | None, checked: str | None) -> str:
    """With no baseline, as in the inferred view, the diff starts before the row's oldest commit."""
    paths = [row.path, *filter(None, [row.renamed_to])]
    start = baseline or git.commit_id(f"{row.commits[-1].id}^")
    if start is None:
        return diffs.patches_of_commits(git, [commit.id for commit in row.commits[-20:]], paths)
    return diffs.patch(git, [start, checked or "HEAD"], paths)


def conclusion_diff(git: Git, standing: Standing) -> str:
    record = standing.conclusion
    return diffs.patch(git, [record.head], standing.changed) if record and record.head and standing.changed else ""
