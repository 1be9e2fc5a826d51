"""Finding each claim's agent, and telling what it is doing."""

import contextlib
import os
import re
import time
from dataclasses import dataclass, replace
from pathlib import Path

from ...store.errors import Refused
from ...store.processes import Liveness
from ...store.project import Project
from ...store.snapshot import Snapshot
from ...store.state.agent_records import Usage, read_agent_record
from ...store.state.locks import Lock
from ...store.state.pull_requests import read_pull_request
from ...store.state.questions import AgentQuestion, Questions
from ...store.state.runs import Phase, Run, Runs
from ..tmux import Pane, Tmux, ait_socket, installed, project_tag
from .dialogs import read_dialog, shows_dialog
from .limits import Limit, limit_in_error, limit_in_pane
from .opening import OPENING_FILE
from .presets.interface import AgentReport, HookState, Program
from .presets.registry import PROGRAMS
from .queue_terms import left_to_the_queue, watched_by_the_queue
from .states import State, live_state, preset_state
from .usage import observe

WAITING_PHASES = (Phase.SUBMITTED, Phase.TO_REVIEW)
AT_WORK = (Phase.PLANNING, Phase.IMPLEMENTING)
_ECHO_LENGTH = 40
_PARAGRAPHS_READ, _LONGEST_REPLY = 2, 4000  # A list of choices may follow the question.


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
    has_ended: bool = False  # Its program has exited or was killed, whatever the claim now waits for.
    reason: str = ""  # Why the agent failed, or waits for its model.
    usage: Usage | None = None
    model: str = ""
    headless: bool = False
    has_news: bool = False  # A message waits until the agent is at an empty prompt.
    pull_request: str = ""  # Its address.
    left_to_queue: bool = False  # A running queue will approve its plan, land its work, or resume it after its limit.
    question: AgentQuestion | None = None
    limit: Limit | None = None

    @property
    def state_text(self) -> str:
        if self.limit:
            return self.limit.kind.value
        return f"exited {self.exit_code}" if self.state is State.EXITED else self.state.value

    @property
    def needs_you(self) -> bool:
        if self.left_to_queue:
            return self.state is State.NEEDS_YOU
        stuck = (State.NEEDS_YOU, State.CRASHED, State.FAILED, State.WAITING)
        return self.state in stuck or self.phase in WAITING_PHASES

    @property
    def waiting(self) -> bool:
        return self.needs_you or (self.state in (State.IDLE, State.EXITED) and not self.left_to_queue)


def find_panes(snapshot: Snapshot) -> dict[str, Pane]:
    """Return each task's pane: the one whose process its lock names, else the newest that is tagged with it."""
    locks = {lock.process.pid: lock for lock in snapshot.locks.held.values() if lock.here}
    local = locks or snapshot.runs or any(id not in snapshot.locks.held for id in snapshot.in_flight)
    if not local or not installed():
        return {}
    sockets = {*(run.socket for run in snapshot.runs.values()), ait_socket() if locks else ""}
    servers = {Tmux.default(), *map(Tmux, filter(None, sockets))}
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
    """Say whether aitboard or `ait` opened this pane for an agent, so that it may be closed.

    The pane in which this command runs never counts.
    """
    if pane.id == os.environ.get("TMUX_PANE") and pane.server == Tmux.default():
        return False
    if pane.project:
        return pane.project == project_tag(snapshot.project)
    return os.path.realpath(pane.socket) == ait_socket() and pane.server.window_name(pane.id).startswith("agent-")


def program_in(pane: Pane, folder: Path, tail: list[str]) -> Program | None:
    """Return the preset that knows the pane's screen. A command line gets one only while its prompt is recognised."""
    if (record := read_agent_record(folder)) and record.program:
        return PROGRAMS.get(record.program)
    program = PROGRAMS.get(pane.agent)
    return program if program and program.prompt_box(tail) else None


class ClaimReader:
    """Reads the rows of the in-flight view. It captures a pane again only when that has shown something new."""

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
        automatic = left_to_the_queue(snapshot)
        return [self._claim(snapshot, task, left_to_queue=task in automatic) for task in snapshot.in_flight]

    def _claim(self, snapshot: Snapshot, id: str, *, left_to_queue: bool) -> Claim:
        task, lock, pane = snapshot.backlog.tasks.get(id), snapshot.locks.held.get(id), self.panes.get(id)
        run = snapshot.runs.get(id) if lock is None or lock.here else None
        folder = Runs(snapshot.project).agent_folder(id)
        seen, record = (observe(folder), read_agent_record(folder)) if run else (AgentReport(), None)
        headless, phase = record is not None and record.headless, _phase(snapshot, id, run)
        if pane is None or pane.dead:
            state = _state_without_agent(pane, lock, run)
        else:
            state = State.WORKING if headless else self._live_state(id, pane, folder, seen)
        request = read_pull_request(Runs(snapshot.project), id) if phase == Phase.IN_REVIEW else None
        claim = Claim(
            task=id,
            title=task.title if task else "(no task file here)",
            state=state,
            phase=phase,
            agent=(pane.agent if pane else "") or (run.agent if run else ""),
            holder=lock.holder if lock else task.assigned_to if task else "",
            since=lock.locked_at if lock else task.updated_at if task else None,
            exit_code=pane.status if pane else run.exit_code if run and run.exit_code >= 0 else None,
            has_pane=pane is not None,
            has_ended=state in (State.EXITED, State.CRASHED),
            usage=seen.usage or None,
            model=run.model if run else "",
            headless=headless,
            has_news=run is not None and run.undelivered,
            pull_request=request.address if request else "",
            left_to_queue=left_to_queue,
        )
        is_preset = record is not None and bool(record.program)
        limit = self._limit(claim, seen, run, is_preset=is_preset) if run and phase in AT_WORK else None
        question = self._question(Questions(snapshot.project, id), claim, seen, is_preset=is_preset) if run else None
        if question and not (limit and question.dialog):
            return replace(claim, state=State.NEEDS_YOU, question=question)
        if limit:
            resumes = id in watched_by_the_queue(snapshot)
            return replace(claim, state=State.WAITING, limit=limit, reason=limit.text, left_to_queue=resumes)
        if pane and not pane.dead and phase in WAITING_PHASES and not (headless or left_to_queue):
            return replace(claim, state=State.NEEDS_YOU)
        if state is State.FAILED or (state is State.EXITED and seen.state is HookState.FAILED):
            return replace(claim, state=State.FAILED, reason=" ".join(seen.reason.split())[:300])
        return claim

    def _limit(self, claim: Claim, seen: AgentReport, run: Run, *, is_preset: bool) -> Limit | None:
        """A preset reports its errors, or offers to wait in a dialog. Of a command line there is only the pane."""
        pane = self.panes.get(claim.task)
        if (seen.state is HookState.FAILED or claim.state is State.WORKING) and (
            limit := limit_in_error(seen.reason, seen.at)
        ):
            return limit
        if pane and claim.state is State.NEEDS_YOU:
            dialog = read_dialog(self.tail(claim.task), pane.activity)
            return limit_in_error(" ".join(dialog.question.screen), pane.activity) if dialog.is_about_a_limit else None
        if pane is None or not (claim.state is State.EXITED or (claim.state is State.IDLE and not is_preset)):
            return None
        # What it printed before it was last told something is over.
        rows, echo = own_rows(self.tail(claim.task)), run.news.partition("\n")[0][:_ECHO_LENGTH]
        told_at = max((number for number, row in enumerate(rows) if echo and echo in row), default=-1)
        return limit_in_pane(rows[told_at + 1 :], pane.activity) if claim.exit_code or not is_preset else None

    def _question(self, stored: Questions, claim: Claim, seen: AgentReport, *, is_preset: bool) -> AgentQuestion | None:
        """Return the dialog that the agent is stuck at, or else what it has asked since it was last told anything."""
        kept, pane = stored.kept_dialog(), self.panes.get(claim.task)
        if pane and not pane.dead:
            asks = claim.state is State.NEEDS_YOU
            dialog = read_dialog(self.tail(claim.task), time.time()).question if asks else None
            if dialog != kept:
                with contextlib.suppress(Refused, OSError):  # In an agent's sandbox, looking may be all that works.
                    stored.keep_dialog(dialog)
            dialog = kept if dialog == kept else dialog
        elif claim.state is State.EXITED:  # A program that gave up waiting leaves its question as its last words.
            rows = own_rows(self.tail(claim.task))
            asked = not is_preset and shows_dialog(rows)
            dialog = read_dialog(rows, pane.activity).question if pane and asked else None
        else:
            dialog = kept if kept and seen.at <= kept.asked_at else None
        try:
            return dialog or next(iter(stored.waiting(since=seen.prompted_at)), None) or _asked_in_words(claim, seen)
        except Refused as error:
            return AgentQuestion(f"Its questions cannot be read: {error}")

    def _live_state(self, task: str, pane: Pane, folder: Path, seen: AgentReport) -> State:
        tail = self.tail(task)
        program = program_in(pane, folder, tail)
        if program is None:
            return live_state(tail, pane.activity, (seen.state, seen.at) if seen.state else None, time.time())
        state = preset_state(program, seen, tail, pane.activity, time.time())
        return State.WORKING if state is State.IDLE and (folder / OPENING_FILE).exists() else state


def _asked_in_words(claim: Claim, seen: AgentReport) -> AgentQuestion | None:
    """Whatever its brief says, a model may simply end its turn with a question."""
    at_rest = claim.state is State.IDLE or claim.exit_code == 0
    ending = seen.reply.strip().split("\n\n")[-_PARAGRAPHS_READ:]
    asking = [number for number, text in enumerate(ending) if re.search(r"[?？]\W*$", text, re.M)]
    if at_rest and asking and claim.phase in AT_WORK and not claim.has_news:
        return AgentQuestion("\n\n".join(ending[asking[0] :])[:_LONGEST_REPLY], asked_at=seen.at)
    return None


def own_rows(tail: list[str]) -> list[str]:
    """Return what the program printed, without the line that tmux adds to a dead pane."""
    return [row for row in tail if row and not row.startswith("Pane is dead")]


def _phase(snapshot: Snapshot, id: str, run: Run | None) -> str:
    if run:
        return f"{run.step}…" if run.step else run.phase.value
    task = snapshot.backlog.tasks.get(id)
    if task and task.plan_approved_at:
        return Phase.IMPLEMENTING.value
    return "planned" if id in snapshot.plans else ""


def _state_without_agent(pane: Pane | None, lock: Lock | None, run: Run | None) -> State:
    """Return the state of a claim that has no living pane."""
    if pane:
        return State.CRASHED if pane.status is None else State.EXITED
    if lock and not lock.here:
        return State.ELSEWHERE
    if run and run.exit_code >= 0:
        return State.EXITED
    if run and run.phase is Phase.IN_REVIEW:
        return State.UNSEEN  # Its agent was closed when the pull request was opened.
    if lock and lock.liveness() is Liveness.DEAD:
        return State.CRASHED
    return State.UNSEEN if run else State.ELSEWHERE


def hook_says_asking(project: Project, pane: Pane) -> bool:
    """Say whether a hook reported a question, and the pane has not moved on since."""
    seen = observe(Runs(project).agent_folder(pane.task))
    report = (seen.state, seen.at) if seen.state else None
    return live_state([], pane.activity, report, time.time()) is State.NEEDS_YOU
