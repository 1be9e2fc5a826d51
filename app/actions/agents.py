"""These actions start an agent, talk to it, and approve its plan."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...store.formats.task import Task
from ...store.styled_text import BLANK, line, muted
from ...widgets.prose import prose_lines
from ...workflow.agent import pane_input, questions
from ...workflow.agent.choosing import choosable_presets
from ...workflow.agent.news import resume
from ...workflow.agent.restart import restart
from ...workflow.asking import NO, Asker, Choice, Question, Topic
from ...workflow.flight.claim_text import question_lines
from ...workflow.pick import approve
from ...workflow.pick.approval_question import PlanAnswer, approval_question
from ...workflow.pick.pick import pick
from ...workflow.pick.result import PickOptions, PickOutcome
from ...workflow.queue.control import add_to_queue
from ...workflow.queue.wording import queued_text
from ...workflow.triage.rulings import close_as_obsolete
from ..controller import BoardController
from ..screens.dialogs import PromptDialog, QuestionDialog, TextDialog

_RESUME, _FRESH, _OWN_WORDS, _ITS_PANE = "resume", "fresh", "own words", "its pane"
_SHORT_QUESTION = 400


def pick_tasks(controller: BoardController, tasks: Sequence[Task], agent: str = "") -> None:
    """Pick the tasks one after another, so that each is checked against those before it."""

    def work(asker: Asker) -> str:
        picked = pick(controller.context, asker, task.id, PickOptions(agent, close=close_as_obsolete))
        if picked.outcome is not PickOutcome.RUNNING or tasks[1:]:
            return picked.message
        pane_input.jump(controller.context.reader.read(), asker, picked.task)
        return ""

    def go_on(message: str) -> None:
        controller.app.say(message)
        pick_tasks(controller, tasks[1:], agent)

    if tasks and controller.have_ids(tasks):
        task = tasks[0]
        controller.jobs.run(f"Picking t{task.id}", work, go_on, task=task.id)


def pick_with(controller: BoardController, task: Task) -> None:
    """Ask for an installed preset and a model, then pick the task with them."""

    def ask_agent(presets: list[str]) -> None:
        choices = [*(Choice(preset, preset) for preset in presets), Choice(NO, "Do not pick it")]
        question = Question(Topic.MENU, f"Which agent works on t{task.id}?", [line(task.title)], choices)
        controller.open(QuestionDialog(question, task.id), ask_model)

    async def ask_model(preset: str | None) -> None:
        if preset and preset != NO:
            hint = f"Type a model's name as {preset} knows it, or nothing for its usual one."
            controller.open(PromptDialog(f"The model for t{task.id}", hint), partial(start, preset))
            await controller.opened()

    def start(preset: str, model: str | None) -> None:
        if model is not None:
            pick_tasks(controller, [task], f"{preset}/{model.strip()}")

    controller.jobs.run("Looking for agents", lambda _: choosable_presets(), ask_agent)


def jump(controller: BoardController, task: Task) -> None:
    controller.jobs.run(
        f"Going to t{task.id}", lambda asker: pane_input.jump(controller.context.reader.read(), asker, task.id)
    )


def send(controller: BoardController, task: Task) -> None:
    def typed(text: str | None) -> None:
        if text is not None:
            name = f"Telling t{task.id}"
            controller.jobs.run(
                name, lambda asker: pane_input.send_line(controller.context.reader.read(), asker, task.id, text)
            )

    claim = controller.app.state.claims.get(task.id)
    if claim and claim.has_pane:
        controller.open(TextDialog(f"A message for the agent of t{task.id}", "It is typed at its prompt."), typed)
    else:
        controller.app.say(f"t{task.id} has no agent in tmux here.")


def answer(controller: BoardController, task: Task) -> None:
    """Offer the agent's choices, and a box for any other answer. With no choices, the box opens at once."""
    claim = controller.app.state.claims.get(task.id)
    if claim is None or (asked := claim.question) is None:
        return controller.app.say(f"The agent of t{task.id} has no open question.")
    title, lines = f"t{task.id} {task.title} asks", question_lines(replace(asked, choices=()))

    def give(text: str | None) -> None:
        if text and text.strip():
            work = partial(questions.answer, controller.context, task_id=task.id, text=text, shown=asked)
            then = None if asked.dialog else partial(_offer_conclusion, controller, task)
            controller.jobs.run(f"Answering t{task.id}", work, then, task.id)

    def ask_for_words() -> None:
        kept = muted("Your answer is committed with the task's record.")
        controller.open(TextDialog(title, [*lines, BLANK, kept], does="answer"), give)

    async def chosen(id: str | None) -> None:
        if id == _OWN_WORDS:
            ask_for_words()
            await controller.opened()
        elif id == _ITS_PANE:
            jump(controller, task)
        elif id:
            give(asked.choices[int(id)])

    if not (asked.choices or asked.dialog) and len(asked.text) < _SHORT_QUESTION and len(lines) < 6:
        return ask_for_words()
    choices = [Choice(str(number), text) for number, text in enumerate(asked.choices)]
    choices.append(Choice(_OWN_WORDS, "Answer in your own words…"))
    choices += [Choice(_ITS_PANE, "Go to its pane")] if asked.dialog and not claim.has_ended else []
    controller.open(QuestionDialog(Question(Topic.MENU, title, lines, choices), task.id), chosen)


def review_plan(controller: BoardController, task: Task) -> None:
    context = controller.context

    def read(_: Asker) -> tuple[Question, str]:
        snapshot = context.reader.read()
        plan, question = approve.require_plan(snapshot, task), approval_question(context, snapshot, task)
        text = [*([BLANK] if question.lines else []), *prose_lines(plan.body)]
        return replace(question, more=[*text, *question.more]), plan.digest

    def typed(text: str | None) -> None:
        if text and text.strip():
            name = f"Asking for changes to t{task.id}"
            controller.jobs.run(name, lambda asker: approve.request_changes(context, asker, task.id, text))

    async def answered(digest: str, answer: str | None) -> None:
        if answer in (PlanAnswer.APPROVE, PlanAnswer.STOP):
            work = partial(approve.approve, context, task_id=task.id, stop=answer == PlanAnswer.STOP, digest=digest)
            then = partial(_offer_conclusion, controller, task)
            controller.jobs.run(f"Approving the plan of t{task.id}", work, then, task.id)
        elif answer == PlanAnswer.REVISE:
            # Opened here and not by a job, so that what is typed next goes to the box and not to the board.
            controller.open(TextDialog(f"Changes to the plan of t{task.id}", "What should the agent change?"), typed)
            await controller.opened()

    def ask(found: tuple[Question, str]) -> None:
        controller.open(QuestionDialog(found[0], task.id), partial(answered, found[1]))

    controller.jobs.run(f"Reading the plan of t{task.id}", read, ask)


def _offer_conclusion(controller: BoardController, task: Task, result: object) -> None:
    controller.just_settled = task.id
    controller.app.say(f"{result} {controller.app.key_names.written('record_conclusion')} keeps it as a conclusion.")


def restart_agent(controller: BoardController, task: Task) -> None:
    """Start an agent that has ended again. One that still runs is replaced only if the user says so."""

    def start(*, force: bool = False, fresh: bool = False) -> None:
        work = partial(restart, controller.context, task_id=task.id, force=force, fresh=fresh)
        controller.jobs.run(f"Restarting t{task.id}", work)

    def answered(answer: str | None) -> None:
        if answer in (_RESUME, _FRESH):
            start(force=True, fresh=answer == _FRESH)

    claim = controller.app.state.claims.get(task.id)
    if claim and claim.limit:
        work = partial(resume, controller.context, task=task.id, text=f"Carry on with task t{task.id}.")
        return controller.jobs.run(f"Resuming t{task.id}", work)
    if claim is None or not claim.has_pane or claim.has_ended:
        return start()
    choices = [
        Choice(NO, "Leave it running"),
        Choice(_RESUME, "Restart it", "it keeps its conversation where its program can"),
        Choice(_FRESH, "Restart it afresh", "it has only its brief and the files"),
    ]
    question = Question(Topic.RESTART, f"The agent of t{task.id} is still running", [line(task.title)], choices)
    controller.open(QuestionDialog(question, task.id), answered)


def enqueue(controller: BoardController, tasks: list[Task]) -> None:
    names = controller.app.key_names
    if not controller.have_ids(tasks):
        return
    how_to_run = f"{names.written('queue')} shows the queue, and {names.written('run_queue')} there starts it."
    controller.jobs.in_order(
        lambda _: queued_text(add_to_queue(controller.context, [task.id for task in tasks]), how_to_run)
    )
