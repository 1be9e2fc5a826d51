"""Landing by pull request: only the task's own commits are put on the remote's base, pushed, and proposed."""

import re
from dataclasses import dataclass, replace

from ...store.errors import Refused, explain
from ...store.forges.addresses import NewRequest, Repository, repository_at
from ...store.forges.requests import open_request
from ...store.formats.task import Status, Task
from ...store.git import Git
from ...store.snapshot import Snapshot
from ...store.state.pull_requests import PullRequest, read_pull_request, write_pull_request
from ...store.state.runs import Phase, Run, Runs, Step
from ...store.state.steps import LandingDetail
from ...store.styled_text import Tone
from ...store.task_work import TaskWork
from ...store.text import count, printable
from ...store.vcs.merging import merges
from ...store.vcs.merging.landing_commits import own_commits, subjects_and_trailers
from ...store.vcs.merging.merged_work import holds_work
from ...store.vcs.merging.merges import MergeConflict
from ...store.vcs.merging.publishing import Route, recorded_route, route_for
from ...store.vcs.merging.rewritten_bases import others_commits
from ...store.vcs.merging.saved_work import was_discarded
from ...store.vcs.worktree.work import changed_paths, fork_point, fork_points, task_of_branch
from ..asking import Asker
from ..context import Context
from ..worktree import worktrees
from .errors import HeldBack, Hold
from .merge import Candidate, Change
from .result import Landing, LandingOutcome

_LONGEST_TITLE = 240  # Both hosts refuse one over 255.
_MOST_SUBJECTS = 100


@dataclass(frozen=True, slots=True)
class Push:
    """What would be pushed, and where."""

    route: Route
    branch: str
    before: str  # What the remote has on that branch, if it has the branch.
    change: Change
    candidate: Candidate
    follows_a_merge: bool = False
    is_done: bool = False  # The remote has this very work already.
    is_open: bool = False  # It is done, and its pull request is open too.


def fetch_route(git: Git, base: str) -> Route:
    """Return where a pull request against `base` goes, having fetched that branch."""
    if not git.remote():
        raise Refused("a pull request needs a remote: add one with `git remote add origin URL`, or change land_by")
    route = route_for(git, base)
    if route.fetch_base(base) is None:
        raise Refused(f"{route.upstream} has no branch {base!r} to open a pull request against: push it first")
    return route


def plan_push(
    snapshot: Snapshot, task: Task, work: TaskWork, change: Change, route: Route, *, after_a_merge: bool
) -> Push:
    """Apply the task's own changes, and nothing else, to the remote's base. Nothing is committed or sent yet."""
    git, workspace = snapshot.project.git, work.workspace
    theirs = git.commit_id(route.base_ref(change.base)) or ""
    # The agent's own branch may have any name, even that of a branch which others share.
    branch = next(filter(task_of_branch, (workspace.left_branch, workspace.branch, worktrees.branch_for(task))))
    pushed, earlier = route.fetch_pushed(branch) or "", read_pull_request(Runs(snapshot.project), task.id)
    if earlier and pushed and earlier.work == work.commit and holds_work(git, pushed, earlier.commit):
        return Push(
            route, branch, pushed, change, Candidate(theirs, pushed), False, True, earlier.opened and not earlier.closed
        )
    merged = merged_part(git, earlier, work, theirs) if earlier and after_a_merge else ""
    bases = (theirs, *work.bases, *filter(None, [merged]))
    if not own_commits(git, work.commit, bases):
        raise Refused(f"t{task.id} has no commit that {change.base} lacks: `aitboard archive {task.id}` files it away")
    if commits := others_commits(git, task.id, workspace, bases):
        raise HeldBack(
            Hold.OTHERS_COMMITS,
            f"a pull request for t{task.id} would publish {count(len(commits), 'unpushed commit')} of another branch, "
            f"such as {commits[0][:10]}: push that branch first, or take its commits out of the task's",
        )
    since = merges.joined(git, fork_points(git, work.commit, *bases))
    tree, conflicts = merges.apply_changes(git, since, work.commit, theirs)
    if conflicts:
        raise MergeConflict(conflicts)
    candidate = Candidate(theirs, merges.private_commit(git, tree, [theirs]))
    is_ours = pushed in ("", earlier.commit if earlier else "") or git.is_ancestor(pushed, workspace.tip)
    if not is_ours and not holds_work(git, candidate.commit, pushed):
        raise _would_drop_commits(snapshot, task.id, route, branch, pushed)
    return Push(route, branch, pushed, replace(change, others=bases), candidate, after_a_merge)


def _would_drop_commits(snapshot: Snapshot, task: str, route: Route, branch: str, pushed: str) -> Refused:
    name = f"{route.fork}/{branch}"
    if was_discarded(snapshot.project, task, pushed):
        return Refused(
            f"{name} still has work of t{task} that was discarded: delete it with "
            f"`git push {route.fork} --delete {branch}`, or merge it in the task's worktree"
        )
    return HeldBack(
        Hold.OTHERS_COMMITS,
        f"{name} has changes that the task's worktree lacks, and a push would drop them: "
        f"run `git merge {name}` there first",
        f"Someone has added to the pull request of t{task}. Run `git merge {name}`, keep their changes, and commit.",
    )


def merged_part(git: Git, request: PullRequest, work: TaskWork, base: str) -> str:
    """Return the work that a merged request was made from, unless the task's branch has it from `base` as well."""
    is_known = request.work and git.commit_id(request.work)
    return request.work if is_known and not holds_work(git, fork_point(git, work.commit, base), request.commit) else ""


def note_closed(context: Context, task: str) -> None:
    """The next push then needs a pull request of its own."""
    if request := read_pull_request(context.runs, task):
        write_pull_request(context.runs, task, replace(request, closed=True))


def finish_push(context: Context, asker: Asker, run: Run) -> Landing:
    """Carry out a recorded push, and open its pull request. It can be run again after an interruption."""
    git, detail = context.project.git, run.detail_as(LandingDetail)
    base, branch, after = detail["base"], detail.get("branch", ""), detail.get("after", "")
    route, printed = recorded_route(git, detail.get("upstream", ""), detail.get("fork", "")), ""
    if route.fetch_pushed(branch) != after:
        asker.progress(f"Pushing {branch}")
        try:
            printed = route.push(branch, detail["before"], after)
        except Refused:
            if route.fetch_pushed(branch) != after:
                context.runs.change(run.task, step=Step.NONE, detail={})
                raise
    onto, earlier = fork_point(git, after, route.base_ref(base)) or after, read_pull_request(context.runs, run.task)
    request = PullRequest(branch, base, after, onto, detail.get("work", ""), printed, False, route.upstream, route.fork)
    is_unchanged = earlier is not None and earlier.work == request.work and after == detail["before"]
    if not (earlier and is_unchanged and earlier.opened and not earlier.closed):
        request = _opened(context, asker, run.task, route, request)
    if earlier:
        # A check that the agent was told of and left failing counts as new again.
        request = replace(request, passed_on=tuple(id for id in earlier.passed_on if id.startswith("comment ")))
        if earlier.opened and not earlier.closed and not request.opened:
            request = replace(request, address=earlier.address, opened=True)
        if is_unchanged:
            # The branch may end in a reviewer's commit, and a later push replaces the recorded one.
            request = replace(request, commit=earlier.commit, onto=earlier.onto, waiting=earlier.waiting)
    write_pull_request(context.runs, run.task, request)
    context.runs.change(run.task, phase=Phase.IN_REVIEW, step=Step.NONE, detail={})
    landing = Landing(run.task, LandingOutcome.IN_REVIEW, base, branch, method=detail.get("method", ""), before=onto)
    files = tuple(changed_paths(git, onto, after))
    return replace(landing, commit=after, files=files, address=request.address, opened=request.opened)


def _opened(context: Context, asker: Asker, task_id: str, route: Route, request: PullRequest) -> PullRequest:
    snapshot = context.reader.read_tasks_only()
    git, task = context.project.git, snapshot.backlog.require(task_id)
    upstream, fork = repository_at(route.upstream_url), repository_at(route.fork_url)
    subjects, _ = subjects_and_trailers(git, request.commit, [request.onto])
    commits = "\n".join(f"- {printable(text)}" for text in subjects[:_MOST_SUBJECTS])
    body = "\n\n".join(filter(None, [f"This is the work on t{task.id}.", commits, _issue(snapshot, task, upstream)]))
    title = f"{printable(context.subject(task.title))[:_LONGEST_TITLE]} (t{task.id})"
    wanted = NewRequest(upstream, fork, request.branch, request.base, title, body)
    asker.progress("Opening the pull request")
    try:
        address = open_request(git.folder, wanted)
    except (Refused, OSError) as error:
        address = None
        asker.note(f"{request.branch} is pushed, but no pull request was opened: {explain(error)}", Tone.WARN)
    page = wanted.page or request.address or str(upstream or route.upstream_url)
    return replace(request, address=address or page, opened=address is not None)


def _issue(snapshot: Snapshot, task: Task, upstream: Repository | None) -> str:
    """Name where the task came from. The host closes its issue on the merge, unless other open tasks share it."""
    origin = printable(task.origin)
    issue = re.fullmatch(r"(?:GitHub )?(?:#|(?=\d))(\d+)|(https?://\S+?)/(?:-/)?(?:issues|work_items)/\d+/?", origin)
    is_on_the_host = issue and (
        issue[1] or (upstream and getattr(repository_at(issue[2]), "host", "") == upstream.host)
    )
    if not issue or not is_on_the_host:
        return origin and f"It came from {origin}"
    others = (each for each in snapshot.backlog.tasks.values() if each.id not in (task.id, task.parent))
    is_shared = any(each.origin == task.origin and each.status is not Status.DONE for each in others)
    return f"{'Part of' if is_shared else 'Closes'} {f'#{issue[1]}' if issue[1] else origin}"


def undo_push(context: Context, run: Run) -> None:
    detail = run.detail_as(LandingDetail)
    branch, before, after = detail.get("branch", ""), detail["before"], detail.get("after", "")
    route = recorded_route(context.project.git, detail.get("upstream", ""), detail.get("fork", ""))
    if route.fetch_pushed(branch) == after != before:
        route.push(branch, after, before)
        if earlier := read_pull_request(context.runs, run.task):
            write_pull_request(context.runs, run.task, replace(earlier, commit=before, work="") if before else None)
