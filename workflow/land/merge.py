"""Moving the base branch to a tested merge, and undoing that after a kill."""

from dataclasses import replace

from ...store.errors import Refused
from ...store.formats.profiles import LandingMethod
from ...store.formats.task import Task
from ...store.snapshot import Snapshot, run_of
from ...store.state.runs import Run, Step
from ...store.state.steps import LandingDetail
from ...store.styled_text import Tone, line, muted
from ...store.vcs.history.diffs import tree_of_code
from ...store.vcs.merging import merges
from ...store.vcs.worktree.work import find_workspaces
from ..asking import Asker
from ..commands import require_consent
from ..context import Context
from .commits import landing_commits
from .errors import FailedTests
from .guards import refuse_dropped_commits, refuse_older_settings
from .merged_tests import SuiteOutcome, SuiteResult, run_tests_in_checkout, run_tests_on_commit


def require_passing(snapshot: Snapshot, asker: Asker, task: str, base: str, commit: str = "") -> SuiteResult:
    """Test `commit`, or the main checkout if none is given. A failure is shown and raised."""
    if commit:
        refuse_older_settings(snapshot, base)
    if command := snapshot.settings.test_command:
        require_consent(snapshot.project, asker, "test_command", command)
    if commit:
        workspace = find_workspaces(snapshot.project).get(task)
        lenders = [workspace.folder] if workspace and workspace.folder else []
        result = run_tests_on_commit(snapshot, commit, lenders, progress=asker.progress)
    else:
        result = run_tests_in_checkout(snapshot, progress=asker.progress)
    if result.outcome not in (SuiteOutcome.PASSED, SuiteOutcome.NO_COMMAND):
        where = f"They ran on the work merged with {base}. " if commit else ""
        asker.show("The tests failed", [*map(line, result.lines), muted(f"{where}The whole log is {result.log}")])
        raise FailedTests(task, base, result)
    return result


def trial_commit(context: Context, base: str, work: str) -> str:
    """Return a private commit with the code that `base` would have with `work` merged into it."""
    git = context.project.git
    return merges.merged_privately(git, _tip(context, base), [work])


def _tip(context: Context, base: str) -> str:
    tip = context.project.git.commit_id(f"refs/heads/{base}")
    if tip is None:
        raise Refused(f"the base branch {base!r} is gone, so nothing was landed")
    return tip


def merge_tested(
    context: Context, snapshot: Snapshot, task: Task, wanted: LandingDetail, tested: str
) -> LandingDetail | None:
    """Put the work on the base, and leave the step recorded. Return None if the base has gained code since `tested`."""
    git, base, work = context.project.git, wanted["base"], wanted.get("work", wanted["tip"])
    # In the plain layout task commits move the base branch too, so they wait.
    with context.project.writing():
        merges.refuse_if_rebasing(context.project, base)
        before = _tip(context, base)
        refuse_dropped_commits(snapshot, task.id, base)
        if tree_of_code(git, merges.merged_privately(git, before, [work])) != tree_of_code(git, tested):
            return None
        detail: LandingDetail = {**wanted, "before": before}
        run = context.runs.get(task.id) or replace(run_of(snapshot, task), base=base)
        context.runs.save(replace(run, step=Step.LAND, detail=detail))
        try:
            with landing_commits(context, snapshot, task, detail["tip"], work) as commits:
                after = commits.onto_base(LandingMethod(detail.get("method", LandingMethod.MERGE)), before, tested)
            detail["after"] = after
            context.runs.change(task.id, detail=detail)
            merges.advance(git, base, before, after)
        except Refused:
            # Git may fail after it has moved the branch, as when a post-merge hook runs out of time.
            if not has_reached_base(context, detail):
                context.runs.change(task.id, step=Step.NONE, detail={})
                if _tip(context, base) != before:
                    return None
                raise
        if not has_reached_base(context, detail):
            context.runs.change(task.id, step=Step.NONE, detail={})
            raise Refused(
                f"{base} does not hold the work of t{task.id} after the merge, so the task stays in flight: "
                f"a hook or another program moved {base}. See `git reflog {base}`"
            )
    return detail


def has_reached_base(context: Context, detail: LandingDetail) -> bool:
    git, after = context.project.git, detail.get("after")
    return after is not None and git.is_ancestor(after, f"refs/heads/{detail['base']}")


def undo_merge(context: Context, asker: Asker, run: Run) -> None:
    git, detail = context.project.git, run.detail_as(LandingDetail)
    base, before, after = detail["base"], detail["before"], detail.get("after")
    now = git.commit_id(f"refs/heads/{base}") or ""
    if now == after != before:
        merges.retreat(git, base, now, before)
    elif after != before and has_reached_base(context, detail):
        asker.note(f"The merge stays in {base}, since other commits have followed it.", Tone.WARN)
