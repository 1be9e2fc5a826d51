"""A task's known conflicts. They are said before a pick, an approval or a landing, under every profile."""

from ...checks.admission import report
from ...checks.admission.readings import trials_with_base
from ...checks.admission.result import Verdict
from ...store.snapshot import Snapshot
from ...store.text import listed
from ...store.vcs.worktree.work import find_workspaces
from ..context import Context


def conflicts_in_flight(context: Context, snapshot: Snapshot, task: str) -> list[str]:
    """Return a sentence if the task conflicts with another that is in flight."""
    if set(snapshot.in_flight) <= {task}:
        return []
    admission = context.admission.check(snapshot, task)
    return [f"t{task} has a {report.display(admission)}."] if admission.verdict is Verdict.CONFLICT else []


def conflicts_with_base(context: Context, snapshot: Snapshot, task: str) -> list[str]:
    """Return a sentence if the work that the task already has does not merge with its base."""
    if task not in find_workspaces(snapshot.project):
        return []
    survey = context.admission.survey(snapshot)
    survey.surface(task)
    reading = survey.readings.get(task)
    trial = trials_with_base(snapshot.project, [reading]).get(task) if reading and reading.work.files else None
    if not reading or not trial or not trial.conflicts:
        return []
    return [f"The work on t{task} has a merge conflict with {reading.base} in {listed(trial.conflicts, 5)}."]
