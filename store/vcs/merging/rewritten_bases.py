"""Finding the commits on a task's branch that are not its own: those that its base has lost, and other branches'."""

from collections.abc import Collection
from dataclasses import dataclass

from ...git import Git
from ...layout import DATA_FOLDERS
from ..history.diffs import tree_of_code
from ..worktree.work import Workspace, existing_commits, fork_points, own_git_folder

# The reflog's words for a commit that was made on the branch, rather than taken from another.
_MADE_THERE = ("commit", "cherry-pick", "revert", "am", "rebase")


@dataclass(frozen=True, slots=True)
class ReflogMove:
    """An entry of a reflog."""

    second: int
    commit: str
    cause: str


@dataclass(frozen=True, slots=True)
class BaseHistory:
    ref: str
    moves: tuple[ReflogMove, ...]  # The newest comes first.
    lost: tuple[str, ...]  # The newest commits of each line that the branch was once on, and no longer holds.


def _moves(git: Git, ref: str) -> list[ReflogMove]:
    listing = git.attempt("log", "--walk-reflogs", "-z", "--date=unix", "--format=%gd %H %gs", ref, "--").text
    rows = (row.split(" ", 2) for row in listing.split("\0") if row)
    return [ReflogMove(int(name.rpartition("{")[2].rstrip("}")), commit, cause) for name, commit, cause in rows]


def _listing(git: Git, commits: Collection[str], without: str, *options: str) -> str:
    names = "".join(f"{name}\n" for name in (*commits, f"^{without}"))
    return git.run("rev-list", "--ignore-missing", *options, "--stdin", data=names.encode()).text


def read_base_history(git: Git, ref: str) -> BaseHistory:
    """Read the reflog of a branch. One that does not exist, or keeps no reflog, has lost nothing."""
    moves = _moves(git, ref) if git.commit_id(ref) else []
    if not moves:
        return BaseHistory(ref, (), ())
    listing = _listing(git, {move.commit for move in moves}, moves[0].commit, "--parents")
    rows = [row.split() for row in listing.splitlines()]
    parents = {parent for row in rows for parent in row[1:]}
    return BaseHistory(ref, tuple(moves), tuple(row[0] for row in rows if row[0] not in parents))


def lost_forks(git: Git, base: BaseHistory, workspace: Workspace, start: str) -> list[str]:
    """Return the newest commits that the workspace got from the base, of those that the base has lost.

    The base may also have taken the task's own commits and lost them. Those are never returned.
    `start` is the commit that was checked out at the claim, if that is known.
    """
    forks = fork_points(git, workspace.tip, *base.lost)
    lost = [fork for fork in forks if not git.is_ancestor(fork, base.ref)]
    if not lost:
        return []
    branches = filter(None, (workspace.branch, workspace.left_branch))
    moves = [move for branch in branches for move in _moves(git, f"refs/heads/{branch}")]
    made = _made(moves)
    at_claim = {tree_of_code(git, commit) for commit in existing_commits(git, [start] if start else [])}
    return [
        fork
        for fork in lost
        if (fork not in made or _is_rebased_onto(fork, moves))
        and (tree_of_code(git, fork) in at_claim or _came_from(git, base, fork, moves))
    ]


def _made(moves: list[ReflogMove]) -> set[str]:
    return {move.commit for move in moves if move.cause.startswith(_MADE_THERE) or "Merge made" in move.cause}


def others_commits(git: Git, task: str, workspace: Workspace, bases: Collection[str]) -> list[str]:
    """Return the unpushed commits with code that the workspace took from another local branch, and the `bases` lack.

    A commit that was made in the task's worktree, or that names the task, is its own wherever else it is.
    """
    own = [f"--exclude={name}" for name in (workspace.branch, workspace.left_branch) if name]
    unpushed = (workspace.tip, "--not", *bases, "--remotes")
    alone = set(git.text("rev-list", *unpushed, *own, "--branches", "--").split())
    code = (f":(exclude){folder}" for folder in DATA_FOLDERS)
    rows = git.fields("log", "-z", "--no-merges", "--full-history", "--format=%H %s", *unpushed, "--", *code)
    shared = [row.partition(" ")[0] for row in rows if row.partition(" ")[0] not in alone and f"(t{task})" not in row]
    git_dir = own_git_folder(workspace)
    refs = [f"refs/heads/{workspace.branch}", *([f"worktrees/{git_dir.name}/HEAD"] if git_dir else [])]
    made = _made([move for ref in refs for move in _moves(git, ref)] if shared else [])
    return [commit for commit in shared if commit not in made]


def _is_rebased_onto(commit: str, moves: list[ReflogMove]) -> bool:
    return any(move.cause.endswith(f" onto {commit}") for move in moves)


def _came_from(git: Git, base: BaseHistory, commit: str, moves: list[ReflogMove]) -> bool:
    """Say whether the base held the commit at the moment when a branch with these `moves` first had it."""
    tips = {move.commit for move in (*moves, *base.moves)}
    holders = {commit, *_listing(git, tips, commit, "--ancestry-path").split()}
    first = min((move.second for move in moves if move.commit in holders), default=0)
    return next((move.commit in holders for move in base.moves if move.second <= first), False)
