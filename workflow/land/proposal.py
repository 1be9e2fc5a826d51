"""What a landing would do. Its facts are read here once, and a landing that nobody could make is refused."""

from dataclasses import dataclass, replace

from ...store.errors import FormatError, Refused
from ...store.formats.ids import id_and_name
from ...store.formats.profiles import LandingMethod
from ...store.formats.task import Task, parse_task, title_in_name
from ...store.git import Git
from ...store.layout import TASKS, is_code
from ...store.snapshot import Snapshot
from ...store.state.edit_log import edited_files
from ...store.task_work import TaskWork, landing_branch, read_work
from ...store.text import listed
from ...store.vcs.history.diffs import code_differences
from ...store.vcs.merging import merges
from ...store.vcs.merging.landing_commits import text_at
from ...store.vcs.merging.merged_work import holds_work, other_branches_of, was_undone
from ...store.vcs.merging.merges import MergeConflict
from ...store.vcs.merging.side_commits import side_commits
from ...store.vcs.worktree.nested_repositories import changed_links, declared_submodules
from ...store.vcs.worktree.work import changed_paths, checkout_of, existing_commits, fork_point, task_of_branch
from ...store.vcs.worktree.working_tree import LOOKS_SECRET, uncommitted
from ..worktree import worktrees
from . import merge, publish
from .errors import HeldBack, Hold, LandingConflict
from .merge import Candidate, Change
from .publish import Push


@dataclass(frozen=True, slots=True)
class Proposal:
    task: Task
    base: str
    method: LandingMethod
    work: TaskWork | None = None  # None for a task that worked in the shared checkout.
    base_ref: str = ""  # The base, or for a pull request the remote's.
    # These are None where there is nothing to merge: the task has no branch, or the base holds its work.
    change: Change | None = None
    candidate: Candidate | None = None
    push: Push | None = None  # Only for a pull request.
    links: tuple[str, ...] = ()  # The submodules that the work moves.
    loose: tuple[str, ...] = ()  # The uncommitted code in the shared checkout, if the task worked there.


def propose(
    snapshot: Snapshot, task: Task, method: LandingMethod, *, base: str = "", after_a_merge: bool = False
) -> Proposal:
    """Read the task's work, and merge it with its base off to the side. A conflict is raised as `LandingConflict`.

    `after_a_merge` says that an earlier pull request of the task is merged.
    """
    git, work = snapshot.project.git, read_work(snapshot, task.id)
    base = base or landing_branch(snapshot, task.id, work.workspace if work else None)
    if work is None:
        _refuse_without_a_branch(snapshot, task, base, method)
        return Proposal(task, base, method, base_ref=f"refs/heads/{base}", loose=_others_edits(snapshot, task))
    route = publish.fetch_route(git, base) if method is LandingMethod.PULL_REQUEST else None
    ref = route.base_ref(base) if route else f"refs/heads/{base}"
    tip = _require_base(snapshot, work, base, ref)
    _require_settled(snapshot, work)
    _require_whole(work)
    proposal = Proposal(task, base, method, work, ref)
    # After a squash, newer work that only takes some of it back looks as if the base held it.
    if not (route and after_a_merge) and is_held(git, work, ref):
        if not work.files:
            _refuse_work_that_is_elsewhere(snapshot, task, work, base, tip)
        return proposal
    links = tuple(changed_links(git, work.fork, work.tree))
    _refuse_dangling_links(git, work, links)
    _refuse_broken_task_file(git, task, work)
    merge.refuse_older_settings(snapshot, ref)
    # The file's name, unlike a typed title, cannot hold another task's number in brackets.
    subject, workspace = f"{title_in_name(task.path)} (t{task.id})", work.workspace
    change = Change(task.id, base, work.commit, subject, method, workspace.tip, work.bases, workspace.folder)
    try:
        if route:
            push = publish.plan_push(snapshot, task, work, change, route, after_a_merge=after_a_merge)
            return replace(proposal, change=push.change, candidate=push.candidate, push=push, links=links)
        refuse_dropped_commits(git, work, base)
        _refuse_edits_in_the_way(git, work, base, links)
        return replace(proposal, change=change, candidate=merge.candidate_for(git, change), links=links)
    except MergeConflict as conflict:
        raise LandingConflict(task.id, ref.split("/", 2)[2], conflict.paths) from None


def is_held(git: Git, work: TaskWork, base_ref: str) -> bool:
    """Say whether the base has all of the work already, by whatever way it got there."""
    tip, by_request = git.commit_id(base_ref) or base_ref, base_ref.startswith("refs/remotes/")
    if tip == work.fork:
        return work.tree == merges.tree_of(git, tip)
    if work.bases == (tip,) and work.committed and not work.uncommitted:
        # Most often the base has not touched the work's files, and that is quick to see.
        touched = not set(work.committed).isdisjoint(changed_paths(git, work.fork, tip))
        return touched and holds_work(git, tip, work.commit)
    return holds_work(git, tip, work.commit, work.fork if by_request else "")


def _refuse_without_a_branch(snapshot: Snapshot, task: Task, base: str, method: LandingMethod) -> None:
    git, archive = snapshot.project.git, f"`aitboard archive {task.id}` files it away"
    if task.id not in snapshot.in_flight:
        raise Refused(f"t{task.id} is not in flight and has no branch: {archive}")
    _refuse_other_branches(git, task, existing_commits(git, ["HEAD", f"refs/heads/{base}"]))
    if method is LandingMethod.PULL_REQUEST:
        raise Refused(f"t{task.id} has no branch for a pull request: {archive}")


def _others_edits(snapshot: Snapshot, task: Task) -> tuple[str, ...]:
    """Return the shared checkout's uncommitted code. It is refused if the task's agent is known to have edited any."""
    loose = tuple(path for path, _ in uncommitted(snapshot.project.root) if is_code(path))
    if own := sorted(edited_files(snapshot.project, task.id).intersection(loose)):
        raise HeldBack(Hold.LEFT_OUT, f"t{task.id} would land without its edits to {listed(own)}: commit them first")
    return loose


def _require_base(snapshot: Snapshot, work: TaskWork, base: str, ref: str) -> str:
    git, workspace = snapshot.project.git, work.workspace
    if workspace.remote:
        branch = workspace.branch
        raise Refused(f"only {git.remote()} has {branch}: run `git branch {branch} {workspace.tip[:10]}`")
    tip = git.commit_id(ref)
    if base == workspace.branch and task_of_branch(base) is None:
        raise Refused(f"the worktree of t{work.task} is on {base} itself: switch it to a branch of its own first")
    if not base or base == workspace.branch or tip is None:
        raise Refused(f"there is no base branch {base!r} to land on: check one out, or set base_branch in the profile")
    if ref.startswith("refs/heads/"):
        merges.refuse_if_rebasing(snapshot.project, base)
    return tip


def _require_settled(snapshot: Snapshot, work: TaskWork) -> None:
    workspace = work.workspace
    if workspace.folder and (operation := Git(workspace.folder).unfinished_operation()):
        raise Refused(f"a {operation} is under way in {workspace.folder}: finish it first")
    if work.unmerged:
        raise Refused(
            f"{listed(work.unmerged)} in {workspace.folder} has conflicts that are not resolved: resolve them first"
        )
    if work.parted and workspace.missing:
        raise Refused(
            f"{workspace.missing} is gone, and was on {workspace.tip[:10]}, which lacks some commits of "
            f"{workspace.left_branch}: merge that commit into that branch, or delete the branch"
        )
    if work.parted:
        raise Refused(
            f"{workspace.folder or workspace.branch} is not on {workspace.left_branch}, and lacks some of its commits: "
            "switch it back first, or merge that branch, or delete it"
        )
    if workspace.folder == snapshot.project.root and work.has_uncommitted:
        raise Refused(f"{workspace.branch} is in the main checkout, with uncommitted files: commit or stash them first")


def _require_whole(work: TaskWork) -> None:
    """aitboard commits no secret and no huge file, and it lands no work without them either."""
    if not work.left_out:
        return
    names = listed([str(each) for each in work.left_out], 5)
    raise HeldBack(
        Hold.SECRETS if any(each.reason == LOOKS_SECRET for each in work.left_out) else Hold.LEFT_OUT,
        f"t{work.task} would land without {names}: in {work.workspace.folder}, commit that yourself if it belongs to "
        "the work, and otherwise have git ignore it or move it away",
    )


def _refuse_broken_task_file(git: Git, task: Task, work: TaskWork) -> None:
    """The work may edit, move or archive its own task. It may not leave it unreadable, or in two places."""
    changed = (path for path in (*work.committed, *dict(work.uncommitted)) if path.startswith(f"{TASKS}/"))
    own = {path for path in changed if path.endswith(".md") and (id_and_name(path) or ("",))[0] == task.id}
    texts = {path: text for path in sorted({*own, task.path}) if (text := text_at(git, work.tree, path))} if own else {}
    try:
        if len(texts) > 1:
            raise FormatError(f"the task is in both {' and '.join(texts)}")
        for path, text in texts.items():
            parse_task(path, text)
    except FormatError as error:
        cause, remedy = f"breaks its own task file ({error})", f"put {task.path} back as it was"
        raise HeldBack(
            Hold.TASK_FILE,
            f"the work on t{task.id} {cause}: in its worktree, {remedy}",
            f"t{task.id} cannot land, since your work {cause}. Please {remedy}, and commit. aitboard archives it.",
        ) from None


def _refuse_dangling_links(git: Git, work: TaskWork, links: tuple[str, ...]) -> None:
    added = changed_links(git, work.fork, work.tree, only_new=True) if links else []
    if added and (paths := sorted(set(added) - declared_submodules(git, work.tree))):
        raise Refused(
            f"t{work.task} adds {listed(paths)} as a link to another repository, with no entry in .gitmodules, so no "
            "clone would get its files: make it a submodule, or take the link out with `git rm --cached`"
        )


def refuse_dropped_commits(git: Git, work: TaskWork, base: str) -> None:
    """A merge brings all that the task's branch is built on, even a commit that was since dropped from its base."""
    target = f"refs/heads/{base}"
    for ref, fork in work.lost_forks:
        # After `git pull --rebase` the base has the same changes in other commits.
        if any(holds_work(git, each, fork) for each in {ref, target}):
            continue
        if paths := code_differences(git, fork_point(git, fork, target) or target, fork):
            raise Refused(
                f"the branch of t{work.task} is built on commits that were dropped from {ref.split('/', 2)[2]}, and a "
                f"merge would bring back their changes to {listed(paths)}: run `git rebase --onto {base} {fork[:10]}` "
                "in its worktree, and land again"
            )


def _refuse_edits_in_the_way(git: Git, work: TaskWork, base: str, links: tuple[str, ...]) -> None:
    """Git would refuse these too, but only after the tests have run."""
    folder = checkout_of(git, base)
    # A merge moves only the link to a submodule. It leaves the files there, whatever commit they are of.
    edits = (path for path, how in (uncommitted(folder) if folder else ()) if path not in links or how != "unstaged")
    if paths := [path for path in edits if path in work.files]:
        raise Refused(
            f"{folder} has uncommitted edits to {listed(paths)}, which t{work.task} changes too: "
            "commit or stash them first"
        )


def _refuse_work_that_is_elsewhere(snapshot: Snapshot, task: Task, work: TaskWork, base: str, tip: str) -> None:
    """A branch with nothing to merge may hide that the work is on another, or was merged and reverted."""
    git, run, archive = snapshot.project.git, snapshot.runs.get(task.id), f"run `aitboard archive {task.id}`"
    _refuse_other_branches(git, task, [tip, *work.bases])
    if sides := side_commits(snapshot.project, work.workspace, [work.commit, *work.bases]):
        raise Refused(
            f"the branch of t{task.id} has no work, but its worktree made {listed([str(side) for side in sides])}: "
            f"run `git merge {sides[0].commit[:10]}` on that branch, or {archive}"
        )
    if run and run.start and git.commit_id(run.start) and was_undone(git, run.start, work.commit, tip):
        raise Refused(
            f"the work of t{task.id} was merged into {base} and then reverted, so a merge would bring nothing: "
            f"revert that revert, or {archive}"
        )


def _refuse_other_branches(git: Git, task: Task, held_by: list[str]) -> None:
    if held_by and (branches := other_branches_of(git, task.id, held_by)):
        raise Refused(
            f"the work of t{task.id} is on {listed(branches)}, which is not the task's branch: merge it, or rename it "
            f"with `git branch -M {branches[0]} {worktrees.branch_for(task)}`, or run `aitboard archive {task.id}`"
        )
