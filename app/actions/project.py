"""These actions concern the project as a whole, and its locks."""

from dataclasses import replace
from functools import partial

from ...store.formats.conclusions import Conclusion
from ...store.formats.ids import id_order
from ...store.formats.task import Status, Task
from ...store.snapshot import Snapshot
from ...store.state.theme_choice import choose_theme
from ...store.styled_text import Line, Tone, line, muted
from ...store.text import comma_list
from ...styles.themes import DARK, LIGHT
from ...workflow import conclude, locking
from ...workflow.agent.notify import TRIAL_PASSED, try_notify_command
from ...workflow.asking import NO, YES, Asker, Choice, Question, Topic
from ...workflow.project.doctor import Health, examine
from ...workflow.project.sync import sync
from ...workflow.recovery import interrupted, recover
from ..controller import BoardController
from ..screens.dialogs import FieldsDialog
from ..screens.reader import TaskReaderScreen, open_reader

_HEALTH_TONES = {Health.PROBLEM: Tone.BAD, Health.NOTE: Tone.WARN, Health.OK: Tone.GOOD}


def synchronize(controller: BoardController) -> None:
    controller.jobs.run("Syncing", lambda asker: sync(controller.context, asker))


def refresh(controller: BoardController) -> None:
    controller.monitor.refresh()
    controller.app.say("Reading everything again.")
    offer_recovery(controller)


def offer_recovery(controller: BoardController) -> None:
    def work(asker: Asker) -> str:
        return "\n".join(str(recover(controller.context, asker, run)) for run in interrupted(controller.context))

    controller.jobs.run("Recovering", work, quietly=True)


def switch_theme(controller: BoardController) -> None:
    app = controller.app
    name = app.theme = LIGHT.name if app.theme == DARK.name else DARK.name
    app.follow_state()
    controller.jobs.in_order(lambda _: choose_theme(controller.context.project, name))


def show_doctor(controller: BoardController) -> None:
    def gather(_: Snapshot) -> list[Line]:
        worst_first = sorted(examine(controller.context), key=lambda each: list(_HEALTH_TONES).index(each.health))
        return [
            line((f"{each.health:<8} {each.area:<9}  ", _HEALTH_TONES[each.health]), each.text) for each in worst_first
        ]

    open_reader(controller, "Doctor: what aitboard depends on", gather)


def record_conclusion(controller: BoardController, key: str) -> None:
    """Start from the answer or the approval that was just given, or else from the selected task."""
    task, controller.just_settled = controller.just_settled or key, ""
    controller.jobs.look(lambda _: conclude.draft_for(controller.context, task), partial(_ask_conclusion, controller))


def _ask_conclusion(controller: BoardController, draft: Conclusion) -> None:
    def save(values: list[str]) -> None:
        subject, decision, rationale, files, valid_for = values
        wanted = replace(
            draft,
            subject=subject,
            decision=decision,
            rationale=rationale,
            files=tuple(comma_list(files)),
            valid_for=valid_for.strip(),
        )
        controller.jobs.run("Recording the conclusion", lambda a: conclude.record(controller.context, a, wanted), saved)

    def saved(record: Conclusion) -> None:
        controller.app.say(f"Recorded {record.path}.")
        dialog.finish(record.path)

    fields = {
        "Subject": "the question, such as: where are sessions stored?",
        "Decision": "the answer",
        "Reason": "",
        "Rests on": "committed files, such as lib/auth.py, Makefile",
        "Valid for": "such as 30d; if empty, until those files change",
    }
    texts = draft.subject, draft.decision, draft.rationale, ", ".join(draft.files)
    dialog = FieldsDialog("Record a conclusion", fields, save, texts)
    controller.open(dialog)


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


def show_locks(controller: BoardController) -> None:
    def gather(snapshot: Snapshot) -> list[Line]:
        locks, tasks = snapshot.locks, snapshot.backlog.tasks
        lines = [line((f"The locks could not be confirmed: {locks.error}", Tone.WARN))] if locks.error else []
        for id in sorted(locks.held, key=id_order):
            held, task = locks.held[id], tasks.get(id)
            lines.append(line((f"t{id} ", Tone.ACCENT), task.title if task else "", target=task))
            lines.append(muted(f"locked by {held.problem or held} ({held.liveness()})", 2))
        return lines or [muted("No task is locked.")]

    open_reader(controller, "Locks", gather, TaskReaderScreen(None))


def try_notifying(controller: BoardController) -> None:
    def work(asker: Asker) -> str:
        try_notify_command(controller.context.reader.read_tasks_only(), asker)
        return TRIAL_PASSED

    controller.jobs.run("Trying notify_command", work)
