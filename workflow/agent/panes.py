"""Finding each claim's agent, and telling what it is doing."""

import os
import re
import time
from dataclasses import dataclass
from enum import StrEnum

from ...store.project import Project
from ...store.snapshot import Snapshot
from ...store.state.locks import Lock
from ...store.state.processes import Liveness
from ...store.state.runs import Phase, Run, Runs
from .presets.interface import HOOK_FILE, HookState
from .tmux import Pane, Tmux, installed, project_tag

_QUIET_SECONDS = 4
_HOOK_LEAD_SECONDS = 2  # A hook fires just before the pane shows what it reports.
_DIALOG = re.compile(
    r"^[\s│]*[❯›>●]\s*\d\.\s+\S.*\n(?:.*\n){0,4}?[\s│]*\d\.\s+\S"  # A numbered menu with a cursor in it.
    r"|[\[(]y(?:es)?/no?[\])]\W*\Z"
    r"|^[\s│]*(?:do you want to|would you like to|do you trust|allow) .*\?[\s│]*(?:\n.*){0,1}\Z"
    r"|enter to (?:confirm|select)|allow once|permission required|waiting for user confirmation",
    re.I | re.M,
)
_BUSY = re.compile(r"esc (?:again )?(?:to )?interrupt|esc to cancel, \d", re.I)


class State(StrEnum):
    WORKING = "working"
    NEEDS_YOU = "needs you"
    IDLE = "idle"
    EXITED = "exited"
    CRASHED = "crashed"
    ELSEWHERE = "elsewhere"
    UNSEEN = "no pane"  # Claimed here, but not in a tmux pane that can be found.


@dataclass(frozen=True, slots=True)
class Claim:
    """One row of the in-flight view."""

    task: str
    title: str
    state: State
    phase: str
    agent: str = ""
    holder: str = ""
    since: float | None = None
    exit_code: int | None = None
    has_pane: bool = False

    @property
    def state_text(self) -> str:
        return f"exited {self.exit_code}" if self.state is State.EXITED else self.state.value

    @property
    def needs_you(self) -> bool:
        return self.state in (State.NEEDS_YOU, State.CRASHED) or self.phase == Phase.SUBMITTED

    @property
    def waiting(self) -> bool:
        return self.needs_you or self.state in (State.IDLE, State.EXITED)


def shows_dialog(tail: list[str]) -> bool:
    return bool(_DIALOG.search("\n".join(row[:200] for row in tail[-14:])))


def looks_busy(tail: list[str]) -> bool:
    return bool(_BUSY.search("\n".join(tail[-8:])))


def live_state(tail: list[str], activity: float, report: tuple[str, float] | None, now: float) -> State:
    """A hook is believed until the pane moves on without it, as it does when the user presses Esc."""
    if shows_dialog(tail):
        return State.NEEDS_YOU
    if report and activity <= report[1] + _HOOK_LEAD_SECONDS:
        if report[0] == HookState.ASKING:
            return State.NEEDS_YOU
        if report[0] == HookState.IDLE:
            return State.IDLE
        activity = max(activity, report[1])
    return State.WORKING if now - activity < _QUIET_SECONDS or looks_busy(tail) else State.IDLE


def find_panes(snapshot: Snapshot) -> dict[str, Pane]:
    """Each task's pane: the one whose process its lock names, else the newest that is tagged with it."""
    locks = {lock.process.pid: lock for lock in snapshot.locks.held.values() if lock.here}
    local = locks or snapshot.runs or any(id not in snapshot.locks.held for id in snapshot.in_flight)
    if not local or not installed():
        return {}
    servers = {Tmux.default(), *(Tmux(run.socket) for run in snapshot.runs.values() if run.socket)}
    panes = sorted({pane for server in servers for pane in server.panes()}, key=lambda pane: int(pane.id[1:]))
    tag = project_tag(snapshot.project)
    # A lock that names some other process means that the tagged pane is from an earlier claim.
    found = {
        pane.task: pane
        for pane in panes
        if pane.project == tag
        and _may_be_its_agent(pane, snapshot.locks.held.get(pane.task), snapshot.runs.get(pane.task))
    }
    for pane in panes:
        if (lock := locks.get(pane.pid)) and (pane.task == lock.task or lock.liveness() is not Liveness.DEAD):
            found[lock.task] = pane
    return found


def _may_be_its_agent(pane: Pane, lock: Lock | None, run: Run | None) -> bool:
    return lock is None or (run is not None and lock.here and lock.process in run.holders and run.pane in ("", pane.id))


def is_ours(snapshot: Snapshot, pane: Pane) -> bool:
    """Whether aitboard opened this pane, and may close it: never the one that this command runs in."""
    own = pane.id == os.environ.get("TMUX_PANE") and pane.server == Tmux.default()
    return pane.project == project_tag(snapshot.project) and not own


class ClaimReader:
    """Captures a pane again only when it has shown something new."""

    def __init__(self) -> None:
        self.panes: dict[str, Pane] = {}
        self._tails: dict[str, tuple[Pane, float, list[str]]] = {}

    def tail(self, task: str) -> list[str]:
        pane, known = self.panes.get(task), self._tails.get(task)
        if pane is None:
            return []
        # Activity is in whole seconds, so a capture in that same second may have missed some.
        if known is None or known[0] != pane or known[1] < pane.activity + 1:
            known = self._tails[task] = pane, time.time(), pane.server.tail(pane.id)
        return known[2]

    def read(self, snapshot: Snapshot) -> list[Claim]:
        self.panes = find_panes(snapshot)
        return [self._claim(snapshot, task) for task in snapshot.in_flight]

    def _claim(self, snapshot: Snapshot, id: str) -> Claim:
        task, lock, pane = snapshot.backlog.tasks.get(id), snapshot.locks.held.get(id), self.panes.get(id)
        run = snapshot.runs.get(id) if lock is None or lock.here else None
        if run:
            phase = f"{run.step}…" if run.step else run.phase.value
        else:
            phase = (
                Phase.IMPLEMENTING.value
                if task and task.plan_approved_at
                else "planned"
                if id in snapshot.plans
                else ""
            )
        if pane and pane.dead:
            state = State.CRASHED if pane.status is None else State.EXITED
        elif pane:
            state = live_state(self.tail(id), pane.activity, _report(snapshot.project, id), time.time())
            state = State.NEEDS_YOU if phase == Phase.SUBMITTED else state
        elif lock and not lock.here:
            state = State.ELSEWHERE
        elif run and run.exit_code >= 0:
            state = State.EXITED
        elif lock and lock.liveness() is Liveness.DEAD:
            state = State.CRASHED
        else:
            state = State.UNSEEN if run else State.ELSEWHERE
        return Claim(
            task=id,
            title=task.title if task else "(no task file here)",
            state=state,
            phase=phase,
            agent=(pane.agent if pane else "") or (run.agent if run else ""),
            holder=lock.holder if lock else task.assigned_to if task else "",
            since=lock.locked_at if lock else task.updated_at if task else None,
            exit_code=pane.status if pane else run.exit_code if run and run.exit_code >= 0 else None,
            has_pane=pane is not None,
        )


def hook_says_asking(project: Project, pane: Pane) -> bool:
    report = _report(project, pane.task)
    return report is not None and report[0] == HookState.ASKING and pane.activity <= report[1] + _HOOK_LEAD_SECONDS


def _report(project: Project, task: str) -> tuple[str, float] | None:
    path = Runs(project).agent_folder(task) / HOOK_FILE
    try:
        return path.read_text(errors="replace").strip(), path.stat().st_mtime
    except OSError:
        return None
