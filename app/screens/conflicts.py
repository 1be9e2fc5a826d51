"""The conflicts page sets a task against each task in flight, and then lists who edits which file."""

from collections.abc import Sequence

from ...checks.admission import report
from ...checks.admission.assess import Assessment, Grade, assess
from ...checks.admission.gather import Survey
from ...store.snapshot import Snapshot
from ...store.styled_text import BLANK, Line, Span, Tone, line, muted, section
from ...workflow.advice import who
from ...workflow.live.state import NOT_CHECKED
from ..controller import BoardController
from ..keys import CONFLICTS
from .dialogs import PromptDialog
from .page import Page
from .reader import TaskReaderScreen

_GRADES: dict[Grade, Span] = {
    Grade.OVERLAPS: ("shares files", Tone.WARN),
    Grade.ADJACENT: ("is near", Tone.PLAIN),
    Grade.UNRELATED: ("is unrelated", Tone.GOOD),
    Grade.NOT_ASSESSED: NOT_CHECKED,
}


class ConflictsScreen(TaskReaderScreen):
    KEYS = CONFLICTS

    def __init__(self, controller: BoardController) -> None:
        below = controller.app.screen
        task = controller.snapshot.backlog.tasks.get((below.subject if isinstance(below, Page) else None) or "")
        super().__init__(task.id if task else None)
        self._controller, self._asked_about = controller, ""
        self.set_source(controller, f"Conflicts of t{task.id} {task.title}" if task else "Conflicts", self._gather)

    def offered(self) -> Sequence[str | tuple[str, str]]:
        return [*super().offered(), "find_editors"]

    def _gather(self, _: Snapshot) -> list[Line]:
        context = self._controller.context
        snapshot = context.reader.read_with_origin()
        survey = context.admission.survey(snapshot)
        task = None if self._asked_about else snapshot.backlog.tasks.get(self._key or "")
        against = _assessment_lines(assess(context.admission, snapshot, task), snapshot) if task else []
        return [*against, *_editor_lines(survey, self._asked_about, task is not None)][1:]

    async def action_find_editors(self) -> None:
        def typed(path: str | None) -> None:
            if path is not None:
                self._asked_about = path.strip()
                self.read_again()

        self._controller.open(PromptDialog("Who edits a file?", "A path, a file's name, or nothing for all."), typed)
        await self._controller.opened()


def _assessment_lines(assessment: Assessment, snapshot: Snapshot) -> list[Line]:
    lines = section(("Against the work in flight", Tone.STRONG))
    for graded in assessment.grades:
        other, (text, tone) = snapshot.backlog.tasks.get(graded.task), _GRADES[graded.grade]
        title = f"{other.title} " if other else ""
        lines.append(line((f"t{graded.task} ", Tone.ACCENT), title, (f"· {text}", tone), target=other))
        overlaps = [each for each in assessment.admission.overlaps if each.task == graded.task]
        for overlap in overlaps:
            lines.append(line((overlap.path, Tone.STRONG), indent=2))
            lines += (Line(each.spans, each.indent + 2) for each in report.overlap_lines(overlap)[1:])
        lines += [] if overlaps else [muted(graded.reason, 2)]
    lines += [] if assessment.grades else [muted("No other task is known to be in flight.")]
    gaps = [muted(f"{NOT_CHECKED[0].capitalize()}: {gap}.") for gap in assessment.gaps]
    return [*lines, BLANK, *gaps] if gaps else lines


def _editor_lines(survey: Survey, typed: str, after_assessment: bool) -> list[Line]:
    answer = who.who_edits(survey, who.path_matching(survey, typed))
    gaps = [] if after_assessment else who.gap_lines(answer)
    title = f"Who edits {typed or 'what'}", Tone.STRONG
    return [*section(title), *who.editor_lines(answer, survey.snapshot.backlog.tasks), BLANK, *gaps]
