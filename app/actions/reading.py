"""These actions gather something, and show it on a page of its own."""

import time

from ...checks import conclusions
from ...checks.admission.result import Overlap
from ...checks.admission.suggest import suggest, suggestion_lines
from ...checks.conclusions import Standing
from ...checks.redundancy.report import done_label, done_lines
from ...checks.redundancy.result import Duplicate
from ...checks.staleness.premise_result import Evidence
from ...store.clock import stamp
from ...store.formats.references import split_baseline
from ...store.formats.task import Problem, Task
from ...store.snapshot import Snapshot
from ...store.styled_text import BLANK, Line, Tone, diff_lines, line, muted
from ...store.vcs.history.diffs import before_all
from ...store.vcs.history.diffs import patch as patch_between
from ...store.vcs.history.index import Commit
from ...widgets.panels import details_lines
from ...widgets.prose import prose_lines
from ...workflow import conclude
from ...workflow.asking import NO, YES, Asker, Choice, Question, Topic
from ...workflow.backlog.dependencies import dependency_tree, tree_lines
from ...workflow.backlog.details import details, finished_details, task_line
from ...workflow.worktree import diffs
from ..controller import BoardController, action_function
from ..help import help_lines
from ..screens.page import Page
from ..screens.reader import ReaderScreen, TaskReaderScreen, open_reader

_SUGGESTIONS = 5


def show_help(controller: BoardController) -> None:
    screen = controller.app.screen
    if isinstance(screen, ReaderScreen) and screen.heading == "Help":
        screen.action_back()
    else:
        lines = help_lines(controller.app.key_names, screen.KEYS if isinstance(screen, Page) else Page.KEYS)
        controller.open(ReaderScreen("Help", lines))


def show_messages(controller: BoardController) -> None:
    controller.open(ReaderScreen("Messages, newest first", controller.app.messages.history()))


def show_details(controller: BoardController, key: str) -> None:
    landed = controller.app.state.landed.get(key)
    entry = controller.app.state.entry(key)

    def gather(snapshot: Snapshot) -> list[Line]:
        current = snapshot.backlog.entry(key)
        if isinstance(current, Task):
            return details_lines(details(controller.context, snapshot, current))
        if landed and not current:
            return details_lines(finished_details(snapshot, landed))
        return [muted(str(current or "It is no longer a live task."))]

    if isinstance(entry, Task):
        title = f"t{entry.id} {entry.title}" if entry.id else entry.title
        open_reader(controller, title, gather, TaskReaderScreen(key))
    elif entry:
        show_problem(controller, entry)
    else:
        controller.app.say(f"t{key} has no task file in this checkout." if key else "No task is selected.")


def show_problem(controller: BoardController, problem: Problem) -> None:
    lines = [line((str(problem), Tone.BAD)), BLANK, line("aitboard leaves this file as it is until it can be read.")]
    screen = controller.app.screen
    if not (isinstance(screen, TaskReaderScreen) and screen.subject == problem.key):
        open_reader(controller, problem.title, lambda _: lines, TaskReaderScreen(problem.key))


def suggestions(controller: BoardController) -> None:
    def gather(_: Snapshot) -> list[Line]:
        survey = controller.context.admission.survey(controller.context.reader.read_with_origin())
        return suggestion_lines(suggest(survey, _SUGGESTIONS, controller.app.state.all_redundant()))

    open_reader(controller, "What to start next", gather, TaskReaderScreen(None))


def all_conclusions(controller: BoardController) -> None:
    def gather(snapshot: Snapshot) -> list[Line]:
        records = snapshot.conclusions.standing().values()
        standings = [conclusions.check(snapshot, record, time.time()) for record in records]
        lines = [text for standing in standings for text in (*conclusions.standing_lines(standing), BLANK)]
        lines += [line((str(problem), Tone.BAD)) for problem in snapshot.conclusions.problems]
        return lines or [muted("None yet. Agents and people keep one with `aitboard conclusion record`.")]

    open_reader(controller, "Standing conclusions", gather)


def follow_link(controller: BoardController, target: object, key: str | None) -> None:
    """Open what the row under the cursor points at. `key` is the task that the row is about."""
    tasks = controller.snapshot.backlog.tasks
    if isinstance(target, Evidence):
        _evidence(controller, target, tasks.get(key or ""))
    elif isinstance(target, Standing):
        _review(controller, target)
    elif isinstance(target, Task):
        show_details(controller, target.key)
    elif isinstance(target, Duplicate):
        show_details(controller, target.task)
    elif isinstance(target, Commit):
        _commit(controller, target.subject, [], target, key)
    elif isinstance(target, Overlap):
        controller.run("assess", key)


def show_changes(controller: BoardController, task: Task) -> None:
    """Review a task's work or, if it looks done, show the commit. The key that closes it works there too."""
    found = controller.app.state.redundancy(task)
    if found and (done := found.done) and done.likely:
        title = f"t{task.id} {task.title} · {done_label(done)}"
        _commit(controller, title, [*done_lines(done), BLANK], next(iter(done.commits), None), task.id)
    else:
        action_function("landing.review")(controller, task)


def _commit(controller: BoardController, title: str, above: list[Line], commit: Commit | None, key: str | None) -> None:
    def gather(snapshot: Snapshot) -> list[Line]:
        git = snapshot.project.git
        return [*above, *(diff_lines(patch_between(git, [before_all(git, [commit.id]), commit.id])) if commit else ())]

    open_reader(controller, title, gather, TaskReaderScreen(key))


def _evidence(controller: BoardController, row: Evidence, task: Task | None) -> None:
    baseline = split_baseline(task.baseline)[0] if task else ""

    def gather(snapshot: Snapshot) -> list[Line]:
        commits = [
            line((f"{commit.id[:7]} ", Tone.ACCENT), (f"{stamp(commit.time)} ", Tone.MUTED), commit.subject)
            for commit in row.commits
        ]
        patch = diffs.evidence_diff(snapshot.project.git, row, baseline or None, snapshot.code_head)
        return [*commits, BLANK, *(diff_lines(patch) if patch else [muted("These commits cancel each other out.")])]

    open_reader(controller, f"{row.kind} {row.path}", gather)


def _review(controller: BoardController, standing: Standing) -> None:
    record = standing.conclusion
    if record is None:
        return

    def work(asker: Asker) -> str:
        snapshot = controller.context.reader.read()
        patch = diffs.conclusion_diff(snapshot.project.git, standing)
        lines = [*conclusions.standing_lines(standing)[1:], BLANK, *prose_lines(record.rationale)]
        lines += [muted(f"note: {note}") for note in record.notes]
        consults = conclude.review_kind(snapshot, standing) is conclude.Review.CONSULT
        choices = [
            *([Choice(YES, "Consult an agent", "it gets this, and the diff")] if consults else []),
            Choice(NO, "Close"),
        ]
        question = Question(
            Topic.MENU, record.subject, lines, choices, more=[BLANK, *diff_lines(patch)] if patch else []
        )
        if asker.ask(question) != YES:
            return ""
        return str(conclude.consult(controller.context, asker, snapshot, record.subject, standing))

    controller.jobs.run("Reviewing a conclusion", work)


def show_tree(controller: BoardController, task: Task) -> None:
    def gather(snapshot: Snapshot) -> list[Line]:
        current = snapshot.backlog.require(task.id)
        key = controller.app.key_names.written("dependencies")
        alone = [muted(f"It waits on nothing, and nothing waits on it. {key} gives it something to wait on.")]
        return [task_line(current, 0), *(tree_lines(dependency_tree(snapshot, current)) or alone)]

    open_reader(controller, f"The dependencies of t{task.id}", gather, TaskReaderScreen(None))
