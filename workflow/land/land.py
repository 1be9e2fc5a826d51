"""Landing: show the work, test it merged with the base, merge exactly that, and archive the task.

Until the merge is in, a failure changes nothing.
"""

from collections.abc import Generator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from ...store.errors import Declined, Refused
from ...store.files import exclusive
from ...store.formats.profiles import LandingMethod
from ...store.formats.task import Task
from ...store.layout import is_code
from ...store.snapshot import Snapshot, run_of
from ...store.state.runs import Phase, Run, Step
from ...store.state.steps import LandingDetail
from ...store.styled_text import line, muted
from ...store.task_work import TaskWork, read_work
from ...store.vcs.merging.merged_work import holds_work
from ...store.vcs.merging.merges import MergeConflict
from ...store.vcs.worktree.work import changed_paths
from ..agent.news import tell, with_news
from ..asking import NO, UNASKED, YES, Asker, Choice, Question, Topic
from ..commands import require_consent
from ..context import Context, carrying_out, refuse_unfinished
from ..finish.archive import (
    Archived,
    finish_archive,
    leaving_with,
    may_leave_unfinished,
    record_archive,
    require_archivable,
)
from ..worktree import worktrees
from ..worktree.diffs import task_changes
from . import pull_request
from .errors import FailedTests, LandingConflict, WorkChanged
from .guards import refuse_dropped_commits, refuse_older_settings
from .merge import has_reached_base, merge_tested, require_passing, trial_commit, undo_merge
from .notes_to_agents import tell_of_landing
from .proposal import LandingProposal, landing_question, propose_landing
from .result import Landing, LandingOutcome

_TURN_SECONDS = 6 * 3600
_MOST_TEST_RUNS = 5


def land(context: Context, asker: Asker, task_id: str, *, force: bool = False, tree: str = "") -> Landing:
    """Land the task in the way that the profile names. A caller that has shown the work passes its `tree`."""
    snapshot, asker = context.begin(asker)
    task = snapshot.backlog.require(task_id)
    with context.working_on(task.id):
        refuse_unfinished(context, task.id)
    require_archivable(context, snapshot, task, force=force)
    request = pull_request.merged_request(context, task.id)
    if request and not pull_request.has_newer_work(snapshot, task.id, request):
        archived = pull_request.archive_reviewed(context, asker, task.id, request, force=force)
        return Landing(task.id, LandingOutcome.LANDED, request.base, request.branch, archived, address=request.address)
    if snapshot.profile.land_by is LandingMethod.PULL_REQUEST:
        pull_request.refresh_base(context, snapshot, task)
    proposal = _propose(snapshot, task, follows_a_merge=request is not None)
    if tree and tree != (proposal.work.tree if proposal.work else task_changes(context, snapshot, task.id).tree):
        raise WorkChanged(task.id)
    finished = may_leave_unfinished(context.project, asker, leaving_with(snapshot, task), "Land")
    answer = asker.ask(landing_question(context, snapshot, proposal)) if finished else NO
    if answer == NO:
        return Landing(task.id, LandingOutcome.DECLINED)
    if snapshot.settings.test_command and not proposal.held_by:
        require_consent(context.project, asker, "test_command", snapshot.settings.test_command)
    # An ignored file, such as .env, goes with the worktree only if someone agreed to that.
    agreed = answer == YES or not (proposal.work and worktrees.ignored_files(proposal.work))
    lander = _Lander(context, asker, snapshot, proposal, force=force, drop_ignored=agreed)
    try:
        return lander.land()
    except MergeConflict as conflict:
        return _offer_conflict(context, asker, proposal, conflict)


def _propose(snapshot: Snapshot, task: Task, *, follows_a_merge: bool) -> LandingProposal:
    proposal = propose_landing(snapshot, task)
    by_request = proposal.method is LandingMethod.PULL_REQUEST
    if follows_a_merge and by_request:
        # Newer work that only takes back some of what was squashed looks as if the base held it.
        proposal = replace(proposal, held_by="")
    if proposal.work and not proposal.held_by:
        refuse_older_settings(snapshot, proposal.base)
        if not by_request:
            refuse_dropped_commits(snapshot, task.id, proposal.base)
    return proposal


class _Lander:
    """Carries out a landing that the user has agreed to."""

    def __init__(
        self,
        context: Context,
        asker: Asker,
        snapshot: Snapshot,
        proposal: LandingProposal,
        *,
        force: bool,
        drop_ignored: bool,
    ) -> None:
        self._context, self._asker, self._snapshot, self._proposal = context, asker, snapshot, proposal
        self._task, self._base = proposal.task, proposal.base
        self._force, self._drop_ignored = force, drop_ignored

    def land(self) -> Landing:
        work = self._proposal.work
        if work is None or self._proposal.held_by:
            return self._without_merging(work)
        if self._proposal.method is LandingMethod.PULL_REQUEST:
            return self._by_pull_request(work)
        with _taking_turns(self._context, self._asker):
            landing, detail = self._by_merging(work)
        tell_of_landing(self._context, self._task.id, detail["before"], landing.commit)
        return landing

    @contextmanager
    def _still_as_shown(self) -> Generator[Snapshot]:
        """Hold the task. The question and the tests took time, in which its lock or its work may have changed."""
        with carrying_out(self._context, self._task.id):
            snapshot = self._context.reader.read_with_origin()
            require_archivable(self._context, snapshot, snapshot.backlog.require(self._task.id), force=self._force)
            if not _is_same(self._proposal.work, read_work(snapshot, self._task.id)):
                raise WorkChanged(self._task.id)
            yield snapshot

    def _archive(self, work: TaskWork | None) -> Landing:
        context, frozen, branch = self._context, work.commit if work else "", work.workspace.branch if work else ""
        run = record_archive(context, self._task.id, landed=True, drop_ignored=self._drop_ignored, work=frozen)
        archived = finish_archive(context, self._asker, run)
        return Landing(self._task.id, LandingOutcome.LANDED, self._base, branch, archived)

    def _without_merging(self, work: TaskWork | None) -> Landing:
        tests = None if work else require_passing(self._snapshot, self._asker, self._task.id, self._base)
        with self._still_as_shown():
            if work and not holds_work(self._context.project.git, self._proposal.held_by, work.commit, work.fork):
                raise Refused(f"{self._base} no longer holds the work of t{self._task.id}: land it again")
            return replace(self._archive(work), tests=tests)

    def _by_pull_request(self, work: TaskWork) -> Landing:
        self._asker.progress("Preparing the branch")
        detail = pull_request.prepare_push(self._context, self._snapshot, self._proposal, work)
        tests = require_passing(self._snapshot, self._asker, self._task.id, self._base, detail.get("after", ""))
        with self._still_as_shown() as snapshot:
            landing = pull_request.start_review(self._context, self._asker, snapshot, self._task, detail)
        return replace(landing, tests=tests)

    def _by_merging(self, work: TaskWork) -> tuple[Landing, LandingDetail]:
        context, task, method = self._context, self._task, self._proposal.method
        wanted = LandingDetail(base=self._base, before="", tip=work.workspace.tip, work=work.commit, method=method)
        wanted["drop_ignored"] = self._drop_ignored
        for _ in range(_MOST_TEST_RUNS):
            tested = trial_commit(context, self._base, work.commit)
            # The landing before this one may have brought new settings.
            tests = require_passing(context.reader.read(), self._asker, task.id, self._base, tested)
            with self._still_as_shown() as snapshot:
                self._asker.progress(f"Merging into {self._base}")
                if detail := merge_tested(context, snapshot, task, wanted, tested):
                    after = detail.get("after", "")
                    files = tuple(filter(is_code, changed_paths(context.project.git, detail["before"], after)))
                    return replace(self._archive(work), commit=after, files=files, method=method, tests=tests), detail
        raise _keeps_changing(self._base)


def _keeps_changing(base: str) -> Refused:
    return Refused(f"{base} gained code during each of {_MOST_TEST_RUNS} test runs, so nothing was landed: try again")


def _is_same(shown: TaskWork | None, now: TaskWork | None) -> bool:
    """Edits that begin after committed work was shown are no part of it, and only keep the worktree."""
    if shown is None or now is None:
        return shown is now
    return shown.workspace == now.workspace and (shown.commit == now.commit or not shown.has_uncommitted)


@contextmanager
def _taking_turns(context: Context, asker: Asker) -> Generator[None]:
    """Let one landing at a time test and merge, so that each is tested with all that came before it."""
    lock = context.project.state / "landing.lock"
    with ExitStack() as stack:
        try:
            stack.enter_context(exclusive(lock, timeout=0))
        except Refused:
            asker.progress("Waiting for another landing")
            stack.enter_context(exclusive(lock, timeout=_TURN_SECONDS, busy="another landing is still under way"))
        yield


def _offer_conflict(context: Context, asker: Asker, proposal: LandingProposal, found: MergeConflict) -> Landing:
    task, by_request = proposal.task, proposal.method is LandingMethod.PULL_REQUEST
    base = f"{context.project.git.remote()}/{proposal.base}" if by_request else proposal.base
    lines = [line(f"Nothing was merged. These files conflict with {base}:"), *(muted(path, 2) for path in found.paths)]
    choices = [Choice(YES, "Hand it to the agent", f"it merges {base} and resolves them"), Choice(NO, "Leave it")]
    answer = asker.ask(Question(Topic.CONFLICT, f"Merge conflict in t{task.id}", lines, choices, unattended=UNASKED))
    conflict = LandingConflict(task.id, base, found.paths)
    if answer == NO:
        raise Declined(f"{found}, so nothing was landed: merge {base} into the task's branch")
    if answer == UNASKED:
        raise conflict
    run = replace(run_of(context.reader.read(), task), phase=Phase.IMPLEMENTING)
    context.runs.save(with_news(run, conflict.advice))
    told = tell(context, asker, task.id)
    return Landing(task.id, LandingOutcome.HANDED_OVER, proposal.base, conflict=str(found), told=told)


def finish_landing(context: Context, asker: Asker, run: Run) -> Archived | Landing:
    """Carry out a recorded landing. If the base has gained code since, the work is tested again."""
    detail = run.detail_as(LandingDetail)
    if detail.get("method") == LandingMethod.PULL_REQUEST:
        return pull_request.finish_push(context, asker, run)
    work = detail.get("work", detail["tip"])
    if not has_reached_base(context, detail):
        detail = _merge_again(context, asker, run.task, detail)
    run = record_archive(context, run.task, landed=True, drop_ignored=detail.get("drop_ignored", False), work=work)
    archived = finish_archive(context, asker, run)
    tell_of_landing(context, run.task, detail["before"], detail.get("after", work))
    return archived


def _merge_again(context: Context, asker: Asker, task_id: str, detail: LandingDetail) -> LandingDetail:
    snapshot, base = context.reader.read(), detail["base"]
    wanted = detail.copy()
    wanted.pop("after", None)
    with _taking_turns(context, asker):
        for _ in range(_MOST_TEST_RUNS):
            try:
                tested = trial_commit(context, base, detail.get("work", detail["tip"]))
                require_passing(snapshot, asker, task_id, base, tested)
            except (MergeConflict, FailedTests):
                context.runs.change(task_id, step=Step.NONE, detail={})
                raise
            if merged := merge_tested(context, snapshot, snapshot.backlog.require(task_id), wanted, tested):
                return merged
    raise _keeps_changing(base)


def undo_landing(context: Context, asker: Asker, run: Run) -> None:
    if run.detail_as(LandingDetail).get("method") == LandingMethod.PULL_REQUEST:
        pull_request.undo_push(context, run)
    else:
        undo_merge(context, asker, run)
    context.runs.change(run.task, step=Step.NONE, detail={})
