"""Landing by pull request: push only the task's commits, wait in review, and archive once git shows them merged."""

from dataclasses import replace

from ...store.errors import Refused, explain
from ...store.formats.task import Task
from ...store.git import Git
from ...store.snapshot import Snapshot, run_of
from ...store.state.pull_requests import PullRequest, read_pull_request, write_pull_request
from ...store.state.runs import Phase, Run, Step
from ...store.state.steps import LandingDetail
from ...store.styled_text import Tone
from ...store.task_work import TaskWork, landing_branch, read_work
from ...store.vcs.merging import publishing
from ...store.vcs.merging.landing_commits import own_commits, own_subjects
from ...store.vcs.merging.merged_work import holds_work, was_undone
from ...store.vcs.worktree.work import changed_paths, find_workspaces, fork_point, task_of_branch
from ..asking import Asker
from ..context import Context, carrying_out
from ..finish.archive import Archived, finish_archive, record_archive, require_archivable
from ..worktree import worktrees
from .commits import landing_commits
from .forges import ReviewRequest, new_request_page, open_request, web_page
from .notes_to_agents import tell_of_landing
from .proposal import LandingProposal
from .result import Landing, LandingOutcome


def refresh_base(context: Context, snapshot: Snapshot, task: Task) -> None:
    """Fetch the branch that the task's pull request goes to."""
    git = context.project.git
    if not git.remote():
        raise Refused("a pull request needs a remote: add one with `git remote add origin URL`, or change land_by")
    _remote_base(git, landing_branch(snapshot, task.id, find_workspaces(context.project).get(task.id)))


def _remote_base(git: Git, base: str) -> str:
    tip = publishing.fetch_branch(git, base)
    if tip is None:
        raise Refused(f"{git.remote()} has no branch {base!r} to open a pull request against: push it first")
    return tip


def prepare_push(context: Context, snapshot: Snapshot, proposal: LandingProposal, work: TaskWork) -> LandingDetail:
    """Make the commits for the pull request, and return the step that would push them. Nothing changes yet."""
    git, task, workspace = context.project.git, proposal.task, work.workspace
    theirs = _remote_base(git, proposal.base)
    # The agent's own branch may have any name, even that of a branch which others share.
    branch = next(filter(task_of_branch, (workspace.left_branch, workspace.branch, worktrees.branch_for(task))))
    pushed, earlier = publishing.fetch_branch(git, branch) or "", read_pull_request(context.runs, task.id)
    bases = list(work.bases)
    if earlier and merged_request(context, task.id) and (merged := _merged_part(git, earlier, work, theirs)):
        bases.append(merged)
    if earlier and pushed and earlier.work == work.commit and holds_work(git, pushed, earlier.commit):
        after = pushed
    elif own_commits(git, work.commit, [theirs, *bases]):
        with landing_commits(context, snapshot, task, workspace.tip, work.commit) as commits:
            after = commits.for_review(theirs, bases)
    else:
        raise Refused(
            f"t{task.id} has no commit that {proposal.base} lacks: `aitboard archive {task.id}` files it away"
        )
    ours = pushed in ("", earlier.commit if earlier else "") or git.is_ancestor(pushed, workspace.tip)
    if not ours and not holds_work(git, after, pushed):
        raise Refused(
            f"{git.remote()}/{branch} has changes that the task's worktree lacks, and a push would drop them: "
            f"run `git merge {git.remote()}/{branch}` there first"
        )
    detail = LandingDetail(base=proposal.base, before=pushed, tip=workspace.tip, after=after, work=work.commit)
    return {**detail, "method": proposal.method, "branch": branch}


def start_review(context: Context, asker: Asker, snapshot: Snapshot, task: Task, detail: LandingDetail) -> Landing:
    run = context.runs.get(task.id) or replace(run_of(snapshot, task), base=detail["base"])
    return finish_push(context, asker, context.runs.save(replace(run, step=Step.LAND, detail=detail)))


def finish_push(context: Context, asker: Asker, run: Run) -> Landing:
    """Carry out a recorded push, and open its pull request. It can be run again after an interruption."""
    git, detail = context.project.git, run.detail_as(LandingDetail)
    base, branch, after = detail["base"], detail.get("branch", ""), detail.get("after", "")
    printed = ""
    if publishing.fetch_branch(git, branch) != after:
        asker.progress(f"Pushing {branch}")
        try:
            printed = publishing.replace_branch(git, branch, detail["before"], after)
        except Refused:
            if publishing.fetch_branch(git, branch) != after:
                context.runs.change(run.task, step=Step.NONE, detail={})
                raise
    task = context.reader.read_tasks_only().backlog.require(run.task)
    onto = fork_point(git, after, f"refs/remotes/{git.remote()}/{base}") or after
    work, earlier = detail.get("work", ""), read_pull_request(context.runs, task.id)
    request = _opened(context, asker, task, PullRequest(branch, base, after, onto, work, printed))
    if earlier and earlier.work == work and after == detail["before"]:
        # Nothing was pushed. The branch may end in a reviewer's commit, and a later push replaces the recorded one.
        request = replace(request, commit=earlier.commit, onto=earlier.onto)
    write_pull_request(context.runs, task.id, request)
    context.runs.change(task.id, phase=Phase.IN_REVIEW, step=Step.NONE, detail={})
    files = changed_paths(git, onto, after)
    landing = Landing(task.id, LandingOutcome.IN_REVIEW, base, branch, commit=after, files=tuple(files))
    return replace(landing, method=detail.get("method", ""), address=request.address, opened=request.opened)


def _opened(context: Context, asker: Asker, task: Task, request: PullRequest) -> PullRequest:
    git = context.project.git
    subjects = own_subjects(git, request.commit, [request.onto])
    body = "\n".join([f"This is the work on t{task.id}.", "", *(f"- {text}" for text in subjects[:100])])
    title = context.subject(f"{task.title} (t{task.id})")
    wanted = ReviewRequest(publishing.remote_address(git), request.branch, request.base, title, body)
    asker.progress("Opening the pull request")
    try:
        address = open_request(git.folder, wanted, name_repository=publishing.has_several_remotes(git))
    except (Refused, OSError) as error:
        address = None
        asker.note(f"{request.branch} is pushed, but no pull request was opened: {explain(error)}", Tone.WARN)
    page = new_request_page(wanted) or request.address or web_page(wanted.remote) or wanted.remote
    return replace(request, address=address or page, opened=address is not None)


def undo_push(context: Context, run: Run) -> None:
    git, detail = context.project.git, run.detail_as(LandingDetail)
    branch, before, after = detail.get("branch", ""), detail["before"], detail.get("after", "")
    if publishing.fetch_branch(git, branch) == after != before:
        publishing.replace_branch(git, branch, after, before)
        if earlier := read_pull_request(context.runs, run.task):
            write_pull_request(context.runs, run.task, replace(earlier, commit=before, work="") if before else None)


def merged_request(context: Context, task: str) -> PullRequest | None:
    """Return the task's pull request if the remote's base now holds its work, however it was merged."""
    git, request = context.project.git, read_pull_request(context.runs, task)
    base = publishing.fetch_branch(git, request.base) if request else None
    if request is None or base is None:
        return None
    if git.is_ancestor(request.commit, base) and was_undone(git, request.onto, request.commit, base):
        return None
    if holds_work(git, base, request.commit):
        return request
    # A reviewer may have added to the branch, and the host may have deleted it since it was last fetched.
    known = git.commit_id(f"refs/remotes/{git.remote()}/{request.branch}")
    latest = publishing.fetch_branch(git, request.branch) or known
    if latest and latest != request.commit and holds_work(git, latest, request.commit):
        return request if holds_work(git, base, latest) else None
    return None


def _merged_part(git: Git, request: PullRequest, work: TaskWork, base: str) -> str:
    """Return the work that a merged request was made from, unless the task's branch has it from `base` as well."""
    is_known = request.work and git.commit_id(request.work)
    return request.work if is_known and not holds_work(git, fork_point(git, work.commit, base), request.commit) else ""


def has_newer_work(snapshot: Snapshot, task: str, request: PullRequest) -> bool:
    """Say whether the task has gained work that its merged pull request did not bring to the base."""
    git, work = snapshot.project.git, read_work(snapshot, task)
    if work is None or work.workspace.remote:
        return False
    if work.parted or work.commit == request.work:
        return work.parted
    base = f"refs/remotes/{git.remote()}/{request.base}"
    return not holds_work(git, base, work.commit, _merged_part(git, request, work, base) or work.fork)


def archive_reviewed(context: Context, asker: Asker, task_id: str, request: PullRequest, *, force: bool) -> Archived:
    with carrying_out(context, task_id):
        snapshot = context.reader.read_with_origin()
        require_archivable(context, snapshot, snapshot.backlog.require(task_id), force=force)
        if has_newer_work(snapshot, task_id, request):
            raise Refused(
                f"its pull request is merged, but t{task_id} has newer work: `aitboard land {task_id}` opens another "
                f"for that, and `aitboard archive {task_id}` leaves it out"
            )
        run = record_archive(context, task_id, landed=True, work=request.work)
        archived = finish_archive(context, asker, run)
    tell_of_landing(context, task_id, request.onto, request.commit)
    return archived


def archive_merged(context: Context, asker: Asker) -> list[Archived]:
    """Archive each task in review whose pull request git shows as merged. It asks nothing, and a failure is a note."""
    archived: list[Archived] = []
    live = context.reader.read_tasks_only().backlog.tasks
    for run in context.runs.all().values():
        if run.phase is Phase.IN_REVIEW and not run.step and run.task in live:
            try:
                if request := merged_request(context, run.task):
                    archived.append(archive_reviewed(context, asker, run.task, request, force=False))
            except (Refused, OSError) as error:
                if context.runs.get(run.task):  # Otherwise another process has just archived it.
                    asker.note(f"t{run.task} stays in review: {explain(error)}", Tone.WARN)
    return archived
