"""A task's known conflicts. They are said before a pick, an approval or a landing, under every profile."""

from ...checks.admission import report
from ...checks.admission.result import Verdict
from ...store.errors import Refused, explain
from ...store.snapshot import Snapshot
from ...store.styled_text import task_names
from ...store.task_work import TaskWork, landing_branch, read_work
from ...store.text import listed
from ...store.vcs.merging.merged_work import holds_work
from ...store.vcs.merging.merges import MergeConflict, merged_privately
from ..context import Context


def known_conflicts(context: Context, snapshot: Snapshot, task: str) -> list[str]:
    return [*conflicts_in_flight(context, snapshot, task), *conflicts_with_base(context, snapshot, task)]


def conflicts_in_flight(context: Context, snapshot: Snapshot, task: str, work: TaskWork | None = None) -> list[str]:
    """Return a sentence if the task conflicts with another that is in flight."""
    if set(snapshot.in_flight) <= {task}:
        return []
    try:
        admission = next(context.admission.check_many(snapshot, [task], context.admission.survey(snapshot, known=work)))
    except Exception as error:  # The checks advise, and never stop a step.
        return [f"Conflicts with other tasks are not checked: {explain(error)}"]
    if admission.verdict is not Verdict.CONFLICT:
        return []
    rivals = admission.rivals(conflict=True)
    later = f" `aitboard queue add {task} --after {','.join(rivals)}` queues it for after {task_names(rivals)}."
    return [f"t{task} has a {report.display(admission)}.{'' if task in snapshot.in_flight else later}"]


def conflicts_with_base(context: Context, snapshot: Snapshot, task: str) -> list[str]:
    """Return a sentence if the work that the task already has does not merge with its base."""
    git = snapshot.project.git
    try:
        if (work := read_work(snapshot, task)) and work.files:
            base = landing_branch(snapshot, task, work.workspace)
            if (tip := git.branch_tip(base)) and not holds_work(git, tip, work.commit):
                merged_privately(git, tip, [work.commit])
    except MergeConflict as conflict:
        return [f"The work that t{task} already has conflicts with its base in {listed(conflict.paths, 5)}."]
    except (Refused, OSError) as error:
        return [f"Whether the work on t{task} merges with its base is not checked: {explain(error)}"]
    return []
