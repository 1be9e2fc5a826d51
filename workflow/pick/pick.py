"""The pick, written once for the board, the terminal and headless profiles."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...checks import conclusions
from ...checks.admission.assess import assess, assessment_lines
from ...store.errors import Refused
from ...store.formats.profiles import AssessmentMode, Profile
from ...store.formats.task import Status, Task
from ...store.git import one_step
from ...store.snapshot import Snapshot
from ...store.state.runs import Phase, Run
from ...store.styled_text import Tone
from ...store.vcs.history.dropped_fields import dropped_approval, with_approval
from .. import locking
from ..advice.facts import refresh_facts
from ..agent.choosing import Agent
from ..agent.launch import Launcher, ready_agent, write_brief
from ..agent.pane_input import close_agent
from ..agent.panes import find_panes
from ..agent.restart import has_ended, restart, take_back
from ..asking import NO, YES, Asker, Headless
from ..backlog.details import plan_standing
from ..context import Context, refuse_unfinished
from ..worktree import setup, worktrees
from . import questions as questions
from .claim import AnswerVoid, Terms, claiming, require_free_on_remote, require_ready
from .known_conflicts import known_conflicts
from .preflight import Cleared, Next, preflight
from .premise import CheckAgain, settle_premise
from .questions import Answer, Remedy
from .queue_after import QUEUE, queue_after
from .result import Picked, PickOptions, PickOutcome


@one_step()
def pick(context: Context, asker: Asker, task_id: str, options: PickOptions) -> Picked:
    """Check a task, ask what needs asking, claim it and start its agent. Nothing is written before the claim."""
    asker.progress("Reading the locks")
    snapshot, asker = context.begin(asker)
    asker = Headless(asker) if options.queued else asker
    task = snapshot.backlog.require(task_id)
    if (run := snapshot.runs.get(task.id)) and run.step:
        with context.working_on(task.id):
            refuse_unfinished(context, task.id)
        snapshot = context.reader.read()
        task = snapshot.backlog.require(task.id)
    declined = Picked(PickOutcome.DECLINED, task.id)
    if options.queued and task.id in snapshot.in_flight:
        raise Refused(f"t{task.id} is already in flight")
    if task.id in snapshot.in_flight and (picked := _in_flight(context, asker, snapshot, task, options)):
        return picked
    if snapshot.backlog.open_children(task.id):
        child = asker.ask(questions.which_child(snapshot.backlog, task))
        return declined if child == NO else pick(context, asker, child, options)
    require_ready(task, snapshot)
    if not options.force:
        locking.refuse_if_held(snapshot.locks.held.get(task.id), context.email(snapshot))
    locking.require_reachable(context, snapshot)
    if not options.force:
        require_free_on_remote(context, asker, snapshot, task)
    snapshot = _for_this_pick(snapshot, options)
    agent = ready_agent(snapshot, asker, options.agent) if options.launch and not options.postponing else None
    if snapshot.profile.create_worktree:
        worktrees.start_point(snapshot)
    for text in () if options.queued else known_conflicts(context, snapshot, task.id):
        asker.note(text, Tone.WARN)
    if snapshot.backlog.waits_on(task) and asker.ask(questions.blocked(snapshot.backlog, task)) != YES:
        return declined
    if not options.queued and (stopped := _stopped_by_assessment(context, asker, snapshot, task)):
        return stopped
    while True:
        try:
            return _ask_and_claim(context, asker, snapshot, task, agent, options)
        except (AnswerVoid, CheckAgain) as why:
            if isinstance(why, AnswerVoid):
                asker.note(f"The scope or baseline of t{task.id} changed, so it is checked again.", Tone.WARN)
            snapshot = _for_this_pick(context.reader.read(), options)
            task = snapshot.backlog.require(task.id)
            require_ready(task, snapshot)


def _for_this_pick(snapshot: Snapshot, options: PickOptions) -> Snapshot:
    """The queue always uses a worktree, and so its checks look at the base branch."""
    if not options.queued:
        return snapshot
    profile = replace(snapshot.profile, create_worktree=True)
    base_tip = snapshot.project.git.branch_tip(profile.base_branch) if profile.base_branch else None
    return replace(snapshot, profile=profile, base_tip=base_tip)


def _in_flight(context: Context, asker: Asker, snapshot: Snapshot, task: Task, options: PickOptions) -> Picked | None:
    pane, lock = find_panes(snapshot).get(task.id), snapshot.locks.held.get(task.id)
    if pane and not pane.dead and not options.force:
        return Picked(PickOutcome.RUNNING, task.id, was_in_flight=True)
    if task.status is not Status.IMPLEMENTING:
        return None
    if not options.force:
        if not (lock and lock.owned_by(context.email(snapshot)) and has_ended(lock, pane)):
            return None
        if options.launch and asker.ask(questions.restart(task)) != YES:
            return Picked(PickOutcome.DECLINED, task.id, was_in_flight=True)
    if not options.launch:
        brief = take_back(context, snapshot, task, force=options.force)
        return Picked(PickOutcome.CLAIMED, task.id, brief=brief, was_in_flight=True)
    again = restart(context, asker, task.id, options.agent, force=options.force)
    return Picked(PickOutcome.LAUNCHED, task.id, str(again), agent=again.agent, place=again.place, was_in_flight=True)


def _stopped_by_assessment(context: Context, asker: Asker, snapshot: Snapshot, task: Task) -> Picked | None:
    mode = snapshot.profile.assessment
    if mode is AssessmentMode.OFF:
        return None
    asker.progress("Assessing what is in flight")
    assessment = assess(context.admission, snapshot, task)
    question = questions.assessed(task, assessment)
    if not snapshot.profile.headless and (
        mode is AssessmentMode.ASK or assessment.overlaps or assessment.admission.causes
    ):
        if (answer := asker.ask(question)) == QUEUE:
            return _queued(context, snapshot, task, questions.overlapping(assessment))
        return None if answer == YES else Picked(PickOutcome.DECLINED, task.id)
    asker.show(question.title, assessment_lines(assessment))
    return None


def _queued(context: Context, snapshot: Snapshot, task: Task, rivals: Sequence[str]) -> Picked:
    return Picked(PickOutcome.QUEUED, task.id, queue_after(context, snapshot, task.id, rivals))


def _ask_and_claim(
    context: Context, asker: Asker, snapshot: Snapshot, task: Task, agent: Agent | None, options: PickOptions
) -> Picked:
    settled = settle_premise(context, asker, snapshot, task, options)
    if settled.answer is Answer.DIFFERENT:
        return Picked(PickOutcome.DECLINED, task.id)
    if settled.answer is Remedy.CLOSE:
        return Picked(PickOutcome.CLOSED, task.id)
    if settled.answer is Answer.POSTPONE:
        with claiming(context, asker, task, settled.run, settled.terms):
            return Picked(PickOutcome.POSTPONED, task.id)
    if options.launch:
        agent = agent or ready_agent(snapshot, asker, options.agent)
    terms, cleared = settled.terms, Cleared(Next.BACK)
    if settled.answer is not Answer.REPLAN:
        if task.id in snapshot.plans and (approval := dropped_approval(context.project, task)):
            asker.note(f"Another tool dropped the approval of t{task.id}'s plan. It is recovered from git's history.")
            task, terms = with_approval(task, approval), replace(terms, approval=approval)
        cleared = _reuse_plan(context, asker, snapshot, task)
    if cleared.after:
        return _queued(context, snapshot, task, cleared.after)
    if cleared.next is Next.STOP:
        return Picked(PickOutcome.DECLINED, task.id, plan_kept=True, parked=cleared.parked)
    if options.postponing and settled.answer is None:
        asker.note(f"The premise question was not asked, so t{task.id} is not postponed.", Tone.WARN)
    plans = cleared.next is not Next.CONTINUE
    run = replace(settled.run, phase=Phase.PLANNING if plans else Phase.IMPLEMENTING, awaits_approval=plans)
    setup.agree_to_setup(snapshot, asker)
    asker.progress(f"Claiming t{task.id}")
    picked = _claim(context, asker, snapshot, task, agent, run, terms)
    refresh_facts(context)
    if settled.caveat:
        asker.note(settled.caveat, Tone.WARN)
    return picked


def _reuse_plan(context: Context, asker: Asker, snapshot: Snapshot, task: Task) -> Cleared:
    """Run the preflight on an approved plan that still stands. With no such plan, the agent goes back to planning."""
    standing = plan_standing(context, snapshot, task)
    if standing and standing.outcome is conclusions.Outcome.REUSE:
        cleared = preflight(context, asker, snapshot, task, picking=True)
        if cleared.next is Next.CONTINUE:
            asker.note(f"The approved plan is reused: {standing.explanations[0]}.")
        return cleared
    if standing:
        asker.note(f"The approved plan must be re-verified: {'; '.join(standing.explanations)}.", Tone.WARN)
    return Cleared(Next.BACK)


def _claim(
    context: Context, asker: Asker, snapshot: Snapshot, task: Task, agent: Agent | None, run: Run, terms: Terms
) -> Picked:
    if agent is None:
        with claiming(context, asker, task, run, terms) as claimed:
            folder = _prepare_the_place(context, asker, snapshot.profile, task)
            brief, _ = write_brief(context, task, claimed, folder=folder)
            locking.hand_over(context, task.id, locking.caller_process())
        return Picked(PickOutcome.CLAIMED, task.id, brief=brief, baseline=terms.baseline)
    launcher, run = Launcher(context, snapshot, agent), replace(run, agent=agent.name, model=agent.model)
    with launcher.terminal(asker), claiming(context, asker, task, run, terms) as claimed:
        folder = _prepare_the_place(context, asker, snapshot.profile, task)
        asker.progress(f"Starting {agent.name}")
        launcher.start_task(task, claimed, folder)
    return Picked(PickOutcome.LAUNCHED, task.id, agent=agent.name, place=launcher.place, baseline=terms.baseline)


def _prepare_the_place(context: Context, asker: Asker, profile: Profile, task: Task) -> Path:
    """Make the task's worktree. A claim that ended with "approve and stop" may have left one, and a window."""
    snapshot = replace(context.reader.read(), profile=profile)
    close_agent(snapshot, task.id)
    worktrees.catch_up(snapshot, task.id)
    return setup.prepare_worktree(context, asker, task, snapshot)
