"""Landing: see the diff, run the tests, merge, archive. Until the merge is in, a failure changes nothing."""

from dataclasses import replace
from pathlib import Path

from ...store.errors import Declined, Refused
from ...store.formats.layout import is_code
from ...store.formats.task import Task
from ...store.snapshot import Snapshot, base_branch, run_of
from ...store.state.landing_steps import LandingDetail
from ...store.state.runs import Phase, Run, Step
from ...store.styled_text import BLANK, Line, Tone, diff_lines, line, muted
from ...store.text import listed
from ...store.vcs import merges
from ...store.vcs.git import Git
from ...store.vcs.merges import MergeConflict
from ...store.vcs.work import Work, Workspace, find_workspaces, uncommitted
from ...store.vcs.worktrees import commit_everything
from ..agent.news import tell, with_news
from ..agent.panes import ClaimReader, State
from ..asking import NO, UNASKED, YES, Asker, Choice, Question, Topic
from ..context import Context, carrying_out, refuse_unfinished
from ..project.commands import require_consent, run_command
from . import locking, worktrees
from .archive import finish_archive, record_archive, require_archivable
from .changes import task_diff
from .endings import Archived, Landing, LandingOutcome

_TEST_SECONDS = 3600


def land(context: Context, asker: Asker, task_id: str, *, force: bool = False) -> Landing:
    snapshot, asker = context.begin(asker)
    task = snapshot.backlog.require(task_id)
    with context.working_on(task.id):
        refuse_unfinished(context, task.id)
    require_archivable(context, snapshot, task, force=force)
    workspace, work = worktrees.local_work(snapshot, task.id) or (None, None)
    base = base_branch(snapshot, task.id)
    _require_landable(snapshot, task, workspace, base)
    answer = asker.ask(_question(context, snapshot, task, workspace, work, base))
    if answer == NO:
        return Landing(task.id, LandingOutcome.DECLINED)
    # An ignored file, such as .env, goes with the worktree only if someone agreed to that.
    agreed = answer == YES or not (workspace and worktrees.ignored_files(workspace))
    _test(asker, snapshot, workspace.folder if workspace else context.project.root)
    try:
        with carrying_out(context, task.id):
            # The question and the tests took time, in which the lock or the work may have changed.
            snapshot = context.reader.read_with_origin()
            task = snapshot.backlog.require(task.id)
            require_archivable(context, snapshot, task, force=force)
            _require_same_work(snapshot, task, workspace, work)
            if workspace and work:
                tip = _commit_the_rest(context, task, workspace, base) if work.uncommitted else workspace.tip
                asker.progress(f"Merging into {base}")
                _merge(context, run_of(snapshot, task), task, base, tip)
            run = record_archive(context, task.id, landed=True, drop_ignored=agreed)
            archived = finish_archive(context, asker, run)
    except MergeConflict as conflict:
        return _offer_conflict(context, asker, snapshot, task, base, conflict)
    return Landing(task.id, LandingOutcome.LANDED, base, workspace.branch if workspace else "", archived)


def _require_landable(snapshot: Snapshot, task: Task, workspace: Workspace | None, base: str) -> None:
    if workspace is None:
        if elsewhere := find_workspaces(snapshot.project).get(task.id):
            raise Refused(
                f"only origin has {elsewhere.branch}: run `git branch {elsewhere.branch} {elsewhere.tip[:10]}`"
            )
        if task.id not in snapshot.in_flight:
            raise Refused(f"t{task.id} is not in flight and has no branch: `aitboard archive {task.id}` files it away")
        return
    if not base or base == workspace.branch or not snapshot.project.git.commit_id(f"refs/heads/{base}"):
        raise Refused(f"there is no base branch {base!r} to land on: check one out, or set base_branch in the profile")
    merges.refuse_if_rebasing(snapshot.project, base)
    if workspace.folder is None:
        if snapshot.settings.test_command:
            raise Refused(f"{workspace.branch} has no worktree to run the tests in: add one with `git worktree add`")
    elif operation := Git(workspace.folder).unfinished_operation():
        raise Refused(f"a {operation} is under way in {workspace.folder}: finish it first")
    elif Git(workspace.folder).branch() != workspace.branch:
        raise Refused(f"{workspace.folder} is not on {workspace.branch}: switch it back first")


def _question(
    context: Context, snapshot: Snapshot, task: Task, workspace: Workspace | None, work: Work | None, base: str
) -> Question:
    steps = [
        *(["run the tests"] if snapshot.settings.test_command else []),
        *([f"merge into {base}"] if workspace else []),
        "archive",
    ]
    lines: list[Line] = worktrees.work_lines(workspace, work) if workspace and work else []
    elsewhere = locking.held_elsewhere(snapshot, task.id)
    if workspace is None and elsewhere:
        lines.append(line("It has no branch here, so landing only archives it."))
    elif workspace is None:
        lines.append(line("It worked in the checkout, so there is nothing to merge."))
        if loose := [path for path, _ in uncommitted(context.project.root) if is_code(path)]:
            lines.append(line((f"Uncommitted edits there stay as they are: {listed(loose)}", Tone.WARN)))
    lines += [*elsewhere, *_signs_of_unfinished_work(snapshot, task)]
    diff = task_diff(context, snapshot, task.id)
    more = [BLANK, *diff_lines(diff)] if diff else [] if elsewhere else [muted("It has changed no file.")]
    title, cancel = f"Landing t{task.id}", Choice(NO, "Not now")
    if work and work.uncommitted:
        choices = [Choice(YES, "Commit the rest, and land", ", ".join(steps)), cancel]
        flag = "--commit-changes, or commit the work first"
        return Question(Topic.UNCOMMITTED, f"{title} with uncommitted work", lines, choices, more=more, flag=flag)
    choices = [Choice(YES, "Land", ", ".join(steps)), cancel]
    return Question(Topic.LAND, title, lines, choices, more=more, unattended=None if elsewhere else UNASKED)


def _signs_of_unfinished_work(snapshot: Snapshot, task: Task) -> list[Line]:
    signs = ["Its plan has not been approved."] if task.id in snapshot.plans and not task.plan_approved_at else []
    if any(claim.task == task.id and claim.state is State.WORKING for claim in ClaimReader().read(snapshot)):
        signs.append("Its agent is still working, and landing stops it.")
    return [line((text, Tone.WARN)) for text in signs]


def _test(asker: Asker, snapshot: Snapshot, folder: Path | None) -> None:
    command = snapshot.settings.test_command
    if not command or folder is None:
        return
    require_consent(snapshot.project, asker, "test_command", command)
    asker.progress("Running the tests")
    ran = run_command(command, folder, {}, _TEST_SECONDS)
    if ran.code != 0:
        asker.show("The tests failed", [line(text) for text in ran.lines[-200:]])
        raise Refused(f"test_command {ran.ending}, so nothing was landed: fix the failure and land again")


def _require_same_work(snapshot: Snapshot, task: Task, workspace: Workspace | None, work: Work | None) -> None:
    """What lands is what was shown. Files that the tests left behind are not part of it, and keep the worktree."""
    now, now_work = worktrees.local_work(snapshot, task.id) or (None, None)
    if now != workspace or (work and now_work and work.uncommitted and work.uncommitted != now_work.uncommitted):
        raise Refused(f"the work on t{task.id} changed after its diff was shown, so nothing was landed: look again")


def _commit_the_rest(context: Context, task: Task, workspace: Workspace, base: str) -> str:
    # Tried first, so that a conflict leaves the uncommitted work uncommitted.
    if conflicts := merges.trial_merge(context.project, Workspace(base, f"refs/heads/{base}"), workspace).conflicts:
        raise MergeConflict(list(conflicts))
    return commit_everything(workspace.folder or Path(), f"Finish {task.title} (t{task.id})")


def _scratch(context: Context, task: str) -> Path:
    return context.project.state / "merging" / task


def _merge(context: Context, run: Run, task: Task, base: str, tip: str) -> None:
    git = context.project.git
    try:
        # In the plain layout task commits move the base branch too, so they wait.
        with context.project.writing():
            merges.refuse_if_rebasing(context.project, base)
            before = git.commit_id(f"refs/heads/{base}") or ""
            detail = LandingDetail(base=base, before=before, tip=tip)
            context.runs.save(replace(run, step=Step.LAND, detail=detail))
            after = merges.merged(git, _scratch(context, task.id), before, tip, f"Merge {task.title} (t{task.id})")
            context.runs.change(task.id, detail={**detail, "after": after})
            merges.advance(git, base, before, after)
    except Refused:
        context.runs.change(task.id, step=Step.NONE, detail={})
        raise


def _offer_conflict(
    context: Context, asker: Asker, snapshot: Snapshot, task: Task, base: str, conflict: MergeConflict
) -> Landing:
    lines = [
        line(f"Nothing was merged. These files conflict with {base}:"),
        *(muted(path, 2) for path in conflict.paths),
    ]
    choices = [Choice(YES, "Hand it to the agent", f"it merges {base} and resolves them"), Choice(NO, "Leave it")]
    answer = asker.ask(Question(Topic.CONFLICT, f"Merge conflict in t{task.id}", lines, choices, unattended=UNASKED))
    if answer == NO:
        raise Declined(f"{conflict}, so nothing was landed: merge {base} into the task's branch")
    if answer == UNASKED:
        raise Refused(f"{conflict}, so nothing was landed: merge {base} into the task's branch, or use --hand-over")
    news = f"t{task.id} cannot land: {conflict}. Merge {base} into this branch, resolve the conflicts, and commit."
    context.runs.save(with_news(replace(run_of(snapshot, task), phase=Phase.IMPLEMENTING), news))
    told = tell(context, asker, task.id)
    return Landing(task.id, LandingOutcome.HANDED_OVER, base, conflict=str(conflict), told=told)


def finish_landing(context: Context, asker: Asker, run: Run) -> Archived:
    task = context.reader.read_tasks_only().backlog.require(run.task)
    detail = run.detail_as(LandingDetail)
    _merge(context, run, task, detail["base"], detail["tip"])
    return finish_archive(context, asker, record_archive(context, run.task, landed=True))


def undo_landing(context: Context, asker: Asker, run: Run) -> None:
    git, detail = context.project.git, run.detail_as(LandingDetail)
    base, before, after = detail["base"], detail["before"], detail.get("after")
    merges.clear_scratch(git, _scratch(context, run.task))
    now = git.commit_id(f"refs/heads/{base}") or ""
    if now == after != before:
        merges.retreat(git, base, now, before)
    elif after and after != before and git.is_ancestor(after, now):
        asker.note(f"The merge stays in {base}, since other commits have followed it.", Tone.WARN)
    context.runs.change(run.task, step=Step.NONE, detail={})
