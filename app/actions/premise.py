"""One key opts a task in to the premise check, opts it out, or restores a baseline that another tool dropped."""

from ...checks.staleness.inferred import Inferred
from ...checks.staleness.premise_facts import check_premise
from ...checks.staleness.premise_result import Skip
from ...store.errors import Refused
from ...store.formats.task import Task
from ...store.styled_text import line
from ...workflow.asking import NO, YES, Asker, Choice, Question, Topic
from ...workflow.backlog import opt_in
from ...workflow.context import Context
from ..controller import BoardController
from ..screens.adopt import AdoptDialog

_RESTORE = "restore"


def opt(controller: BoardController, task: Task) -> None:
    context = controller.context
    if task.baseline:
        controller.jobs.run(f"Opting t{task.id} out", lambda asker: _offer_opt_out(context, asker, task))
        return

    def look(asker: Asker) -> object:
        snapshot = context.reader.read()
        premise = check_premise(context.code, snapshot.code_head, task)
        if premise.skip is Skip.BASELINE_DROPPED:
            return _offer_restoring(context, asker, task)
        if not opt_in.may_adopt(premise):
            raise Refused(premise.reason)
        view = opt_in.inferred_view(context, snapshot, task)
        if not view.files and not task.references and not task.verifies:
            raise Refused(f"it names no file of this repository: add some with `aitboard update {task.id} --file-ref`")
        return view

    def go_on(result: object) -> None:
        if isinstance(result, Inferred):
            _offer_adopting(controller, task, result)
        elif result:
            controller.app.say(str(result))

    controller.jobs.run(f"Adopting the premise of t{task.id}", look, go_on)


def _offer_adopting(controller: BoardController, task: Task, view: Inferred) -> None:
    dialog = AdoptDialog(task, view)

    def adopt(commit: str | None) -> None:
        if commit and commit != NO:
            controller.jobs.run(
                f"Opting t{task.id} in",
                lambda asker: opt_in.adopt(controller.context, asker, task, dialog.ticked, commit),
            )

    controller.open(dialog, adopt)


def _offer_opt_out(context: Context, asker: Asker, task: Task) -> opt_in.OptedOut | None:
    lines = [line("Its baseline is removed, so a pick no longer asks about stale evidence. Its references stay.")]
    question = Question(Topic.MENU, f"Opting t{task.id} out", lines, [Choice(YES, "Opt out"), Choice(NO, "Not now")])
    return opt_in.opt_out(context, asker, task) if asker.ask(question) == YES else None


def _offer_restoring(context: Context, asker: Asker, task: Task) -> opt_in.BaselinesRestored | opt_in.OptedOut | None:
    lines = [line("Another tool rewrote this task and dropped its baseline, so a pick no longer checks it.")]
    choices = [
        Choice(_RESTORE, "Restore the baseline", "as git last saw it"),
        Choice(YES, "Opt out", "and do not mention it again"),
        Choice(NO, "Not now"),
    ]
    answer = asker.ask(Question(Topic.MENU, f"The baseline of t{task.id}", lines, choices))
    if answer == _RESTORE:
        return opt_in.restore_baselines(context, asker, [task.id])
    return opt_in.opt_out(context, asker, task) if answer == YES else None
