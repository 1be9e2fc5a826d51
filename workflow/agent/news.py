"""Getting news to a task's agent: an approval, review comments, a failing test or a merge conflict."""

from dataclasses import dataclass
from enum import Enum

from ...store.errors import Refused
from ...store.snapshot import Snapshot, SnapshotReader
from ...store.state.agent_records import read_agent_record
from ...store.styled_text import Tone
from .. import locking
from ..asking import Asker
from ..context import Context
from ..tmux import Pane
from .inbox import post, waiting_news, with_news
from .pane_input import at_a_shell, deliver
from .panes import Claim, ClaimReader, find_panes
from .presets.registry import PROGRAMS
from .presets.reports import report_rest
from .prompts import Prompt, settled_prompt
from .restart import Restarted, has_ended, restart, resume_unasked
from .states import State, looks_busy

__all__ = ["PATIENCE_SECONDS", "Delivery", "Told", "pass_on", "post", "resume", "tell", "with_news"]

PATIENCE_SECONDS = 4


class Delivery(Enum):
    SUBMITTED = "submitted"
    NEXT_TURN = "next turn"  # A headless agent gets the news when its turn ends.
    WAITING = "waiting"  # The news is kept until the agent is at an empty prompt.
    RESTARTED = "restarted"
    NOT_RESTARTED = "not restarted"  # The agent has ended and could not be started; the asker was told why.
    BY_THE_QUEUE = "by the queue"  # The runner starts the agent again, with the run's own environment and terms.
    NO_AGENT = "no agent"
    CALLER = "caller"  # The agent itself ran the command, so it reads the command's output.


_SENTENCES = {
    Delivery.SUBMITTED: "Its agent was told.",
    Delivery.WAITING: (
        "Its agent is not at its prompt; an open board tells it once it is, and so does `aitboard recover`."
    ),
    Delivery.NEXT_TURN: "Its agent runs headless, and is told when its turn ends.",
    Delivery.BY_THE_QUEUE: "The queue starts its agent again.",
    Delivery.NO_AGENT: "It has no agent in tmux here to tell.",
}


@dataclass(frozen=True, slots=True)
class Told:
    """What became of a task's news."""

    delivery: Delivery
    restarted: Restarted | None = None

    def __str__(self) -> str:
        return str(self.restarted or _SENTENCES.get(self.delivery, ""))


def tell(context: Context, asker: Asker, task: str) -> Told:
    """Get the task's news to its agent. It is typed at its prompt, or the agent is started again if it has ended."""
    snapshot = context.reader.read()
    pane, run = find_panes(snapshot).get(task), snapshot.runs.get(task)
    if has_ended(snapshot.locks.held.get(task), pane) and (pane or (run and run.agent)):
        try:
            return Told(Delivery.RESTARTED, restart(_as_it_ran(context, task), asker, task))
        except Refused as error:
            asker.note(f"Its agent has ended, and could not be started again: {error}", Tone.WARN)
            return Told(Delivery.NOT_RESTARTED)
    itself = pane is not None and pane.pid == locking.caller_process().pid
    if pane is None or itself or at_a_shell(pane):
        context.runs.change(task, undelivered=False)
        return Told(Delivery.CALLER if itself else Delivery.NO_AGENT)
    if (record := read_agent_record(context.runs.agent_folder(task))) and record.headless:
        return Told(Delivery.NEXT_TURN)
    asker.progress("Telling the agent")
    return Told(Delivery.SUBMITTED if deliver(context, task, pane, PATIENCE_SECONDS) else Delivery.WAITING)


def resume(context: Context, asker: Asker, task: str, text: str = "") -> Told:
    """Take the agent's conversation on with `text` and any other news, after a limit, an outage or a question.

    A preset's program that shows a dialog, or is trying again by itself, can take no message, so it is replaced.
    """
    if text:
        post(context, task, text)
    snapshot, reader, folder = context.reader.read(), ClaimReader(), context.runs.agent_folder(task)
    claim = next((claim for claim in reader.read(snapshot) if claim.task == task), None)
    pane, record = reader.panes.get(task), read_agent_record(folder)
    if claim and pane and not pane.dead and record and record.program and not record.headless:
        if claim.limit:
            report_rest(folder)  # The limit is over, even if the news has to wait.
        if (claim.question and claim.question.dialog) or (claim.limit and not _is_at_rest(pane, record.program)):
            return Told(Delivery.RESTARTED, restart(_as_it_ran(context, task), asker, task, force=True))
    return tell(context, asker, task)


def _is_at_rest(pane: Pane, program: str) -> bool:
    at_prompt = settled_prompt(pane, PROGRAMS[program]) in (Prompt.EMPTY, Prompt.DRAFT)
    return at_prompt and not looks_busy(pane.server.tail(pane.id))


def pass_on(context: Context, snapshot: Snapshot, claim: Claim, pane: Pane | None) -> bool:
    """Give waiting news to an agent that is at rest, and say whether that was done. Call it as often as you like."""
    run = snapshot.runs.get(claim.task)
    if run is None or not run.undelivered or run.step or pane is None or claim.question:
        return False
    if not pane.dead:
        return claim.state in (State.IDLE, State.FAILED) and deliver(context, claim.task, pane)
    if not claim.headless or pane.status != 0 or not waiting_news(context, claim.task):
        return False
    # The news came just as the last turn of a headless agent ended.
    try:
        resume_unasked(_as_it_ran(context, claim.task), claim.task)
    except Refused:  # Another step has the task, or the launch failed and the claim now shows as crashed.
        return False
    return True


def _as_it_ran(context: Context, task: str) -> Context:
    """Return a context under which a headless agent is started headless again, whatever the caller's profile."""
    record = read_agent_record(context.runs.agent_folder(task))
    return Context(SnapshotReader(context.project, record.profile)) if record and record.headless else context
