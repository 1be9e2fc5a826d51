"""What each task in flight has changed so far, and where that strays from its plan."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...checks.admission.gather import Survey
from ...checks.admission.radar import Collision, collision_lines
from ...checks.admission.result import Gap, Rival
from ...store.formats.layout import is_code
from ...store.styled_text import Line, Tone, heading, line, muted
from ...store.text import count
from ..context import Context
from .changes import commits_in_checkout


@dataclass(frozen=True, slots=True)
class Progress:
    changed: tuple[str, ...] = ()
    outside_plan: tuple[str, ...] = ()
    has_branch: bool = False
    problem: str = ""


def progress_of(context: Context, survey: Survey, rival: Rival) -> Progress:
    snapshot = survey.snapshot
    changed = rival.surface.observed
    if rival.workspace is None:
        history = context.code.history(snapshot.head)
        commits = commits_in_checkout(context, snapshot, rival.task)
        changed = list(filter(is_code, {path for number in commits for path in history.changes[number]}))
    written = context.admission.written_surface(snapshot, rival.task)
    outside = (p for p in changed if written.has_plan and not ((touch := written.touch(p)) and touch.source.strong))
    problem = rival.surface.detail if rival.surface.gap is Gap.UNREADABLE else ""
    return Progress(tuple(sorted(changed)), tuple(sorted(outside)), rival.workspace is not None, problem)


def progress_lines(task: str, progress: Progress, collisions: Sequence[Collision]) -> list[Line]:
    lines: list[Line] = []
    for collision in (each.seen_from(task) for each in collisions if task in (each.one, each.other)):
        lines += [*heading(f"Collides with t{collision.other}"), *collision_lines(collision)]
    outside = f", {len(progress.outside_plan)} outside its plan" if progress.outside_plan else ""
    if progress.problem:
        lines += [*heading("Changes"), line((f"Not all is known: {progress.problem}", Tone.WARN))]
    if progress.changed or not progress.problem:
        lines += heading(f"{count(len(progress.changed), 'file')} changed{outside}")
    for path in sorted(progress.changed, key=lambda path: path not in progress.outside_plan):
        lines.append(line(path, (" outside its plan" if path in progress.outside_plan else "", Tone.WARN), indent=2))
    if not progress.has_branch:
        lines.append(muted("It has no branch here, so only commits that name it are seen.", 2))
    return lines[1:]
