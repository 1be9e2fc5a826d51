"""The Premise and Admission panels, and the summary that stands in for them on a narrow screen."""

from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.strip import Strip
from textual.widget import Widget

from ..store.formats.backlog import Entry
from ..store.formats.task import Problem
from ..store.styled_text import BLANK, Tone, line, muted
from ..workflow.kanban.cards import NOT_CHECKED
from ..workflow.live.state import CheckPanels, Panel
from .lines import LinesView
from .paint import Spans, content, paint_of

_NAMES = ("Premise", "Admission")


def panels_for(entry: Entry | None, report: CheckPanels | None, adopt_key: str) -> tuple[Panel, Panel]:
    if report:
        hint = [line((adopt_key, Tone.ACCENT), (" adopts it: tick the files, choose a baseline.", Tone.MUTED))]
        lines = report.premise.lines
        return replace(
            report.premise, lines=[*lines[:1], *hint, *lines[1:]]
        ) if report.may_adopt else report.premise, report.admission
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


class Panels(Vertical):
    def __init__(self) -> None:
        super().__init__(id="panels")
        self.views = LinesView(id="premise", classes="framed"), LinesView(id="admission", classes="framed")
        self._key: str | None = None
        self._titles: list[Spans] = [(), ()]

    def compose(self) -> ComposeResult:
        yield from self.views

    def show(self, entry: Entry | None, *panels: Panel) -> None:
        key = entry.key if entry else None
        for number, (view, panel) in enumerate(zip(self.views, panels, strict=True)):
            name = f" t{entry.id}" if entry and entry.id else ""
            label = f" · {panel.label[0]}" if panel.label[0] else "", panel.label[1]
            title: Spans = ((_NAMES[number], Tone.STRONG), (name, Tone.MUTED), label)
            if title != self._titles[number]:
                self._titles[number] = title
                view.border_title = content(*title)
            view.show(panel.lines, from_top=key != self._key)
        self._key = key


class Summary(Widget):
    ALLOW_SELECT = False
    _rows: tuple[Spans, ...] = ()

    def show(self, entry: Entry | None, *panels: Panel) -> None:
        rows: tuple[Spans, ...] = ()
        if entry:
            checks = (
                ((f" {name:<10}", Tone.MUTED), panel.label, (f"  {panel.summary}", Tone.PLAIN))
                for name, panel in zip(_NAMES, panels, strict=True)
            )
            rows = (((f" t{entry.id}" if entry.id else "", Tone.ACCENT), (f" {entry.title}", Tone.STRONG)), *checks)
        if rows != self._rows:
            self._rows = rows
            self.refresh()

    def render_line(self, y: int) -> Strip:
        return paint_of(self).strip(self._rows[y] if y < len(self._rows) else (), self.size.width)
