"""This screen tells what has happened since the user last looked. It shows any landed diff, and reverts a landing."""

import time
from collections.abc import Sequence
from functools import partial

from textual.containers import Container
from textual.widget import Widget

from ...store.errors import Refused, explain
from ...store.formats.finished import FinishedTask
from ...store.snapshot import Snapshot
from ...store.state.last_look import LastLook, read_last_look
from ...store.styled_text import BLANK, Line, Span, Tone, diff_lines, line, muted, section
from ...styles import stylesheet
from ...widgets.lines import LinesView
from ...widgets.paint import content
from ...workflow.asking import Asker, Question
from ...workflow.backlog.details import record_lines
from ...workflow.land.revert import landed_diff, revert, revert_question
from ...workflow.queue import report as reports
from ...workflow.queue.report import WEEK, OpenItem, Report
from ..controller import BoardController
from ..keys import REPORT
from .dialogs import TextDialog
from .page import Page

_LIST_SHARE = 0.5


def _file_by_file(patch: str) -> list[Line]:
    """Give each file a plain heading, in place of the lines with which git introduces it."""
    lines: list[Line] = []
    for each in diff_lines(patch) if patch else ():
        text, tone = each.spans[0]
        if tone is Tone.STRONG:
            lines += section((text.rpartition(" b/")[2], Tone.STRONG))
        elif text and not (tone is Tone.MUTED and text.startswith(("index ", "--- ", "+++ ", "new file mode 100644"))):
            lines.append(each)
    return lines


class ReportScreen(Page):
    KEYS = REPORT
    CSS_PATH = stylesheet("report")

    def __init__(self, controller: BoardController, task: FinishedTask | None = None) -> None:
        """With `task`, the page goes back far enough to show it, and starts on it."""
        super().__init__()
        self._controller, self._wanted = controller, task
        self._list = LinesView([muted("Reading…")], id="report", classes="framed", is_list=True)
        self._text = LinesView(id="report-text", classes="framed")
        self._report: Report | None = None
        self._start: LastLook | None = None  # It stays as it was on opening, so that nothing leaves the open page.
        self._read_for: object = None
        self._reading = False
        self._shown: FinishedTask | OpenItem | None = None

    def parts(self) -> Sequence[Widget]:
        return [Container(self._list, self._text, id="report-body")]

    def on_mount(self) -> None:
        self.set_focus(self._list)

    def title_spans(self) -> Sequence[Span]:
        return [("Report", Tone.STRONG), (f" · {reports.since_text(self._report)}" if self._report else "", Tone.MUTED)]

    @property
    def subject(self) -> str | None:
        return str(self._list.target) if self._list.target else None

    @property
    def _chosen(self) -> FinishedTask | OpenItem | None:
        if (report := self._report) is None:
            return None
        found = {each.task.id: each for each in report.finished} | {
            each.task: each for each in (*report.at_work, *report.needs_you)
        }
        return found.get(self.subject or "")

    def offered(self) -> Sequence[str | tuple[str, str]]:
        chosen, reading = self._chosen, self._text.has_focus
        landed = isinstance(chosen, FinishedTask) and chosen.record is not None and bool(chosen.record.commits)
        own = ["revert"] if landed else self.task_keys() if isinstance(chosen, OpenItem) else []
        if reading:
            return ["go_page_down", *own]
        return [*([("open", "read its diff" if landed else "read")] if chosen else []), *own, "report_earlier"]

    def follow(self) -> None:
        super().follow()
        state = self.board.state
        facts = state.snapshot, state.notes, state.queue_status, [(c.state, c.question) for c in state.claims.values()]
        if state.snapshot.complete and facts != self._read_for and not self._reading:
            self._read_for, self._reading = facts, True
            self._controller.jobs.look(partial(self._read, state.snapshot), self._fill)
        if isinstance(self._shown, OpenItem):  # Its checks arrive later, and may change.
            self._controller.monitor.report_on([self._shown.task])
            self._text.show(self._lines_of(self._shown))

    def _read(self, snapshot: Snapshot, _: Asker) -> Report | str:
        context = self._controller.context
        try:
            self._start = self._start or read_last_look(context.project)
            report = reports.read_report(context, snapshot, self._start)
            if self._wanted and self._wanted not in report.finished:
                self._start = LastLook(min(report.since, (self._wanted.finished_at or 1) - 1))
                report = reports.read_report(context, snapshot, self._start)
            reports.note_as_read(context, report)
        except (Refused, OSError) as error:
            return explain(error)
        return report

    def _fill(self, report: Report | str) -> None:
        self._reading = False
        if not self.is_attached:
            return
        if isinstance(report, str):
            return self._list.show([line((report, Tone.BAD))])
        self._report = report
        self.on_resize()
        if self._wanted:
            self._list.point_at(self._wanted.task.id)
            self._wanted = None
        self._show_chosen()

    def on_resize(self) -> None:
        self.fit_size()
        if self._report:
            width = int(self.board.size.width * (1 if self.has_class("-narrow") else _LIST_SHARE)) - 6
            lines = reports.report_lines(self._report, width, on_board=True)
            further = f"{self.board.key_names.written('report_earlier')} goes further back."
            self._list.show([*lines, BLANK, muted(further)] if not self._report.finished else lines)

    def _show_chosen(self) -> None:
        def show(lines: list[Line]) -> None:
            if chosen == self._shown and self.is_attached:
                self._text.show(lines, from_top=True)

        if (chosen := self._chosen) != self._shown:
            self._shown = chosen
            name = (chosen.task.id, chosen.task.title) if isinstance(chosen, FinishedTask) else None
            id, title = name or ((chosen.task, chosen.title) if isinstance(chosen, OpenItem) else ("", ""))
            self._text.border_title = content((id and f"t{id} ", Tone.ACCENT), (title, Tone.STRONG))
            self._text.show([])
            self._controller.jobs.look(lambda _: self._lines_of(chosen), show)
        self.follow()

    def _lines_of(self, chosen: FinishedTask | OpenItem | None) -> list[Line]:
        if chosen is None:
            return []
        if isinstance(chosen, OpenItem):
            lines = [] if chosen.question else [line(chosen.says), *map(muted, chosen.output)]
            for part in self._controller.panel_parts(self.board.state, chosen.task, whole=True):
                lines += [*section(part.heading), *part.lines]
            return lines[1:] if chosen.question else lines
        if (record := chosen.record) is None:
            return [muted("It was archived with no record of its work.")]
        try:
            patch = landed_diff(self._controller.context.project.git, chosen.task.id, record)
            changes = _file_by_file(patch)
        except Refused as error:
            changes = [line((explain(error), Tone.WARN))]
        return [*record_lines(record), *section(("Changes", Tone.STRONG)) * bool(changes), *changes]

    def on_lines_view_highlighted(self) -> None:
        self._show_chosen()

    async def on_lines_view_opened(self, message: LinesView.Opened) -> None:
        message.prevent_default()
        self._read_the_text(True)

    def _read_the_text(self, reading: bool) -> None:
        """A narrow screen has room for only one of the two parts."""
        self.set_class(reading, "-reading")
        self.set_focus(self._text if reading else self._list)
        self.follow()

    def action_next_part(self) -> None:
        self._read_the_text(not self._text.has_focus)

    def action_back(self) -> None:
        if self._text.has_focus:
            self._read_the_text(False)
        else:
            super().action_back()

    async def action_act(self, action: str) -> None:
        """The next step for work that has landed is to read it."""
        if isinstance(self._chosen, FinishedTask) and action in ("next_step", "review"):
            self._read_the_text(True)
        else:
            await super().action_act(action)

    async def action_revert(self) -> None:
        if not isinstance(chosen := self._chosen, FinishedTask):
            return self.board.say("Only a task that has landed can be reverted.")
        controller, task = self._controller, chosen.task.id

        def ask(question: Question) -> None:
            lines = [*question.lines, BLANK, muted("Say why if you like: the task's next agent reads it.")]
            controller.open(TextDialog(question.title, lines, does="revert"), agreed)

        def agreed(reason: str | None) -> None:
            if reason is not None:
                work = partial(revert, controller.context, task_id=task, reason=reason)
                controller.jobs.run(f"Reverting t{task}", work, task=task)

        controller.jobs.run(f"Reverting t{task}", lambda _: revert_question(controller.snapshot, task), ask)

    def action_report_earlier(self) -> None:
        """Go back to a day ago, then to a week ago, and then by a week at a time."""
        if self._report:
            age = time.time() - self._report.since
            since = (
                time.time() - 86400 if age < 86400 else time.time() - WEEK if age < WEEK else self._report.since - WEEK
            )
            self._start, self._read_for = LastLook(since), None
            self.follow()
