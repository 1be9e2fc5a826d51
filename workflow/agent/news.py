"""Getting news to a task's agent: an approval, review comments, a failing test or a merge conflict."""

from dataclasses import dataclass, replace
from enum import Enum

from ...store.errors import Refused
from ...store.files import exclusive
from ...store.state.runs import Run
from ...store.styled_text import Tone
from ..asking import Asker
from ..context import Context
from ..lifecycle import locking
from .pane_input import at_a_shell, deliver
from .panes import find_panes
from .restart import Restarted, has_ended, restart

PATIENCE_SECONDS = 4


class Delivery(Enum):
    SUBMITTED = "submitted"
    WAITING = "waiting"  # The news is kept until the agent is at an empty prompt.
    RESTARTED = "restarted"
    NOT_RESTARTED = "not restarted"  # The agent has ended and could not be started; the asker was told why.
    NO_AGENT = "no agent"
    CALLER = "caller"  # The agent itself ran the command, so it reads the command's output.


_SENTENCES = {
    Delivery.SUBMITTED: "Its agent was told.",
    Delivery.WAITING: (
        "Its agent is not at its prompt; an open board tells it once it is, and so does `aitboard recover`."
    ),
    Delivery.NO_AGENT: "It has no agent in tmux here to tell.",
}


@dataclass(frozen=True, slots=True)
class Told:
    """What became of a task's news."""

    delivery: Delivery
    restarted: Restarted | None = None

    def __str__(self) -> str:
        return str(self.restarted or _SENTENCES.get(self.delivery, ""))


def with_news(run: Run, text: str) -> Run:
    """Return the run with `text` added after any news that its agent has not had yet."""
    waiting = run.news if run.undelivered else ""
    return replace(run, news=waiting if text in waiting else f"{waiting}\n\n{text}".strip(), undelivered=True)


def post(context: Context, task: str, text: str) -> None:
    """Keep `text` for the task's agent. A task that was not claimed in this checkout has no agent to keep it for."""
    with exclusive(context.project.state / "news.lock"):
        if run := context.runs.get(task):
            context.runs.change(task, news=with_news(run, text).news, undelivered=True)


def tell(context: Context, asker: Asker, task: str) -> Told:
    """Get the task's news to its agent. It is typed at its prompt, or the agent is started again if it has ended."""
    snapshot = context.reader.read()
    pane, run = find_panes(snapshot).get(task), snapshot.runs.get(task)
    if has_ended(snapshot.locks.held.get(task), pane) and (pane or (run and run.agent)):
        try:
            return Told(Delivery.RESTARTED, restart(context, asker, task))
        except Refused as error:
            asker.note(f"Its agent has ended, and could not be started again: {error}", Tone.WARN)
            return Told(Delivery.NOT_RESTARTED)
    itself = pane is not None and pane.pid == locking.caller_process().pid
    if pane is None or itself or at_a_shell(pane):
        context.runs.change(task, undelivered=False)
        return Told(Delivery.CALLER if itself else Delivery.NO_AGENT)
    asker.progress("Telling the agent")
    return Told(Delivery.SUBMITTED if deliver(context, task, pane, PATIENCE_SECONDS) else Delivery.WAITING)
