"""The panels beside the lanes, and the summary that stands in for them on a narrow screen."""

from collections.abc import Sequence
from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.strip import Strip
from textual.widget import Widget

from ..store.formats.backlog import Entry
from ..store.formats.task import Problem, Task
from ..store.styled_text import BLANK, Line, Tone, line, muted
from ..workflow.live.state import ALERTS, NOT_CHECKED, CheckPanels, Panel
from .lines import LinesView
from .paint import Spans, content, joined, paint_of

_NAMES = ("Premise", "Admission")
_FRAME = 2
_QUIET_ROWS = 5
_QUESTIONS = ("is the task still true?", "will it run into other work?")


def panels_for(entry: Entry | None, report: CheckPanels | None, adopt_key: str) -> tuple[Panel, Panel]:
    """Return the Premise and Admission panels of a card, or the reason why it has none yet."""
    if report and report.may_adopt:
        hint = line((adopt_key, Tone.ACCENT), (" adopts it, so that a pick asks when its files change.", Tone.MUTED))
        return replace(report.premise, lines=[*report.premise.lines, BLANK, hint]), report.admission
    if report:
        return report.premise, report.admission
    if isinstance(entry, Problem):
        why = "A file that cannot be read is not checked."
        problem = Panel(("unreadable", Tone.BAD), entry.cause, [line((str(entry), Tone.BAD)), BLANK, muted(why)])
        return problem, Panel(("not checked", Tone.MUTED), why, [muted(why)])
    if entry is None:
        panel = Panel(("", Tone.MUTED), "", [muted("No card is selected.")])
    elif entry.id:
        panel = Panel(NOT_CHECKED, "", [muted("Checking…")])
    else:
        why = "A draft is checked once it has an id."
        panel = Panel(("not checked", Tone.MUTED), why, [muted(why)])
    return panel, panel


def _task_lines(entry: Entry | None, description: Sequence[Line]) -> list[Line]:
    if not isinstance(entry, Task):
        return [line((entry.title, Tone.STRONG))] if entry else []
    facts = (entry.issue_type, f"{entry.priority} priority", f"{entry.effort} effort", ", ".join(entry.labels))
    return [line((entry.title, Tone.STRONG)), Line(joined((fact, Tone.MUTED) for fact in facts)), BLANK, *description]


def share_rows(rows: int, needs: Sequence[int], firsts: Sequence[int], order: Sequence[int]) -> list[int]:
    """Share rows among panels. Each gets up to its first helping, and then in `order` the rest of what it needs."""
    shares = [min(need, first) for need, first in zip(needs, firsts, strict=True)]
    for number in order:
        shares[number] += max(0, min(needs[number] - shares[number], rows - sum(shares)))
    return shares


class Panels(Vertical):
    """These show the selected task's description and its two checks. A check that found nothing gets few rows."""

    def __init__(self) -> None:
        super().__init__(id="panels")
        self._task_view = LinesView(id="task", classes="framed")
        self._checks = LinesView(id="premise", classes="framed"), LinesView(id="admission", classes="framed")
        self.views = (*self._checks, self._task_view)  # In the order in which Tab goes through them.
        for view, question in zip(self._checks, _QUESTIONS, strict=True):
            view.border_subtitle = content((question, Tone.MUTED))
        self._key: str | None = None
        self._alerts = [False, False]
        self._titles: dict[LinesView, Spans] = {}

    def compose(self) -> ComposeResult:
        yield from (self._task_view, *self._checks)

    def show(self, entry: Entry | None, *panels: Panel, description: Sequence[Line] = ()) -> None:
        key = entry.key if entry else None
        another, self._key = key != self._key, key
        name = f" t{entry.id}" if entry and entry.id else "", Tone.MUTED
        for title, view, panel in zip(_NAMES, self._checks, panels, strict=True):
            label = f" · {panel.label[0]}" if panel.label[0] else "", panel.label[1]
            self._entitle(view, ((title, Tone.STRONG), name, label))
            view.show(panel.lines, from_top=another)
        self._entitle(self._task_view, (("Task", Tone.STRONG), name))
        # Wrapping a long description would slow every key, so only what can be in view is given until it has the focus.
        most = None if self._task_view.has_focus else self.screen.size.height
        self._task_view.show(_task_lines(entry, description[:most]), from_top=another)
        self._alerts = [panel.label[1] in ALERTS for panel in panels]
        self._share_rows()

    def on_resize(self) -> None:
        self._share_rows()

    def _share_rows(self) -> None:
        width, height = self.size
        if height:
            needs = [view.height_at(width - _FRAME) + _FRAME for view in self.views]
            firsts = [height // 3 if alert else max(_QUIET_ROWS, height // 6) for alert in (*self._alerts, False)]
            focused = [number for number, view in enumerate(self.views) if view.has_focus]
            firsts = [min(_QUIET_ROWS, height // 5)] * len(firsts) if focused else firsts
            for view, rows in zip(self._checks, share_rows(height, needs, firsts, [*focused, 2, 0, 1]), strict=False):
                view.styles.height = rows

    def _entitle(self, view: LinesView, title: Spans) -> None:
        if title != self._titles.get(view):
            self._titles[view] = title
            view.border_title = content(*title)


class Summary(Widget):
    """This shows the selected task's title, the start of its description, and a line for each check."""

    ALLOW_SELECT = False
    _rows: tuple[Spans, ...] = ()

    def show(self, entry: Entry | None, *panels: Panel, description: Sequence[Line] = ()) -> None:
        rows: tuple[Spans, ...] = ()
        if entry:
            checks = (
                ((f" {name:<10}", Tone.MUTED), panel.label, (f"  {panel.summary}", Tone.PLAIN))
                for name, panel in zip(_NAMES, panels, strict=True)
            )
            opening = next((text for each in description if (text := each.text.strip()) and text[0] != "#"), "")
            name = f" t{entry.id}" if entry.id else "", Tone.ACCENT
            rows = ((name, (f" {entry.title}", Tone.STRONG)), ((f" {opening}", Tone.MUTED),), *checks)
        if rows != self._rows:
            self._rows = rows
            self.refresh()

    def render_line(self, y: int) -> Strip:
        return paint_of(self).strip(self._rows[y] if y < len(self._rows) else (), self.size.width)
