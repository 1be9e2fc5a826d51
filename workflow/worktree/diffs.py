"""Diffs for a person to read: a task's work, an evidence row, and what moved under a conclusion."""

from dataclasses import replace

from ...checks.conclusions import Standing
from ...checks.staleness.premise_result import Evidence
from ...store.git import Git
from ...store.layout import is_code
from ...store.snapshot import Snapshot
from ...store.state.edit_log import edited_files
from ...store.task_work import TaskWork, read_work
from ...store.vcs.history import diffs
from ...store.vcs.history.diffs import ChangedFile, FileChangeKind
from ...store.vcs.overrides import scratch_objects
from ...store.vcs.worktree.work import Workspace, changed_paths
from ...store.vcs.worktree.working_tree import Checkout, LeftOut
from ..context import Context

_MOST_LOOSE_SHOWN = 500


def commits_in_checkout(context: Context, snapshot: Snapshot, task: str) -> list[int]:
    """Return the task's commits on HEAD, as numbers in the history index."""
    history = context.code.history(snapshot.head)
    return [number for number in history.of_family(task) if task in history.commit(number).tasks]


def commit_ids(context: Context, snapshot: Snapshot, task: str) -> list[str]:
    ids = context.code.history(snapshot.head).ids
    return [ids[number] for number in commits_in_checkout(context, snapshot, task)]


def task_changes(context: Context, snapshot: Snapshot, task_id: str) -> TaskWork:
    """Return the task's work, even if it has no branch. Work in the shared checkout has a tree, and no commit."""
    git, root = context.project.git, context.project.root
    if work := read_work(snapshot, task_id):
        return work
    # In the shared checkout, the task's files are those of its commits, and those that are not committed yet.
    commits, head = commit_ids(context, snapshot, task_id), snapshot.head or diffs.empty_tree(git)
    now, left_out = Checkout(root).write_tree()
    loose = list(filter(is_code, changed_paths(git, head, now)))
    committed = sorted(filter(is_code, diffs.paths_of_commits(git, commits)))
    fork = diffs.before_all(git, commits) if commits else diffs.tree_of_code(git, head)
    return TaskWork(
        task_id,
        Workspace(snapshot.branch, head, root),
        fork,
        tuple(committed),
        tuple((path, "unstaged") for path in loose),
        tree=diffs.tree_with_files(git, fork, now, {*committed, *loose}),
        left_out=tuple(each for each in left_out if is_code(each.path)),
    )


def _loose_files(context: Context, task: str, paths: list[str]) -> tuple[list[str], list[str]]:
    """Split uncommitted code into what the task's agent is known to have edited, and the rest."""
    edited, code = edited_files(context.project, task), list(filter(is_code, paths))
    return [path for path in code if path in edited], [path for path in code if path not in edited]


def files_of(git: Git, work: TaskWork) -> tuple[ChangedFile, ...]:
    """Return the work file by file. What cannot be committed, such as a huge new file, is only named."""
    loose, changed = dict(work.uncommitted), diffs.changed_files(git, work.fork, work.tree)
    files = {each.path: replace(each, uncommitted=each.path in loose) for each in changed}
    for each in work.left_out:
        named = ChangedFile(each.path, FileChangeKind.ADDED, size=each.size, unread=each.reason, uncommitted=True)
        files.setdefault(each.path, named)
    return tuple(files[path] for path in sorted(files))


def frozen_diff(git: Git, work: TaskWork, env: dict[str, str] | None = None) -> str:
    return _with_left_out(diffs.patch(git, [work.fork, work.tree], env=env), work.left_out)


def _with_left_out(patch: str, left_out: tuple[LeftOut, ...]) -> str:
    return "\n".join([patch, *(f"Not read: {each.path}, {each.reason}" for each in left_out)]).strip("\n")


def task_diff(context: Context, snapshot: Snapshot, task: str) -> str:
    """Return all that the task has changed as one patch, uncommitted and untracked files included."""
    git = context.project.git
    with scratch_objects(context.project) as env:
        if work := read_work(snapshot, task, env):
            return frozen_diff(git, work, env)
        text = diffs.code_of_commits(git, commit_ids(context, snapshot, task))
        if snapshot.head is None:
            return text
        now, left_out = Checkout(context.project.root, env).write_tree()
        own, others = _loose_files(context, task, changed_paths(git, snapshot.head, now, env))
        for paths, who in ((own, "edited by this task's agent"), (others, "by this task or anyone else")):
            if paths:
                patch = diffs.patch(git, [snapshot.head, now], paths[:_MOST_LOOSE_SHOWN], env)
                text += f"\n\nUncommitted in the shared checkout, {who}:\n\n{patch}"
        return _with_left_out(text, tuple(each for each in left_out if is_code(each.path)))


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
