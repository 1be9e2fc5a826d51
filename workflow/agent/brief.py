"""The brief: everything that an agent is told, as one Markdown file."""

import time
from collections.abc import Sequence
from pathlib import Path

from ...checks import conclusions
from ...checks.admission.decide import is_compared
from ...checks.conclusions import Outcome, Standing
from ...checks.premise.report import says
from ...checks.premise.result import Premise
from ...checks.premise.review import REVIEW_HEADING
from ...store.errors import explain
from ...store.formats.backlog import read_description
from ...store.formats.layout import PLANS
from ...store.formats.plans import plan_path
from ...store.formats.task import Task
from ...store.snapshot import Snapshot
from ...store.state.runs import Phase, Run
from ...store.text import listed, visible_lines
from ..context import Context

_COMMITS_SHOWN = 10


def evidence_text(premise: Premise) -> str:
    if not premise.evidence:
        return ""
    lines = [f"Between {premise.baseline} and {premise.checked}:", ""]
    for row in premise.evidence:
        extras = [f"moved to `{row.renamed_to}`"] if row.renamed_to else []
        extras += ["the cited lines were touched"] if row.lines_touched else []
        lines.append(f"- {row.kind} `{row.path}`: {'; '.join([says(row), *extras])}")
        lines += [f"  - {commit.id[:10]} {commit.subject}" for commit in row.commits[:_COMMITS_SHOWN]]
    return "\n".join(lines)


def plan_standing(context: Context, snapshot: Snapshot, task: Task) -> Standing | None:
    """Whether the task's approved plan may be reused; None if it has no approved plan."""
    plan = snapshot.plan(task.id)
    if plan is None or task.plan_approved_at is None:
        return None
    cited = context.admission.cited_files(snapshot, task)
    return conclusions.check_plan(snapshot, task, plan, cited, time.time())


def plan_file(snapshot: Snapshot, task: Task) -> Path:
    known = snapshot.plans.get(task.id)
    return snapshot.project.plans_folder / (known.path if known else plan_path(task)).removeprefix(f"{PLANS}/")


def compose_brief(context: Context, snapshot: Snapshot, task: Task, run: Run, folder: Path) -> str:
    root = snapshot.project.root
    where = (
        "the project's main checkout, which others may be using too" if folder == root else "this task's own worktree"
    )
    others, files = _others(context, snapshot, task)
    sections = {
        f"# t{task.id}: {task.title}": f"Task file: `{root / task.path}`\n\nWork in `{folder}`, {where}.",
        "## Latest word from the user": run.news,
        "## The task": read_description(snapshot.project, task).strip() or "(It has no description.)",
        "## The code has moved since the task was written": run.evidence,
        "## Standing conclusions": _conclusions(conclusions.concerning(snapshot, task, files, time.time())),
        "## Files that others are editing": others,
        "## What to do": _steps(context, snapshot, task, run),
    }
    text = "\n\n".join(f"{title}\n\n{body}" for title, body in sections.items() if body)
    return "\n".join(visible_lines(text)) + "\n"


def _others(context: Context, snapshot: Snapshot, task: Task) -> tuple[str, list[str]]:
    """What the other tasks in flight edit, and this task's own files."""
    own = [reference.path for reference in task.references if reference.path]
    try:
        survey = context.admission.survey(snapshot)
        own += survey.surface(task.id).files
    except Exception as error:
        return f"This could not be checked: {explain(error)}.", own
    lines = ["The locks could not be read, so there may be more."] if snapshot.locks.unreadable else []
    for rival in survey.flight.rivals:
        if rival.task != task.id and is_compared(rival):
            paths = [f"`{path}`" for path in sorted(rival.surface.intended, key=lambda path: path not in own)]
            lines.append(f"- t{rival.task}: {listed(paths, 40) or 'its files are unknown'}")
    return "\n".join(lines) or "No other task is in flight now.", own


def _conclusions(standings: Sequence[Standing]) -> str:
    lines: list[str] = []
    for standing in sorted(standings, key=lambda standing: standing.outcome is not Outcome.REUSE):
        if record := standing.conclusion:
            verb = "Stands; reuse it" if standing.outcome is Outcome.REUSE else "Lapsed; check it before you rely on it"
            lines.append(f"- **{record.subject}**: {record.decision}\n  {verb} ({'; '.join(standing.explanations)}).")
            lines += [f"  Why: {' '.join(record.rationale.split())}"] if record.rationale else []
    return "\n".join(lines)


def _steps(context: Context, snapshot: Snapshot, task: Task, run: Run) -> str:
    plan = plan_file(snapshot, task)
    finish = [
        f"Commit your work. End each commit subject with `(t{task.id})`. Leave the task file alone.",
        "If you settle a question that will come up again, keep the answer: "
        "`aitboard conclusion record --subject S --decision D --evidence PATH`.",
        "Say when you are done. The user reviews and lands the work from the board.",
    ]
    if run.phase is Phase.IMPLEMENTING:
        steps = [f"The plan at `{plan}` is approved. See what is already done, then implement the rest.", *finish]
    else:
        steps = [*_planning_steps(context, snapshot, task, run, plan), *finish]
    return "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))


def _planning_steps(context: Context, snapshot: Snapshot, task: Task, run: Run, plan: Path) -> list[str]:
    steps = [f"Read the code, and write a plan to `{plan}`. Change no code yet."]
    if task.id in snapshot.plans:
        standing = plan_standing(context, snapshot, task)
        lapsed = standing and standing.outcome is Outcome.REVIEW
        why = f" Its approval no longer stands: {'; '.join(standing.explanations)}." if standing and lapsed else ""
        steps = [f"There is a plan at `{plan}`. Re-verify it against the code as it is now, and correct it.{why}"]
    steps.append(
        "Start the plan with the files, folders or globs that you will change:\n\n"
        "       ---\n       edits: [path/to/file, another/folder/]\n       ---\n"
    )
    if run.replan_rows:
        rows = "\n".join(f"       - `{row or '(empty)'}`: " for row in run.replan_rows)
        steps.append(
            "The user asked for a replan. In the plan, say for every evidence row what it means for this task:\n\n"
            f"       {REVIEW_HEADING}\n{rows}\n"
        )
    steps.append(f"Run `aitboard plan submit {task.id}`, and supply whatever it says is missing.")
    if snapshot.profile.headless:
        return [*steps, f"Nobody is there to approve: run `aitboard plan approve {task.id}`, and go on if it says so."]
    return [*steps, "Stop and wait. You will be told when the plan is approved; then implement it."]
