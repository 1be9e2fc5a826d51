"""The preflight, where planning turns into implementing: remote drift, admission, then the resource hook."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from ...checks.admission import report
from ...checks.admission.result import Verdict
from ...store.errors import Refused
from ...store.formats.profiles import AdmissionMode
from ...store.formats.task import Task
from ...store.snapshot import Snapshot, base_branch
from ...store.styled_text import Line, Tone, line, muted
from ...store.vcs.shared import remotes
from ..agent.brief import plan_file
from ..asking import Asker, Choice, Question, Topic
from ..commands import require_consent, run_command
from ..context import Context
from . import queue_after

_HOOK_SECONDS = 120


class Next(StrEnum):
    """What the user wants after a preflight has asked."""

    CONTINUE = "continue"
    STOP = "stop"
    BACK = "back"
    QUEUE = queue_after.QUEUE  # As STOP, and the task is queued for after those that it conflicts with.


@dataclass(frozen=True, slots=True)
class Cleared:
    next: Next
    parked: str = ""  # Why the resource hook held the task back.
    after: Sequence[str] = ()  # The tasks to queue it after.


_Finding = tuple[str, list[Line], Sequence[str]]  # A title, the evidence, and the tasks in conflict.


def preflight(context: Context, asker: Asker, snapshot: Snapshot, task: Task, *, picking: bool = False) -> Cleared:
    for step in (_remote_drift, _admission):
        if found := step(context, asker, snapshot, task):
            answer = Next(asker.ask(_question(task, found, picking=picking)))
            if answer is Next.QUEUE:
                return Cleared(Next.STOP, after=found[2])
            if answer is not Next.CONTINUE:
                return Cleared(answer)
    parked = resource_refusal(asker, snapshot, task)
    return Cleared(Next.STOP if parked else Next.CONTINUE, parked)


def what_it_checks(snapshot: Snapshot) -> list[str]:
    """Name the parts of the preflight that will really run under these settings."""
    parts = {
        "the remote": snapshot.project.git.has_origin(),
        "conflicts": snapshot.profile.admission is not AdmissionMode.OFF,
        "the resource hook": bool(snapshot.settings.resource_command),
    }
    return [name for name, runs in parts.items() if runs]


def _question(task: Task, found: _Finding, *, picking: bool) -> Question:
    """Esc gives whichever answer writes nothing."""
    stop = "nothing is written" if picking else "the task is Ready, with its plan approved"
    back = "claim it, and have the agent plan again" if picking else "nothing is written"
    choices = [
        Choice(Next.CONTINUE, "Continue", "implement the plan now"),
        Choice(Next.STOP, "Stop and keep the plan", stop),
        Choice(Next.BACK, "Go back to the plan", back),
        *queue_after.offer(found[2]),
    ]
    title, cancel = f"Preflight of t{task.id}: {found[0]}", Next.STOP if picking else Next.BACK
    flag = "--preflight continue, stop or back"
    return Question(Topic.PREFLIGHT, title, found[1], choices, cancel, headless=Next.CONTINUE, flag=flag)


def _remote_drift(context: Context, asker: Asker, snapshot: Snapshot, task: Task) -> _Finding | None:
    git, base = context.project.git, base_branch(snapshot, task.id)
    local = git.commit_id(f"refs/heads/{base}") if base else None
    if local is None or not (remote := git.remote()):
        return None
    asker.progress(f"Comparing {base} with {remote}")
    try:
        theirs = git.origin_tip(base)
        moved = remotes.new_paths(git, local, theirs) if theirs else []
        surface = context.admission.written_surface(snapshot, task.id) if moved else None
    except Refused as error:
        asker.note(f"Remote drift was not checked: {error}", Tone.WARN)
        return None
    paths = sorted(path for path in moved if surface and surface.touch(path))
    if not paths:
        return None
    lines = [
        line(f"{remote}/{base} has commits that {base} lacks, on files of this plan:"),
        *(muted(p, 2) for p in paths),
    ]
    return "remote drift", lines, ()


def _admission(context: Context, asker: Asker, snapshot: Snapshot, task: Task) -> _Finding | None:
    mode = snapshot.profile.admission
    if mode is AdmissionMode.OFF:
        return None
    result = context.admission.check(snapshot, task.id)
    if result.verdict is Verdict.CLEAR or (result.verdict is Verdict.CLEAR_CAVEATED and mode is AdmissionMode.WARN):
        asker.note(f"Admission {result.verdict}: {report.display(result)}")
        return None
    return f"admission {result.verdict}", report.admission_lines(result), result.rivals(conflict=True)


def resource_refusal(asker: Asker, snapshot: Snapshot, task: Task) -> str:
    """Run the resource hook, and return why it holds the task back. With no reason, the task may go on."""
    command = snapshot.settings.resource_command
    if not command:
        return ""
    require_consent(snapshot.project, asker, "resource_admission_command", command)
    asker.progress("Running the resource hook")
    env = {
        "AIT_RESOURCE_ADMISSION_TASK_ID": task.id,
        "AIT_RESOURCE_ADMISSION_PLAN_FILE": str(plan_file(snapshot, task)),
    }
    ran = run_command(command, snapshot.project.root, env, _HOOK_SECONDS)
    if ran.code == 0:
        return ""
    stated = [text.partition(":")[2].strip() for text in ran.lines if text.startswith("ADMISSION_REASON:")]
    reason = (stated or ran.lines or [""])[-1]
    if ran.code == 2:
        return reason or "the resource hook gave no reason"
    return f"the resource hook could not decide: it {ran.ending}" + (f" ({reason})" if reason else "")
