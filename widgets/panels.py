"""The panel beside the lanes, and the summary that stands in for it on a narrow screen."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual.strip import Strip
from textual.widget import Widget

from ..store.formats.backlog import Entry
from ..store.formats.task import Level, Task
from ..store.styled_text import BLANK, Line, Tone, muted, section
from .lines import LinesView
from .paint import Spans, joined, paint_of
from .prose import prose_lines

if TYPE_CHECKING:  # The first frame does not wait for these to load.
    from ..workflow.backlog.details import Details
    from ..workflow.kanban.panels import Part


def _title(entry: Entry) -> Spans:
    return (f"t{entry.id} " if entry.id else "", Tone.ACCENT), (entry.title, Tone.STRONG)


def part_lines(parts: "Sequence[Part]") -> list[Line]:
    return [text for part in parts for text in (*section(part.heading), *part.lines)]


class SidePanel(LinesView):
    """This shows the selected task's title, what the checks found, and its description, as one text that scrolls."""

    def __init__(self) -> None:
        super().__init__(id="panels", classes="framed")
        self._key: str | None = None

    def show_card(self, entry: Entry | None, parts: "Sequence[Part]", description: Sequence[Line]) -> None:
        lines = [Line(_title(entry))] if entry else []
        if isinstance(entry, Task):
            effort = "" if entry.effort is Level.MEDIUM else f"{entry.effort} effort"
            facts = entry.issue_type, f"{entry.priority} priority", effort, ", ".join(entry.labels)
            lines.append(Line(joined((fact, Tone.MUTED) for fact in facts)))
        lines += part_lines(parts)
        lines += [*section(("Description", Tone.MUTED)), *description] if description else []
        key = entry.key if entry else None
        another, self._key = key != self._key, key
        self.show(lines or [muted("No card is selected.")], from_top=another, only_in_view=not self.has_focus)


class Summary(Widget):
    """This shows the selected task's title and the start of its description, and a line for each part of its panel."""

    ALLOW_SELECT = False
    _rows: tuple[Spans, ...] = ()

    def show(self, entry: Entry | None, parts: "Sequence[Part]", description: Sequence[Line]) -> None:
        opening = next((text for each in description if (text := each.text.strip()) and text[0] != "#"), "")
        rows: list[Spans] = [(*_title(entry), (f"  {opening}", Tone.MUTED))] if entry else []
        for part in parts:
            first = part.lines[0].text.strip().removeprefix("• ") if part.lines else ""
            rows.append((part.heading, (f"  {first}", Tone.MUTED)))
        if tuple(rows) != self._rows:
            self._rows = tuple(rows)
            self.refresh()

    def render_line(self, y: int) -> Strip:
        row = self._rows[y] if y < len(self._rows) else ()
        return paint_of(self).strip(((" ", Tone.PLAIN), *row), self.size.width)


def details_lines(found: "Details") -> list[Line]:
    lines = [*found.facts, *section(("Description", Tone.STRONG)), *prose_lines(found.description)]
    if found.plan:
        lines += [*section(("Plan", Tone.STRONG)), *found.plan_facts, BLANK, *prose_lines(found.plan.body)]
    return lines
