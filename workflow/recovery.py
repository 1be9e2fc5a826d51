"""Finishing or undoing a step that a killed process left half done."""

from dataclasses import dataclass
from enum import StrEnum

from ..store.errors import Refused
from ..store.formats.task import Status
from ..store.processes import Process
from ..store.state.queue_ledger import LedgerFile
from ..store.state.runs import Run, Step
from ..store.state.steps import ClaimDetail
from ..store.styled_text import line
from . import locking
from .agent.choosing import same_agent
from .agent.news import Told, tell
from .agent.panes import find_panes
from .agent.restart import restart
from .asking import NO, Asker, Choice, Question, Topic
from .context import Context
from .finish.abort import finish_release, undo_release
from .finish.archive import finish_archive, undo_archive
from .land.land import finish_landing, undo_landing
from .pick.approve import undo_approval, write_approval
from .pick.claim import claim_is_written, undo_claim
from .pick.pick import PickOptions, pick
from .worktree.trial import end_killed_trials

FINISH, UNDO = "finish", "undo"
_UNDO = {
    Step.CLAIM: undo_claim,
    Step.APPROVE: undo_approval,
    Step.LAND: undo_landing,
    Step.ARCHIVE: undo_archive,
    Step.ABORT: undo_release,
}
_FINISH = {
    Step.APPROVE: write_approval,
    Step.LAND: finish_landing,
    Step.ARCHIVE: finish_archive,
    Step.ABORT: finish_release,
}


class RecoveryOutcome(StrEnum):
    FINISHED = "finished"
    UNDONE = "undone"
    PUT_OFF = "put_off"
    OVERTAKEN = "overtaken"  # Another process dealt with the step while the question was open.
    # An interrupted claim that needed no new agent ends in one of these three ways.
    POSTPONED = "postponed"
    CLAIMED = "claimed"
    RUNNING = "running"


_RECOVERY_SENTENCES = {
    RecoveryOutcome.UNDONE: "The {step} of t{task} is undone.",
    RecoveryOutcome.PUT_OFF: "The {step} of t{task} is still unfinished: `aitboard recover` asks again.",
    RecoveryOutcome.OVERTAKEN: "The {step} of t{task} was dealt with in the meantime.",
    RecoveryOutcome.POSTPONED: "t{task} is postponed.",
    RecoveryOutcome.CLAIMED: "t{task} is claimed, with no agent: `aitboard restart {task} --force` starts one.",
    RecoveryOutcome.RUNNING: "t{task} is claimed, and its agent is running.",
}


@dataclass(frozen=True, slots=True)
class Recovered:
    task: str
    step: Step
    outcome: RecoveryOutcome
    result: object = None  # What the finished step returned.
    told: Told | None = None

    def __str__(self) -> str:
        sentence = self.result or _RECOVERY_SENTENCES[self.outcome].format(step=self.step, task=self.task)
        return f"{sentence} {self.told or ''}".strip()


def interrupted(context: Context) -> list[Run]:
    """The runs with a recorded step that no process is carrying out."""
    found: list[Run] = []
    for task in (id for id, run in context.runs.all().items() if run.step):
        try:
            with context.working_on(task, timeout=0):
                found += [run] if (run := context.runs.get(task)) and run.step else []
        except Refused:
            continue
    return found


def catch_up_with_agent(context: Context, asker: Asker, task: str) -> None:
    """Finish the queue's claim or approval of a task, if a kill cut that off after its agent had got going.

    Call it before a command by which an agent hands something in. With no runner to do so, that would be refused.
    """
    if not (run := context.runs.get(task)) or not run.step or task not in LedgerFile(context.project).read().jobs:
        return
    with context.working_on(task):
        # The step may have got further while this waited for it.
        pane, run = find_panes(context.reader.read()).get(task), context.runs.get(task)
        if run and run.step in (Step.CLAIM, Step.APPROVE) and pane and not pane.dead:
            (_settle_claim if run.step is Step.CLAIM else write_approval)(context, asker, run)


def untold(context: Context) -> list[str]:
    """The tasks whose agent has not had its news, since it was busy or the process that had it was killed."""
    snapshot = context.reader.read()
    return [id for id, run in snapshot.runs.items() if run.undelivered and not run.step and id in snapshot.in_flight]


def recover(context: Context, asker: Asker, run: Run) -> Recovered:
    """Ask whether to finish or undo the run's interrupted step, and do so."""
    lines = [line(f"aitboard stopped in the middle of the {run.step} of t{run.task}. No file is half written.")]
    choices = [Choice(FINISH, "Finish it"), Choice(UNDO, "Undo it"), Choice(NO, "Decide later")]
    title = f"The interrupted {run.step} of t{run.task}"
    answer = asker.ask(Question(Topic.RECOVERY, title, lines, choices, flag="--finish or --undo"))
    if answer == NO:
        return Recovered(run.task, run.step, RecoveryOutcome.PUT_OFF)
    with context.working_on(run.task):
        if context.runs.get(run.task) != run:
            return Recovered(run.task, run.step, RecoveryOutcome.OVERTAKEN)
        _remove_temporary_files(context)
        end_killed_trials(context.reader.read())
        if answer == UNDO:
            _require_its_branch(context, run)
            _UNDO[run.step](context, asker, run)
            return Recovered(run.task, run.step, RecoveryOutcome.UNDONE)
        written = run.step is Step.CLAIM and claim_is_written(context, run)
        if run.step is Step.CLAIM:
            outcome, result = _settle_claim(context, asker, run), None
        else:
            outcome, result = RecoveryOutcome.FINISHED, _FINISH[run.step](context, asker, run)
    # What may start an agent comes after the task is free again, since with no tmux that agent runs right here.
    if outcome is None:
        options = PickOptions(same_agent(run), launch=bool(run.agent))
        result = restart(context, asker, run.task) if written else pick(context, asker, run.task, options).message
        return Recovered(run.task, run.step, RecoveryOutcome.FINISHED, result)
    after = context.runs.get(run.task)
    told = tell(context, asker, run.task) if after and after.undelivered else None
    return Recovered(run.task, run.step, outcome, result, told)


def _require_its_branch(context: Context, run: Run) -> None:
    """A landing names the branch that it moves. Every other step changes task files in the checkout."""
    git, branch = context.project.data_git, run.step_branch
    if run.step is not Step.LAND and branch not in ("", git.branch()) and git.commit_id(f"refs/heads/{branch}"):
        raise Refused(f"the {run.step} of t{run.task} was begun on {branch}: switch to that branch to undo it")


def _remove_temporary_files(context: Context) -> None:
    """A write that is killed leaves the task file whole, and its unused replacement beside it."""
    with context.project.writing():
        for path in context.project.tasks_folder.rglob(".aitboard-*.tmp"):
            path.unlink(missing_ok=True)


def _settle_claim(context: Context, asker: Asker, run: Run) -> RecoveryOutcome | None:
    """Complete the parts of a claim that need no new agent. Return None if one must still be started."""
    if not claim_is_written(context, run):
        undo_claim(context, asker, run)
        return None
    detail = run.detail_as(ClaimDetail)
    status = detail.get("status", Status.IMPLEMENTING)
    context.commit(asker, [detail["path"]], f"Finish the claim on t{run.task}: set status to {status}")
    if status != Status.IMPLEMENTING:
        locking.release_own(context, run.task)
        context.runs.forget(run.task)
        return RecoveryOutcome.POSTPONED
    if not run.agent:
        locking.hand_over(context, run.task, locking.caller_process())
        context.runs.change(run.task, step=Step.NONE, detail={})
        return RecoveryOutcome.CLAIMED
    pane = find_panes(context.reader.read()).get(run.task)
    if pane and not pane.dead:
        context.runs.change(run.task, pane=pane.id, socket=pane.socket)
        locking.hand_over(context, run.task, Process.of(pane.pid))
    context.runs.change(run.task, step=Step.NONE, detail={})
    return RecoveryOutcome.RUNNING if pane and not pane.dead else None
