"""Getting news to a task's agent: an approval, a request for changes, or a merge conflict."""

from ...store.errors import Refused
from ...store.styled_text import Tone
from ..asking import Asker
from ..context import Context
from ..lifecycle import locking
from .pane_input import at_a_shell, deliver
from .panes import find_panes
from .restart import has_ended, restart

PATIENCE_SECONDS = 4


def tell(context: Context, asker: Asker, task: str) -> str:
    """Get the task's news to its agent: typed at its prompt, or in a new brief if it has ended."""
    snapshot = context.reader.read()
    pane, run = find_panes(snapshot).get(task), snapshot.runs.get(task)
    if has_ended(snapshot.locks.held.get(task), pane) and (pane or (run and run.agent)):
        try:
            return restart(context, asker, task)
        except Refused as error:
            asker.note(f"Its agent has ended, and could not be started again: {error}", Tone.WARN)
            return ""
    itself = pane is not None and pane.pid == locking.caller_process().pid
    if pane is None or itself or at_a_shell(pane):
        context.runs.change(task, undelivered=False)
        return "" if itself else "It has no agent in tmux here to tell."
    asker.progress("Telling the agent")
    if deliver(context, task, pane, PATIENCE_SECONDS):
        return "Its agent was told."
    return "Its agent is not at its prompt; an open board tells it once it is, and so does `aitboard recover`."
