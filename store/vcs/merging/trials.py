"""Trial merges of work in flight, many to one git process. They write nothing into the repository."""

from collections.abc import Iterator, Sequence

from ...git import GitError
from ...project import Project
from ..overrides import scratch_objects
from ..worktree.snapshots import Capture, borrow_objects
from .merges import Trial, merge_trees

_MERGE_EACH = ("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", "--stdin")


def trial_merges(project: Project, pairs: Sequence[tuple[Capture, Capture]]) -> list[Trial]:
    """Return, for each pair, the paths in which git would conflict, or why it cannot tell."""
    if not pairs:
        return []
    try:
        with scratch_objects(project) as env:
            borrow_objects(
                env["GIT_OBJECT_DIRECTORY"], {end.store.folder for pair in pairs for end in pair if end.store}
            )
            lines = "".join(f"{one.commit} {other.commit}\n" for one, other in pairs).encode()
            result = project.git.attempt(*_MERGE_EACH, data=lines, env=env)
            trials = list(_read_trials(result.text))
            # Git stops at the first pair that it cannot merge.
            return trials + [_one_trial(project, *pair, env) for pair in pairs[len(trials) :]]
    except (GitError, OSError) as error:
        return [Trial(untried=str(error))] * len(pairs)


def _one_trial(project: Project, one: Capture, other: Capture, env: dict[str, str]) -> Trial:
    try:
        return Trial(tuple(merge_trees(project.git, one.commit, other.commit, env)[1]))
    except GitError as error:
        return Trial(untried=str(error))


def _read_trials(output: str) -> Iterator[Trial]:
    """Each merge is printed as its status, its tree and its conflicts, and ends with an empty field."""
    for merge in output.split("\0\0")[:-1]:
        yield Trial(tuple(dict.fromkeys(merge.split("\0")[2:])))


def newest_tip(project: Project, branch: str) -> str | None:
    """Return the branch's commit, or the remote's as it was last fetched if that is ahead of it."""
    git = project.git
    local, remote = git.commit_id(f"refs/heads/{branch}"), git.remote()
    theirs = git.commit_id(f"refs/remotes/{remote}/{branch}") if remote else None
    return theirs if theirs and theirs != local and (not local or git.is_ancestor(local, theirs)) else local
