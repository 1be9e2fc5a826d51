"""The pick, written once for the board, the terminal and headless profiles."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from ...checks import conclusions
from ...checks.admission.assess import assess, assessment_lines
from ...checks.premise.gather import check_premise
from ...checks.premise.report import premise_lines
from ...checks.premise.result import EvidenceKind, Premise
from ...store.formats.profiles import AssessmentMode
from ...store.formats.task import Status, Task
from ...store.snapshot import Snapshot
from ...store.state.runs import Phase, Run
from ...store.styled_text import Tone
from ..agent.brief import evidence_text, plan_standing
from ..agent.choosing import Agent
from ..agent.launch import Launcher, ready_agent, write_brief
from ..agent.pane_input import close_agent
from ..agent.panes import find_panes
from ..agent.restart import has_ended, restart, take_back
from ..asking import NO, YES, Asker
from ..context import Context, refuse_unfinished
from . import locking, worktrees
from . import pick_questions as questions
from .claim import AnswerVoid, Terms, claiming, require_ready, scope_of
from .pick_questions import Answer
from .preflight import Next, preflight

_NO_PROCESS = (
    "The lock will name no process, so approving the plan cannot move the baseline. "
    "For that, pick inside tmux or with AIT_AGENT_PID set."
)


class PickOutcome(Enum):
    LAUNCHED = auto()
    CLAIMED = auto()  # For the caller, with no agent.
    POSTPONED = auto()
    RUNNING = auto()  # It already has an agent here.
    DECLINED = auto()


@dataclass(frozen=True, slots=True)
class PickOptions:
    agent: str = ""
    launch: bool = True
    autonomous: bool = False
    force: bool = False
    postponing: bool = False  # The answer is known to be "postpone", for which no agent need be installed.


@dataclass(frozen=True, slots=True)
class Picked:
    outcome: PickOutcome
    task: str
    message: str
    brief: Path | None = None


def pick(context: Context, asker: Asker, task_id: str, options: PickOptions) -> Picked:
    asker.progress("Reading the locks")
    snapshot, asker = context.begin(asker)
    task = snapshot.backlog.require(task_id)
    if (run := snapshot.runs.get(task.id)) and run.step:
        with context.working_on(task.id):
            refuse_unfinished(context, task.id)
        snapshot = context.reader.read()
        task = snapshot.backlog.require(task.id)
    declined = Picked(PickOutcome.DECLINED, task.id, f"t{task.id} was not picked, and nothing was written.")
    if task.id in snapshot.in_flight and (picked := _in_flight(context, asker, snapshot, task, options)):
        return picked
    if snapshot.backlog.open_children(task.id):
        child = asker.ask(questions.which_child(snapshot.backlog, task))
        return declined if child == NO else pick(context, asker, child, options)
    require_ready(task, snapshot)
    if not options.force:
        locking.refuse_if_held(snapshot.locks.held.get(task.id), context.email(snapshot))
    locking.require_reachable(context, snapshot)
    agent = ready_agent(snapshot, asker, options.agent) if options.launch and not options.postponing else None
    if snapshot.profile.create_worktree:
        worktrees.start_point(snapshot)
    if snapshot.backlog.waits_on(task) and asker.ask(questions.blocked(snapshot.backlog, task)) != YES:
        return declined
    if not _assessment_passes(context, asker, snapshot, task):
        return declined
    while True:
        try:
            return _ask_and_claim(context, asker, snapshot, task, agent, options) or declined
        except AnswerVoid:
            asker.note(f"The scope or baseline of t{task.id} changed meanwhile, so it is checked again.", Tone.WARN)
            snapshot = context.reader.read()
            task = snapshot.backlog.require(task.id)
            require_ready(task, snapshot)


def _in_flight(context: Context, asker: Asker, snapshot: Snapshot, task: Task, options: PickOptions) -> Picked | None:
    pane, lock = find_panes(snapshot).get(task.id), snapshot.locks.held.get(task.id)
    if pane and not pane.dead and not options.force:
        return Picked(PickOutcome.RUNNING, task.id, f"t{task.id} is in flight, and its agent is running here")
    if task.status is not Status.IMPLEMENTING:
        return None
    if not options.force:
        if not (lock and lock.owned_by(context.email(snapshot)) and has_ended(lock, pane)):
            return None
        if options.launch and asker.ask(questions.restart(task)) != YES:
            return Picked(PickOutcome.DECLINED, task.id, f"t{task.id} is as it was.")
    if not options.launch:
        brief = take_back(context, snapshot, task, force=options.force)
        return Picked(PickOutcome.CLAIMED, task.id, f"t{task.id} is claimed again.", brief)
    return Picked(PickOutcome.LAUNCHED, task.id, restart(context, asker, task.id, options.agent, force=options.force))


def _assessment_passes(context: Context, asker: Asker, snapshot: Snapshot, task: Task) -> bool:
    mode = snapshot.profile.assessment
    if mode is AssessmentMode.OFF:
        return True
    asker.progress("Assessing what is in flight")
    assessment = assess(context.admission, snapshot, task)
    question = questions.assessed(task, assessment)
    if not snapshot.profile.headless and (
        mode is AssessmentMode.ASK or assessment.overlaps or assessment.admission.causes
    ):
        return asker.ask(question) == YES
    asker.show(question.title, assessment_lines(assessment))
    return True


def _ask_and_claim(
    context: Context, asker: Asker, snapshot: Snapshot, task: Task, agent: Agent | None, options: PickOptions
) -> Picked | None:
    run = Run(task.id, base=snapshot.profile.base_branch or snapshot.branch, start=snapshot.head or "")
    terms, answer = Terms(force=options.force), None
    asker.progress("Checking the premise")
    premise = None if options.autonomous else check_premise(context.code, snapshot.head, task)
    if premise and premise.evidence:
        run = replace(run, evidence=evidence_text(premise))
        if snapshot.profile.headless:
            asker.show(questions.premise_title(task, premise), premise_lines(premise))
        else:
            answer = Answer(asker.ask(questions.premise(task, premise)))
            if answer is Answer.DIFFERENT:
                return None
            run, terms = _apply(asker, task, premise, answer, run, terms)
    if answer is Answer.POSTPONE:
        with claiming(context, asker, task, run, terms):
            return Picked(PickOutcome.POSTPONED, task.id, f"t{task.id} is postponed.")
    if options.launch:
        agent = agent or ready_agent(snapshot, asker, options.agent)
        run = replace(run, agent=agent.name, model=agent.model)
    standing = None if answer is Answer.REPLAN else plan_standing(context, snapshot, task)
    if standing and standing.outcome is conclusions.Outcome.REUSE:
        cleared = preflight(context, asker, snapshot, task, picking=True)
        if cleared.next is Next.STOP:
            why = f"is parked: {cleared.parked}. It stays" if cleared.parked else "stays"
            return Picked(PickOutcome.DECLINED, task.id, f"t{task.id} {why} Ready, with its approved plan.")
        if cleared.next is Next.CONTINUE:
            run = replace(run, phase=Phase.IMPLEMENTING)
            asker.note(f"The approved plan is reused: {standing.explanations[0]}.")
    elif standing:
        asker.note(f"The approved plan must be re-verified: {'; '.join(standing.explanations)}.", Tone.WARN)
    if options.postponing and answer is None:
        asker.note(f"The premise question was not asked, so t{task.id} is not postponed.", Tone.WARN)
    if run.replan_commit and not options.launch and locking.caller_process().pid is None:
        asker.note(_NO_PROCESS, Tone.WARN)
    asker.progress(f"Claiming t{task.id}")
    picked = _claim(context, asker, snapshot, task, agent, run, terms)
    if premise and answer and premise.rows(EvidenceKind.UNCHECKED):
        asker.note(
            f"The baseline stays, since some evidence is unchecked: {premise.rows(EvidenceKind.UNCHECKED)[0].cause}.",
            Tone.WARN,
        )
    moved = f" Its baseline is now {terms.baseline[:7]}." if terms.baseline else ""
    return replace(picked, message=picked.message + moved)


def _apply(asker: Asker, task: Task, premise: Premise, answer: Answer, run: Run, terms: Terms) -> tuple[Run, Terms]:
    """What an answer to the premise question means for the claim."""
    commit = "" if premise.rows(EvidenceKind.UNCHECKED) else premise.checked or ""
    if answer is Answer.POSTPONE:
        return run, replace(terms, status=Status.POSTPONED)
    if answer is Answer.REPLAN:
        rows = tuple(row.path for row in premise.evidence)
        return replace(run, replan_commit=commit, replan_scope=scope_of(task), replan_rows=rows), terms
    unknown = premise.rows(EvidenceKind.NEVER_EXISTED)
    if unknown and asker.ask(questions.unknown_files(task, unknown)) == questions.REMOVE:
        terms = replace(terms, drop=frozenset(row.path for row in unknown))
    evidence = f"{run.evidence}\n\nThe user saw this, and judged that the task still holds."
    return replace(run, evidence=evidence), replace(terms, baseline=commit)


def _claim(
    context: Context, asker: Asker, snapshot: Snapshot, task: Task, agent: Agent | None, run: Run, terms: Terms
) -> Picked:
    if agent is None:
        with claiming(context, asker, task, run, terms) as claimed:
            _clear_the_way(context, task)
            brief, _ = write_brief(context, task, claimed)
            locking.hand_over(context, task.id, locking.caller_process())
        return Picked(PickOutcome.CLAIMED, task.id, f"t{task.id} is claimed.", brief)
    launcher = Launcher(context, snapshot, agent)
    with launcher.terminal(asker), claiming(context, asker, task, run, terms) as claimed:
        asker.progress(f"Starting {agent.name}")
        _clear_the_way(context, task)
        launcher.start_task(task, claimed)
    return Picked(PickOutcome.LAUNCHED, task.id, f"t{task.id} is claimed, and {agent.name} started {launcher.place}.")


def _clear_the_way(context: Context, task: Task) -> None:
    """A claim that ended with "approve and stop" leaves its window and its worktree behind."""
    snapshot = context.reader.read()
    close_agent(snapshot, task.id)
    worktrees.catch_up(snapshot, task.id)
