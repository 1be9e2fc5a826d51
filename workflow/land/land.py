"""The steps of a landing: read the work, have it agreed to, test it on the base, put exactly that there, and archive.

A person and the queue differ only in the second step. Until the base moves, a failure changes nothing.
"""

from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import replace

from ...store.errors import Refused
from ...store.formats.profiles import LandingMethod
from ...store.git import one_step
from ...store.snapshot import Snapshot, run_of
from ...store.state.queue_landings import note_queue_landing
from ...store.state.runs import Run, Step
from ...store.state.steps import LandingDetail
from ...store.state.test_runs import TestRun
from ...store.styled_text import Tone
from ...store.task_work import TaskWork, WorkReader, if_unchanged, read_work
from ...store.vcs.history.diffs import code_differences
from ...store.vcs.merging import merges
from ...store.vcs.merging.merges import MergeConflict
from ..asking import NO, Asker
from ..context import Context, carrying_out, refuse_unfinished
from ..finish import archive
from ..worktree import trial
from ..worktree.diffs import task_changes
from . import merge, publish, pull_request
from .errors import HeldBack, Hold, LandingConflict, WorkChanged
from .hand_over import offer_conflict, offer_feedback
from .holds import holds_on, untested
from .merge import Change, Move, Tested
from .notes_to_agents import tell_of_landing
from .proposal import Proposal, is_held, propose, refuse_dropped_commits
from .publish import Push
from .question import landing_questions
from .result import Landing, LandingOutcome


@one_step()
def land(context: Context, asker: Asker, task_id: str, *, force: bool = False, tree: str = "") -> Landing:
    """Land the task once a person has seen it and agreed. A caller that has shown the work passes its `tree`."""
    snapshot, asker = context.begin(asker)
    try:
        proposal = _begin(context, asker, snapshot, task_id, tree, force=force)
        if isinstance(proposal, Landing):
            return proposal
        if proposal.push and proposal.push.is_open:
            return offer_feedback(context, asker, _Lander(context, asker, proposal, force=force).land())
        if not _is_agreed(context, asker, snapshot, proposal):
            return Landing(proposal.task.id, LandingOutcome.DECLINED)
        if proposal.change:
            trial.confirm_commands(snapshot, asker)  # It is asked now, and not after a wait for another landing.
        return _Lander(context, asker, proposal, force=force).land()
    except LandingConflict as conflict:
        return offer_conflict(context, asker, snapshot.backlog.require(task_id).id, conflict)


@one_step()
def land_unattended(context: Context, asker: Asker, task_id: str, *, tree: str = "") -> Landing:
    """Land the task with nobody asked, or raise `HeldBack`. Uncommitted work lands too."""
    snapshot, _ = context.begin(asker)
    proposal = _begin(context, asker, snapshot, task_id, tree, force=False)
    if isinstance(proposal, Landing):
        return proposal
    _require_no_hold(snapshot, proposal)
    archive.may_leave_unfinished(context.project, asker, archive.leaving_with(snapshot, proposal.task), "Land")
    return _Lander(context, asker, proposal, unattended=True).land()


@one_step()
def commit_to_test(context: Context, task_id: str) -> str:
    """Return the commit that `land_unattended` would test now, if there is one, or raise what it would raise first."""
    snapshot = context.reader.read()
    task = snapshot.backlog.require(task_id)
    request = pull_request.merged_request(context, task.id)
    if request and not pull_request.has_newer_work(snapshot, task.id, request):
        return ""
    proposal = propose(snapshot, task, snapshot.profile.land_by, after_a_merge=request is not None)
    _require_no_hold(snapshot, proposal)
    return proposal.candidate.commit if proposal.candidate else ""


@one_step()
def land_change(context: Context, asker: Asker, change: Change) -> Landing:
    """Test any change on its base and put it there, as for a task's work. No task file or worktree is touched."""
    with merge.taking_turns(context, asker):
        for tested in merge.passing_on_base(context, asker, change):
            if move := merge.move_base(context, change, tested, last_word=lambda _: None):
                tell_of_landing(context, change.task, move.before, move.after)
                return _landed(context, change, tested, move)
    raise merge.keeps_changing(change.base)


def _begin(
    context: Context, asker: Asker, snapshot: Snapshot, task_id: str, tree: str, *, force: bool
) -> Proposal | Landing:
    """Return what there is to land. A task whose pull request is merged has landed, and is archived at once."""
    task = snapshot.backlog.require(task_id)
    with context.working_on(task.id):
        refuse_unfinished(context, task.id)
    archive.require_archivable(context, snapshot, task, force=force)
    request = pull_request.merged_request(context, task.id)
    if request and not pull_request.has_newer_work(snapshot, task.id, request):
        archived = pull_request.archive_reviewed(context, asker, task.id, request, force=force)
        return Landing(task.id, LandingOutcome.LANDED, request.base, request.branch, archived, address=request.address)
    proposal = propose(snapshot, task, snapshot.profile.land_by, after_a_merge=request is not None)
    if tree and tree != (proposal.work or task_changes(context, snapshot, task.id)).tree:
        raise WorkChanged(task.id)
    return proposal


def _is_agreed(context: Context, asker: Asker, snapshot: Snapshot, proposal: Proposal) -> bool:
    if not archive.may_leave_unfinished(context.project, asker, archive.leaving_with(snapshot, proposal.task), "Land"):
        return False
    questions = landing_questions(context, snapshot, proposal, list(holds_on(snapshot, proposal)))
    return all(asker.ask(question) != NO for question in questions)


def _require_no_hold(snapshot: Snapshot, proposal: Proposal) -> None:
    if proposal.work is None:
        raise HeldBack(Hold.ONLY_NOTES, f"t{proposal.task.id} has no branch, so its work cannot be told from others'")
    for hold in holds_on(snapshot, proposal):
        raise hold


def _landed(context: Context, change: Change, tested: Tested, move: Move) -> Landing:
    files = tuple(code_differences(context.project.git, move.before, move.after))
    landing = Landing(change.task, LandingOutcome.LANDED, change.base, method=change.method, tests=tested.run)
    return replace(landing, before=move.before, commit=move.after, files=files)


class _Lander:
    """Carries out a proposal that has been agreed to."""

    def __init__(
        self, context: Context, asker: Asker, proposal: Proposal, *, force: bool = False, unattended: bool = False
    ) -> None:
        self._context, self._asker, self._proposal = context, asker, proposal
        self._task, self._work, self._git = proposal.task, proposal.work, context.project.git
        self._force, self._unattended = force, unattended

    def land(self) -> Landing:
        proposal = self._proposal
        if proposal.push:
            return self._by_pull_request(proposal.push)
        if proposal.change is None:
            return self._without_merging()
        try:
            with merge.taking_turns(self._context, self._asker):
                landing = self._by_merging(proposal.change)
        except MergeConflict as conflict:  # The base has gained it since the proposal.
            raise LandingConflict(self._task.id, proposal.base, conflict.paths) from None
        tell_of_landing(self._context, self._task.id, landing.before, landing.commit)
        return landing

    def _by_merging(self, change: Change) -> Landing:
        context = self._context
        for tested in merge.passing_on_base(context, self._asker, change, self._proposal.candidate):
            with self._holding_the_task(tested.run):
                try:
                    move = merge.move_base(context, change, tested, lambda move: self._before_moving(change, move))
                finally:
                    _forget_unless_merged(context, self._task.id)
                if move:
                    return self._archive(_landed(context, change, tested, move))
        raise merge.keeps_changing(change.base)

    def _before_moving(self, change: Change, move: Move) -> None:
        work, shown = self._look_again(), self._proposal.candidate
        if work and shown and shown.onto != move.before and not self._git.is_ancestor(shown.onto, move.before):
            rewritten = WorkReader(self._context.reader.read()).listed(work.task, work.workspace)
            refuse_dropped_commits(self._git, rewritten, change.base)
        if self._unattended:
            note_queue_landing(self._context.project, move.before, move.after)
        self._record(self._step(change, move))

    def _by_pull_request(self, push: Push) -> Landing:
        context, asker, after, tests = self._context, self._asker, push.before, None
        if not push.is_done:
            snapshot = context.reader.read()
            tests = merge.require_passing(
                snapshot, asker, self._task.id, self._proposal.base_ref, push.candidate.commit
            )
            asker.progress("Preparing the branch")
            after = merge.Commits(context, push.change).for_review(push.candidate)
        with self._holding_the_task(tests):
            self._look_again()
            if push.follows_a_merge:
                publish.note_closed(context, self._task.id)
            step, route = self._step(push.change, Move(push.before, after)), push.route
            run = self._record({**step, "branch": push.branch, "upstream": route.upstream, "fork": route.fork})
            return replace(publish.finish_push(context, asker, run), tests=tests)

    def _without_merging(self) -> Landing:
        """The base holds the work already. If it was made in the shared checkout, what is committed is tested."""
        task, base, ref = self._task.id, self._proposal.base, self._proposal.base_ref
        snapshot = self._context.reader.read()
        commit = (snapshot.head or "") if self._proposal.loose else ""
        tests = None if self._work else merge.require_passing(snapshot, self._asker, task, ref, commit)
        with self._holding_the_task(tests):
            if (work := self._look_again()) and not is_held(self._git, work, ref):
                raise Refused(f"{base} no longer holds the work of t{task}: land it again")
            return self._archive(Landing(task, LandingOutcome.LANDED, base, tests=tests))

    @contextmanager
    def _holding_the_task(self, tests: TestRun | None) -> Generator[None]:
        """The question and the tests took time, in which the task's lock or the settings may have changed."""
        if self._unattended and tests and not tests.passed:
            raise untested(self._task.id)
        with carrying_out(self._context, self._task.id):
            snapshot = self._context.reader.read_with_origin()
            task = snapshot.backlog.require(self._task.id)
            archive.require_archivable(self._context, snapshot, task, force=self._force)
            yield

    def _look_again(self) -> TaskWork | None:
        """Refuse unless the work is still exactly what was agreed to."""
        snapshot, shown = self._context.reader.read(), self._work
        self._work = if_unchanged(snapshot, shown) if shown else read_work(snapshot, self._task.id)
        if (self._work is None) != (shown is None):
            raise WorkChanged(self._task.id)
        return self._work

    def _step(self, change: Change, move: Move) -> LandingDetail:
        step = LandingDetail(base=change.base, before=move.before, after=move.after, tip=change.tip, work=change.commit)
        return {**step, "method": change.method, "unattended": self._unattended}

    def _record(self, step: LandingDetail) -> Run:
        runs = self._context.runs
        run = runs.get(self._task.id) or replace(run_of(self._context.reader.read(), self._task), base=step["base"])
        return runs.save(replace(run, step=Step.LAND, detail=step))

    def _archive(self, landing: Landing) -> Landing:
        context, work = self._context, self._work
        run = archive.record_archive(
            context, self._task.id, landed=True, work=work.commit if work else "", tests=landing.tests
        )
        archived = archive.finish_archive(context, self._asker, run, work)
        return replace(landing, branch=work.workspace.branch if work else "", archived=archived)


def _forget_unless_merged(context: Context, task: str) -> None:
    """A recorded move of the base that did not come about leaves nothing to recover."""
    run = context.runs.get(task)
    if run and run.step is Step.LAND and not _is_merged(context, run.detail_as(LandingDetail)):
        context.runs.change(task, step=Step.NONE, detail={})


def _is_merged(context: Context, step: LandingDetail) -> bool:
    return "after" in step and merge.has_reached(context.project.git, step["base"], step["after"])


@one_step()
def finish_landing(context: Context, asker: Asker, run: Run) -> archive.Archived | Landing:
    """Carry out a recorded landing. One that had not reached the base takes every step again, but for the question."""
    step = run.detail_as(LandingDetail)
    method, work = LandingMethod(step.get("method", LandingMethod.MERGE)), step.get("work", step["tip"])
    if method is LandingMethod.PULL_REQUEST:
        return publish.finish_push(context, asker, run)
    if _is_merged(context, step):
        archived = archive.finish_archive(
            context, asker, archive.record_archive(context, run.task, landed=True, work=work)
        )
        tell_of_landing(context, run.task, step["before"], step.get("after", work))
        return archived
    trial.confirm_commands(context.reader.read(), asker)
    context.runs.change(run.task, step=Step.NONE, detail={})
    snapshot = context.reader.read()
    proposal = propose(snapshot, snapshot.backlog.require(run.task), method, base=step["base"])
    if proposal.work is None or proposal.work.commit != work:
        raise WorkChanged(run.task)
    return _Lander(context, asker, proposal, force=True, unattended=step.get("unattended", False)).land()


def undo_landing(context: Context, asker: Asker, run: Run) -> None:
    git, step = context.project.git, run.detail_as(LandingDetail)
    base, before, after = step["base"], step["before"], step.get("after", step["before"])
    if step.get("method") == LandingMethod.PULL_REQUEST:
        publish.undo_push(context, run)
    elif git.commit_id(f"refs/heads/{base}") == after != before:
        merges.retreat(git, base, after, before)
    elif after != before and _is_merged(context, step):
        asker.note(f"The merge stays in {base}, since other commits have followed it.", Tone.WARN)
    context.runs.change(run.task, step=Step.NONE, detail={})
