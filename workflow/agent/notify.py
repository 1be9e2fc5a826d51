"""Running the project's `notify_command`, once each time that an agent comes to need the user."""

import contextlib
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from ...store.errors import Refused
from ...store.runner import Command, ProgramError
from ...store.snapshot import Snapshot
from ...store.state import trust
from ...store.state.edit_log import EditLog
from ...store.state.notified import swap_notified
from ...store.state.runs import Phase, Run, Runs
from ...store.styled_text import Tone
from ...store.text import visible
from ..asking import Asker
from ..commands import require_consent, run_command
from ..context import Context
from .panes import Claim, ClaimReader, State

SETTING = "notify_command"
TRIAL_PASSED = f"{SETTING} ran. It will run whenever an agent needs you."
_TRIAL_SECONDS = 30


class NeedKind(StrEnum):
    """Why the user is needed. The command gets the value as AITBOARD_REASON."""

    PLAN = "plan"
    REVIEW = "review"
    QUESTION = "question"
    LOOKS_DONE = "looks done"
    IDLE = "idle"
    FAILED = "failed"
    QUEUE = "queue"
    TRIAL = "trial"


@dataclass(frozen=True, slots=True)
class Need:
    task: str
    kind: NeedKind
    detail: str = ""


def need_text(need: Need) -> str:
    sentences = {
        NeedKind.PLAN: f"t{need.task} has a plan to approve",
        NeedKind.REVIEW: f"t{need.task} is ready for review",
        NeedKind.QUESTION: f"The agent of t{need.task} asks" + ("" if need.detail else " you something"),
        NeedKind.LOOKS_DONE: f"The agent of t{need.task} found nothing to change",
        NeedKind.IDLE: f"The agent of t{need.task} is waiting at its prompt",
        NeedKind.FAILED: f"The agent of t{need.task} has stopped",
        NeedKind.QUEUE: "The queue needs you" + (f" for t{need.task}" if need.task else ""),
        NeedKind.TRIAL: "This is how aitboard tells you that an agent needs you",
    }
    return visible(sentences[need.kind] + (f": {need.detail}" if need.detail else "."))


def need_of(claim: Claim) -> Need | None:
    if claim.question:
        return Need(claim.task, NeedKind.QUESTION, claim.question.headline)
    if claim.phase == Phase.SUBMITTED:
        return Need(claim.task, NeedKind.PLAN)
    if claim.phase == Phase.TO_REVIEW:
        return Need(claim.task, NeedKind.REVIEW)
    if claim.state is State.NEEDS_YOU:
        return Need(claim.task, NeedKind.QUESTION)
    if claim.limit:
        return Need(claim.task, NeedKind.FAILED, str(claim.limit)) if claim.needs_you else None
    if claim.needs_you or (claim.state is State.EXITED and claim.exit_code):
        return Need(claim.task, NeedKind.FAILED, claim.state_text)
    return None


def notify_waiting(snapshot: Snapshot, claims: Iterable[Claim]) -> None:
    """Notify the user of each claim's new need. It never raises, and does not wait for the command."""
    with contextlib.suppress(Exception):
        if not _may_run(snapshot):
            return
        runs = Runs(snapshot.project)
        for claim in claims:
            # The run is read again. A snapshot that lags would clear a need that another process has just told of.
            run = runs.get(claim.task)
            if run and not run.step and run.phase == claim.phase:
                need = _unless_automatic(snapshot, claim)
                if swap_notified(snapshot.project, claim.task, _occasion(snapshot, run, claim, need)) and need:
                    notify(snapshot, need)


def notify_now(context: Context, turn_ended: str = "") -> None:
    """Look at the agents once and notify, for a step that may run with no board open. It never raises.

    `turn_ended` names a task whose agent has just reported the end of a turn. Only such a report tells an agent that
    waits for an answer from one that is merely quiet, and it comes once for each turn.
    """
    with contextlib.suppress(Exception):
        if _may_run(snapshot := context.reader.read_tasks_only()):
            snapshot = context.reader.complete(snapshot)
            claims = ClaimReader().read(snapshot)
            notify_waiting(snapshot, claims)
            if any(claim.task == turn_ended and _waits_in_mid_work(snapshot, claim) for claim in claims):
                notify(snapshot, Need(turn_ended, NeedKind.IDLE))


def notify(snapshot: Snapshot, need: Need) -> None:
    """Start the command for one need, if the user has confirmed it. It outlives a caller that is about to exit."""
    if not _may_run(snapshot):
        return
    with contextlib.suppress(ProgramError):
        words = ["/bin/sh", "-c", snapshot.settings.notify_command]
        Command(words, snapshot.project.root, _variables(snapshot, need)).detach()


def confirm_notify_command(snapshot: Snapshot, asker: Asker) -> None:
    """Ask for consent to a new command. Without it the caller goes on, and the command does not run."""
    try:
        if snapshot.settings.notify_command:
            require_consent(snapshot.project, asker, SETTING, snapshot.settings.notify_command)
    except Refused:
        asker.note(f"{SETTING} will not run until you confirm it with `aitboard status --try-notify`.", Tone.WARN)


def try_notify_command(snapshot: Snapshot, asker: Asker) -> None:
    """Confirm the command and run it once. A failure is raised with what the command printed."""
    snapshot.settings.require_sound()
    command = snapshot.settings.notify_command
    if not command:
        raise Refused(f"there is no {SETTING}: set it in project_config.yaml or userconfig.yaml")
    require_consent(snapshot.project, asker, SETTING, command)
    ran = run_command(command, snapshot.project.root, _variables(snapshot, Need("", NeedKind.TRIAL)), _TRIAL_SECONDS)
    if ran.code != 0:
        raise Refused(": ".join([f"{SETTING} {ran.ending}", *ran.lines[-1:]]))


def _may_run(snapshot: Snapshot) -> bool:
    command = snapshot.settings.notify_command
    return bool(command) and trust.is_trusted(snapshot.project, SETTING, command)


def _waits_in_mid_work(snapshot: Snapshot, claim: Claim) -> bool:
    run = snapshot.runs.get(claim.task)
    unfinished = run is not None and run.phase in (Phase.PLANNING, Phase.IMPLEMENTING) and not run.undelivered
    return unfinished and claim.state is State.IDLE


def _unless_automatic(snapshot: Snapshot, claim: Claim) -> Need | None:
    """A headless agent's plan is approved without the user, and a queue may approve plans and land work."""
    need = need_of(claim)
    automatic = {NeedKind.PLAN: snapshot.profile.headless or claim.left_to_queue, NeedKind.REVIEW: claim.left_to_queue}
    return None if need and automatic.get(need.kind) else need


def _occasion(snapshot: Snapshot, run: Run, claim: Claim, need: Need | None) -> str:
    """Name the need so that a second one of its kind differs, even if no process saw the agent at work in between."""
    if need is None:
        return ""
    if claim.question and not claim.question.dialog:
        return f"{need.kind} {claim.question.asked_at}"
    if need.kind in (NeedKind.PLAN, NeedKind.REVIEW):
        return f"{need.kind} {zlib.crc32(run.news.encode(errors='replace'))}"
    return f"{need.kind} {run.pane} {EditLog.of_task(str(snapshot.project.state), run.task).last_call()}"


def _variables(snapshot: Snapshot, need: Need) -> dict[str, str]:
    task = snapshot.backlog.tasks.get(need.task)
    return {
        "AITBOARD_TASK": need.task,
        "AITBOARD_TITLE": visible(task.title) if task else "",
        "AITBOARD_REASON": need.kind,
        "AITBOARD_MESSAGE": need_text(need),
        "AITBOARD_PROJECT": snapshot.project.name,
    }
