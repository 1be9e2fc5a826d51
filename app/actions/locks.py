"""Actions that take, release and list locks."""

from ...store.formats.ids import id_order
from ...store.formats.task import Status, Task
from ...store.snapshot import Snapshot
from ...store.styled_text import Line, Tone, line, muted
from ...workflow import locking
from ...workflow.asking import NO, YES, Asker, Choice, Question, Topic
from ..controller import BoardController
from ..screens.reader import TaskReaderScreen, open_reader


def lock(controller: BoardController, task: Task) -> None:
    context = controller.context

    def work(_: Asker) -> str:
        locking.acquire(context, task.id, context.email(context.reader.read()), locking.caller_process())
        return f"t{task.id} is locked."

    controller.jobs.run(f"Locking t{task.id}", work)


def unlock(controller: BoardController, task: Task) -> None:
    """Release the lock that the user was shown, whoever holds it. One that has changed hands since is kept."""
    context = controller.context

    def work(asker: Asker) -> str:
        snapshot = context.reader.read_with_origin()
        locking.require_reachable(context, snapshot)
        if (held := snapshot.locks.held.get(task.id)) is None:
            return f"t{task.id} was not locked."
        lines = [line(f"It is locked by {held.problem or held} ({held.liveness()}).")]
        if task.status is Status.IMPLEMENTING:
            lines.append(muted("It stays Implementing, and so in flight, until it is landed or aborted."))
        choices = [Choice(YES, "Release the lock"), Choice(NO, "Not now")]
        if asker.ask(Question(Topic.MENU, f"Unlocking t{task.id}", lines, choices)) != YES:
            return ""
        locking.release_seen(context, task.id, locking.as_seen(held))
        return (
            f"t{task.id} is {'still locked' if task.id in context.locks.read(ask_origin=False).held else 'unlocked'}."
        )

    controller.jobs.run(f"Unlocking t{task.id}", work)


def show_all(controller: BoardController) -> None:
    def gather(snapshot: Snapshot) -> list[Line]:
        locks, tasks = snapshot.locks, snapshot.backlog.tasks
        lines = [line((f"The locks could not be confirmed: {locks.error}", Tone.WARN))] if locks.error else []
        for id in sorted(locks.held, key=id_order):
            held, task = locks.held[id], tasks.get(id)
            lines.append(line((f"t{id} ", Tone.ACCENT), task.title if task else "", target=task))
            lines.append(muted(f"locked by {held.problem or held} ({held.liveness()})", 2))
        return lines or [muted("No task is locked.")]

    open_reader(controller, "Locks", gather, TaskReaderScreen(None))
