"""How a branch stands against the remote's, and sending it there."""

import os
from collections.abc import Collection
from dataclasses import dataclass

from ...errors import FormatError
from ...files import decode
from ...formats.ids import id_and_name
from ...formats.task import Status, parse_task
from ...git import Git, literal, network_timeout
from ...layout import archived_path, is_code, is_personal
from ...project import Project


def _range(have: str | None, tip: str) -> str:
    return f"{have}..{tip}" if have else tip


def count_new(git: Git, have: str | None, tip: str) -> int:
    """Count the commits of `tip` that `have` lacks."""
    return int(git.text("rev-list", "--count", _range(have, tip)))


def new_paths(git: Git, have: str | None, tip: str) -> list[str]:
    """List the files changed by the commits of `tip` that `have` lacks."""
    log = git.fields("log", "-z", "--format=", "--name-only", "-c", "--no-renames", _range(have, tip), "--")
    return sorted({path.lstrip("\n") for path in log} - {""})


def new_code(git: Git, have: str | None, tip: str) -> list[str]:
    return list(filter(is_code, new_paths(git, have, tip)))


def unpublished_code(git: Git, have: str | None, tip: str, but: Collection[str] = ()) -> list[str]:
    """Name what a push of `tip` would publish besides task data: the files, or a commit that changes none.

    What the remote has on any branch does not count, and nor do the commits in the ranges `but`.
    """
    span = (tip, "--not", *([have] if have else []), f"--remotes={git.remote()}", "--")
    # Of a merge, only what it adds to git's own merge of its parents is listed.
    log = git.text("log", "-z", "--format=%x01%H %P", "--name-only", "--remerge-diff", "--no-renames", *span)
    commits = {ids[0]: (ids[1:], paths) for ids, paths in map(_ids_and_paths, log.split("\x01")[1:])}
    for each in (each for each in but if each.rpartition("..")[2] in commits):
        for commit in git.text("rev-list", each, "--").split():
            commits.pop(commit, None)
    empty = [f"the commit {id[:10]}" for id, (parents, paths) in commits.items() if len(parents) < 2 and not paths]
    return [*sorted({path for _, paths in commits.values() for path in paths if is_code(path)}), *empty]


def _ids_and_paths(entry: str) -> tuple[list[str], list[str]]:
    ids, *paths = entry.split("\0")
    return ids.split(), [path.removeprefix("\n") for path in paths if path.strip("\n")]


def push(git: Git, commit: str, branch: str) -> str:
    """Push without force. Return why the remote did not take it, or nothing if it did."""
    # The user's settings may add tags and the commits of submodules to every push.
    words = (
        "push",
        "--quiet",
        "--no-follow-tags",
        "--recurse-submodules=no",
        git.remote(),
        f"{commit}:refs/heads/{branch}",
    )
    result = git.attempt(*words, timeout=4 * network_timeout())
    return result.cause if result.code else ""


def note_remote_tip(git: Git, branch: str, commit: str) -> None:
    """Move the remote-tracking branch, so that the user can find the remote's side by name."""
    git.attempt("update-ref", f"refs/remotes/{git.remote()}/{branch}", commit)


def default_branch(git: Git) -> str:
    """Return the branch that the remote had checked out when it was cloned, if git recorded it."""
    start = f"refs/remotes/{git.remote()}/"
    return git.attempt("symbolic-ref", "--quiet", f"{start}HEAD").text.removeprefix(start)


def changed_task_files(project: Project) -> list[str]:
    """List the task data that has uncommitted changes, by full path. Personal files are left out."""
    git = project.data_git
    folders = [literal(os.path.relpath(folder, git.folder)) for folder in (project.tasks_folder, project.plans_folder)]
    lines = git.fields("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *folders)
    return [str(git.folder / text[3:]) for text in lines if not is_personal(text[3:])]


@dataclass(frozen=True, slots=True)
class RemoteChange:
    """What commits that this clone lacks have done to a task."""

    status: Status | None  # None when the task was archived or deleted.
    assigned_to: str = ""


def remote_change(git: Git, path: str, theirs: str | None) -> RemoteChange | None:
    """Say how the task at `path` stands in `theirs`, if its status there has changed since the histories parted."""
    fork = git.attempt("merge-base", "HEAD", theirs).text if theirs else ""
    if not theirs or not fork or fork == theirs:
        return None
    before, now = _task_at(git, fork, path), _task_at(git, theirs, path)
    return now if before.status is not None and now.status is not before.status else None


def _task_at(git: Git, commit: str, path: str) -> RemoteChange:
    """The task is found by its id, since its file may have been renamed."""
    wanted = (id_and_name(path) or ("",))[0]
    names = git.fields("ls-tree", "-z", "--name-only", commit, "--", f"{path.rpartition('/')[0]}/")
    name = next((name for name in names if name.endswith(".md") and (id_and_name(name) or ("",))[0] == wanted), None)
    if name is None:
        return RemoteChange(None)
    try:
        task = parse_task(name, decode(git.run("cat-file", "blob", f"{commit}:{name}").data)[0])
    except FormatError:
        return RemoteChange(Status.READY)  # A file that cannot be read is no sign that someone took the task.
    return RemoteChange(task.status, task.assigned_to)


def was_ever_archived(git: Git, path: str) -> bool:
    """Say whether this checkout's history holds an archiving of the live task at `path`."""
    folder, task = archived_path(path).rpartition("/")[0], (id_and_name(path) or ("",))[0]
    return bool(git.attempt("log", "-1", "--format=%H", "--", f":(glob){folder}/t{task}_*.md").text)
