"""What a landing would do, the reasons for refusing it at once, and the question that shows it."""

from dataclasses import dataclass

from ...store.errors import Refused
from ...store.formats.profiles import LandingMethod
from ...store.formats.task import Task
from ...store.git import Git
from ...store.layout import is_code
from ...store.snapshot import Snapshot
from ...store.state.pull_requests import read_pull_request
from ...store.state.runs import Runs
from ...store.styled_text import BLANK, Line, Tone, diff_lines, line, muted
from ...store.task_work import TaskWork, landing_branch, read_work
from ...store.text import count, listed
from ...store.vcs.merging import merges
from ...store.vcs.merging.landing_commits import own_commits
from ...store.vcs.merging.merged_work import holds_work, other_branches_of, stashes_on, was_undone
from ...store.vcs.merging.publishing import fetch_branch
from ...store.vcs.merging.saved_work import was_discarded
from ...store.vcs.merging.side_commits import side_commits
from ...store.vcs.worktree.nested_repositories import changed_links, declared_submodules
from ...store.vcs.worktree.submodules import unpushed_submodules
from ...store.vcs.worktree.work import changed_paths, checkouts, existing_commits, pushed_branch, task_of_branch
from ...store.vcs.worktree.working_tree import uncommitted
from .. import locking
from ..agent.panes import ClaimReader, State
from ..asking import NO, UNASKED, YES, Choice, Question, Topic
from ..context import Context
from ..finish.stopping import agent_warning
from ..worktree import worktrees
from ..worktree.diffs import frozen_diff, task_diff

_STEPS = {
    LandingMethod.MERGE: ("merge into {}", "archive"),
    LandingMethod.SQUASH: ("squash onto {}", "archive"),
    LandingMethod.REBASE: ("rebase onto {}", "archive"),
    LandingMethod.PULL_REQUEST: ("push", "open a pull request against {}"),
}


@dataclass(frozen=True, slots=True)
class LandingProposal:
    task: Task
    base: str
    method: LandingMethod
    work: TaskWork | None = None  # None for a task that worked in the shared checkout.
    held_by: str = ""  # The ref of the base, if that has the work already and so there is nothing to merge.


def propose_landing(snapshot: Snapshot, task: Task) -> LandingProposal:
    """Freeze the task's work, and refuse a landing that could not be made or would leave work behind."""
    git, work, method = snapshot.project.git, read_work(snapshot, task.id), snapshot.profile.land_by
    base = landing_branch(snapshot, task.id, work.workspace if work else None)
    if work is None:
        if task.id not in snapshot.in_flight:
            raise Refused(f"t{task.id} is not in flight and has no branch: `aitboard archive {task.id}` files it away")
        _refuse_work_elsewhere(git, task, existing_commits(git, ["HEAD", f"refs/heads/{base}"]))
        if method is LandingMethod.PULL_REQUEST:
            raise Refused(f"t{task.id} has no branch for a pull request: `aitboard archive {task.id}` files it away")
        return LandingProposal(task, base, method)
    by_request = method is LandingMethod.PULL_REQUEST
    ref = f"refs/remotes/{git.remote()}/{base}" if by_request else f"refs/heads/{base}"
    tip = _require_base(snapshot, work, base, ref, by_request=by_request)
    _require_settled(snapshot, work)
    held = holds_work(git, tip, work.commit, work.fork if by_request else "")
    if held and not work.files:
        _refuse_work_elsewhere(git, task, [tip, *work.bases])
        _refuse_side_commits(snapshot, work)
        run = snapshot.runs.get(task.id)
        if run and run.start and git.commit_id(run.start) and was_undone(git, run.start, work.commit, tip):
            raise Refused(
                f"the work of t{task.id} was merged into {base} and then reverted, so a merge would bring nothing: "
                f"revert that revert, or run `aitboard archive {task.id}`"
            )
    if not held:
        _refuse_dangling_links(git, work)
    if not held and by_request:
        _refuse_discarded_request(snapshot, work)
    if not held and not by_request:
        _refuse_edits_in_the_way(git, work, base)
    return LandingProposal(task, base, method, work, ref if held else "")


def _require_base(snapshot: Snapshot, work: TaskWork, base: str, ref: str, *, by_request: bool) -> str:
    git, workspace = snapshot.project.git, work.workspace
    if workspace.remote:
        branch = workspace.branch
        raise Refused(f"only {git.remote()} has {branch}: run `git branch {branch} {workspace.tip[:10]}`")
    tip = git.commit_id(ref)
    if base == workspace.branch and task_of_branch(base) is None:
        raise Refused(f"the worktree of t{work.task} is on {base} itself: switch it to a branch of its own first")
    if not base or base == workspace.branch or tip is None:
        raise Refused(f"there is no base branch {base!r} to land on: check one out, or set base_branch in the profile")
    if not by_request:
        merges.refuse_if_rebasing(snapshot.project, base)
    return tip


def _require_settled(snapshot: Snapshot, work: TaskWork) -> None:
    workspace = work.workspace
    if workspace.folder and (operation := Git(workspace.folder).unfinished_operation()):
        raise Refused(f"a {operation} is under way in {workspace.folder}: finish it first")
    if workspace.folder and (paths := merges.unmerged_paths(Git(workspace.folder))):
        raise Refused(f"{listed(paths)} in {workspace.folder} has conflicts that are not resolved: resolve them first")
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


def _refuse_edits_in_the_way(git: Git, work: TaskWork, base: str) -> None:
    """Git would refuse these too, but only after the tests have run."""
    folder = checkouts(git).get(base)
    # A merge moves only the link to a submodule. It leaves the files there, whatever commit they are of.
    links = changed_links(git, work.fork, work.tree)
    edits = (path for path, how in (uncommitted(folder) if folder else ()) if path not in links or how != "unstaged")
    if paths := [path for path in edits if path in work.files]:
        raise Refused(
            f"{folder} has uncommitted edits to {listed(paths)}, which t{work.task} changes too: "
            "commit or stash them first"
        )


def _refuse_dangling_links(git: Git, work: TaskWork) -> None:
    added = changed_links(git, work.fork, work.tree, only_new=True)
    if added and (paths := sorted(set(added) - declared_submodules(git, work.tree))):
        raise Refused(
            f"t{work.task} adds {listed(paths)} as a link to another repository, with no entry in .gitmodules, so no "
            "clone would get its files: make it a submodule, or take the link out with `git rm --cached`"
        )


def _refuse_side_commits(snapshot: Snapshot, work: TaskWork) -> None:
    if sides := side_commits(snapshot.project, work.workspace, [work.commit, *work.bases]):
        raise Refused(
            f"the branch of t{work.task} has no work, but its worktree made {listed([str(side) for side in sides])}: "
            f"run `git merge {sides[0].commit[:10]}` on that branch, or run `aitboard archive {work.task}`"
        )


def _refuse_discarded_request(snapshot: Snapshot, work: TaskWork) -> None:
    project, git = snapshot.project, snapshot.project.git
    known = None if read_pull_request(Runs(project), work.task) else pushed_branch(git, work.task)
    if known is None or not was_discarded(project, work.task, known.tip):
        return
    pushed = fetch_branch(git, known.branch)
    if pushed and was_discarded(project, work.task, pushed) and not holds_work(git, work.commit, pushed):
        raise Refused(
            f"{git.remote()}/{known.branch} still has work of t{work.task} that was discarded: delete it with "
            f"`git push {git.remote()} --delete {known.branch}`, or merge it in the task's worktree"
        )


def _refuse_work_elsewhere(git: Git, task: Task, held_by: list[str]) -> None:
    if held_by and (branches := other_branches_of(git, task.id, held_by)):
        raise Refused(
            f"the work of t{task.id} is on {listed(branches)}, which is not the task's branch: merge it, or rename it "
            f"with `git branch -M {branches[0]} {worktrees.branch_for(task)}`, or run `aitboard archive {task.id}`"
        )


def landing_question(context: Context, snapshot: Snapshot, proposal: LandingProposal) -> Question:
    task, work = proposal.task, proposal.work
    steps = ["run the tests"] if snapshot.settings.test_command and not proposal.held_by else []
    steps += (
        [step.format(proposal.base) for step in _STEPS[proposal.method]]
        if work and not proposal.held_by
        else ["archive"]
    )
    elsewhere = locking.held_elsewhere(snapshot, task.id)
    if work:
        lines = [*worktrees.work_lines(work), *_warnings(snapshot, proposal, work)]
    elif elsewhere:
        lines = [line("It has no branch here, so landing only archives it.")]
    else:
        lines = [line("It worked in the checkout, so there is nothing to merge.")]
        if loose := [path for path, _ in uncommitted(context.project.root) if is_code(path)]:
            lines.append(line((f"Uncommitted edits there stay as they are: {listed(loose)}", Tone.WARN)))
    lines += [*agent_warning(snapshot, task.id), *_signs_of_unfinished_work(snapshot, proposal)]
    diff = frozen_diff(context.project.git, work) if work else task_diff(context, snapshot, task.id)
    more = [BLANK, *diff_lines(diff)] if diff else [] if elsewhere else [muted("It has changed no file.")]
    title, cancel = f"Landing t{task.id}", Choice(NO, "Not now")
    if work and not proposal.held_by and (work.has_uncommitted or work.left_out):
        choices = [Choice(YES, "Commit the rest, and land", ", ".join(steps)), cancel]
        flag = "--commit-changes, or commit the work first"
        return Question(Topic.UNCOMMITTED, f"{title} with uncommitted work", lines, choices, more=more, flag=flag)
    choices = [Choice(YES, "Land", ", ".join(steps)), cancel]
    return Question(Topic.LAND, title, lines, choices, more=more, unattended=None if elsewhere else UNASKED)


def _warnings(snapshot: Snapshot, proposal: LandingProposal, work: TaskWork) -> list[Line]:
    git, workspace, base = snapshot.project.git, work.workspace, proposal.base
    texts = [f"{each} does not land, and stays in the worktree." for each in work.left_out]
    if workspace.missing:
        texts.append(
            f"Its worktree {workspace.missing} is gone. If it was moved, run `git worktree repair` in it first."
        )
    if stashes := stashes_on(git, workspace.left_branch, workspace.branch):
        texts.append(f"What was stashed on its branch does not land: {listed(stashes)}.")
    for side in side_commits(snapshot.project, workspace, [work.commit, *work.bases]):
        texts.append(f"Its worktree made the commit {side}, which does not land.")
    moved = set(changed_paths(git, work.fork, work.tree))
    for path in unpushed_submodules(workspace.folder) if workspace.folder else ():
        if path in moved:
            texts.append(f"The submodule {path} is on a commit that is not pushed, so other clones cannot fetch it.")
    tip = git.commit_id(f"refs/heads/{base}")
    merging = proposal.method is not LandingMethod.PULL_REQUEST and not proposal.held_by
    checkout = checkouts(git).get(base) if merging else None
    for path in changed_links(git, work.fork, work.tree) if checkout else ():
        texts.append(f"After the landing, run `git submodule update --init` in {checkout} to bring {path} up to date.")
    # With an output branch, the commits that the task started from may not be there yet.
    if tip and merging and (carried := own_commits(git, work.fork, [tip])):
        texts.append(f"It started from {count(len(carried), 'commit')} that {base} lacks, and brings that code along.")
    held = (
        [line((f"{base} already holds this work, so nothing is merged.", Tone.GOOD))]
        if proposal.held_by and moved
        else []
    )
    return [*held, *(line((text, Tone.WARN)) for text in texts)]


def _signs_of_unfinished_work(snapshot: Snapshot, proposal: LandingProposal) -> list[Line]:
    task = proposal.task
    signs = ["Its plan has not been approved."] if task.id in snapshot.plans and not task.plan_approved_at else []
    if any(claim.task == task.id and claim.state is State.WORKING for claim in ClaimReader().read(snapshot)):
        stops = "" if proposal.method is LandingMethod.PULL_REQUEST else ", and landing stops it"
        signs.append(f"Its agent is still working{stops}.")
    return [line((text, Tone.WARN)) for text in signs]
