"""The brief: everything that an agent is told, as one Markdown file."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...checks import conclusions
from ...checks.admission.decide import is_compared
from ...checks.admission.report import LIKELY_FILES_SHOWN
from ...checks.conclusions import Outcome, Standing
from ...checks.staleness.premise import REVIEW_HEADING
from ...checks.staleness.premise_report import says
from ...checks.staleness.premise_result import Premise
from ...store.errors import explain
from ...store.formats.backlog import read_description
from ...store.formats.finished import FinishedTask, find_finished
from ...store.formats.plans import plan_path
from ...store.formats.task import Task
from ...store.formats.work_records import WorkRecord, last_record, without_records
from ...store.layout import PLANS, is_code
from ...store.snapshot import Snapshot
from ...store.state.questions import Questions
from ...store.state.runs import Phase, Run
from ...store.text import listed, visible_lines
from ...store.vcs.history.diffs import paths_of_commits
from ...store.vcs.worktree.marks import read_mark
from ..backlog.details import plan_standing
from ..context import Context

_COMMITS_SHOWN = 10
_ALONE = "No other task is in flight now."


@dataclass(frozen=True, slots=True)
class Manner:
    """How the agent that reads the brief was started."""

    has_tools: bool = False  # It is connected to aitboard's MCP server.
    headless: bool = False  # It exits after each turn, and is resumed with its news.


BY_HAND = Manner()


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


def plan_file(snapshot: Snapshot, task: Task) -> Path:
    known = snapshot.plans.get(task.id)
    return snapshot.project.plans_folder / (known.path if known else plan_path(task)).removeprefix(f"{PLANS}/")


def compose_brief(
    context: Context, snapshot: Snapshot, task: Task, run: Run, folder: Path, manner: Manner = BY_HAND
) -> str:
    root = snapshot.project.root
    where = (
        "the project's main checkout, which others may be using too" if folder == root else "this task's own worktree"
    )
    ports = "" if folder == root else " If you start a server, use one of the ten ports from `$AITBOARD_PORT` on."
    others, files = _others(context, snapshot, task)
    sections = {
        f"# t{task.id}: {task.title}": f"Work in `{folder}`, {where}.{_set_up_note(snapshot, folder)}{ports}",
        "## Latest word from the user": run.news,
        "## The task": _task_text(snapshot, task),
        "## Places to start": _likely_files(context, snapshot, task),
        "## An earlier landing of this task": _earlier_landing(snapshot, task),
        "## What the tasks that it depends on have landed": _dependencies(snapshot, task),
        "## Questions that the user was asked": _questions(snapshot, task),
        "## The code has moved since the task was written": run.evidence,
        "## Standing conclusions": _conclusions(conclusions.concerning(snapshot, task, files, time.time())),
        "## Files that others are editing": others,
        "## What to do": _steps(context, snapshot, task, run, manner),
    }
    text = "\n\n".join(f"{title}\n\n{body}" for title, body in sections.items() if body)
    return "\n".join(visible_lines(text)) + "\n"


def _set_up_note(snapshot: Snapshot, folder: Path) -> str:
    command = snapshot.settings.setup_command
    mark = read_mark(folder) if command and folder != snapshot.project.root else None
    return (
        f" Its set-up (`{command}`) has not succeeded, so dependencies may be missing."
        if mark and not mark.prepared
        else ""
    )


def _task_text(snapshot: Snapshot, task: Task) -> str:
    """Return all that the agent needs of the task's file, which may lie outside the folders that it can read."""
    parent = snapshot.backlog.tasks.get(task.parent or "")
    facts = {
        "Type": task.issue_type,
        "Labels": ", ".join(task.labels),
        "Files": ", ".join(f"`{reference.typed}`" for reference in task.references),
        "Part of": f"t{parent.id}, {parent.title}" if parent else "",
    }
    description = without_records(read_description(snapshot.project, task)).strip() or "(It has no description.)"
    return "\n".join([description, "", *(f"- {name}: {value}" for name, value in facts.items() if value)]).strip()


def _likely_files(context: Context, snapshot: Snapshot, task: Task) -> str:
    paths = context.admission.guesses.likely_files(snapshot, [task.id]).get(task.id, ())[:LIKELY_FILES_SHOWN]
    warning = "These files are only a guess, from the task's words and from similar commits."
    return "\n".join([warning, "", *(f"- `{path}`" for path in paths)]) if paths else ""


def _earlier_landing(snapshot: Snapshot, task: Task) -> str:
    if (record := last_record(read_description(snapshot.project, task))) is None:
        return ""
    why = f" The user's reason: {record.revert_reason}" if record.revert_reason else ""
    fate = f"The user reverted that work.{why}" if record.reverted_at else "The user has reopened the task since."
    return f"{fate}\n\n{_work_text(snapshot, record)}"


def _dependencies(snapshot: Snapshot, task: Task) -> str:
    """A child also builds on what its parent waited for."""
    parent = snapshot.backlog.tasks.get(task.parent or "")
    ids = dict.fromkeys((*task.depends, *(parent.depends if parent else ())))
    found = (find_finished(snapshot.project.root, id) for id in ids if id not in snapshot.backlog.tasks)
    unknown = "It has no record. `git log --grep '(t{})'` lists its commits."
    return "\n\n".join(
        f"### t{each.task.id}: {each.task.title}\n\n"
        + (_work_text(snapshot, each.record) if each.record else unknown.format(each.task.id))
        for each in found
        if isinstance(each, FinishedTask)
    )


def _work_text(snapshot: Snapshot, record: WorkRecord) -> str:
    git, commits = snapshot.project.git, [each.id for each in record.commits if snapshot.project.git.commit_id(each.id)]
    files = [f"`{path}`" for path in sorted(filter(is_code, paths_of_commits(git, commits)))] if commits else []
    lines = [f"Its agent's summary: {record.summary}\n"] if record.summary else []
    lines += [f"- Files: {listed(files, 40)}"] if files else [] if record.commits else ["- No code landed."]
    lines += (f"- Commit {each.id[:10]}: {each.subject}" for each in record.commits[-_COMMITS_SHOWN:])
    lines += (
        f"- Asked: {each.question}\n  The user answered: {each.answer}" for each in record.questions if each.answer
    )
    return "\n".join(lines)


def _questions(snapshot: Snapshot, task: Task) -> str:
    asked = (each for each in Questions(snapshot.project, task.id).all() if not each.dialog)
    unanswered = "None is recorded. Ask again if it still matters."
    return "\n\n".join(f"Question: {each.text}\nAnswer: {each.answer or unanswered}" for each in asked)


def _others(context: Context, snapshot: Snapshot, task: Task) -> tuple[str, list[str]]:
    """Return the text that says what the other tasks in flight edit, and this task's own files."""
    own = [reference.path for reference in task.references if reference.path]
    try:
        if set(snapshot.in_flight) <= {task.id} and not (snapshot.locks.unreadable or snapshot.backlog.problems):
            return _ALONE, [*own, *context.admission.written_surface(snapshot, task.id).files]
        survey = context.admission.survey(snapshot)
        own += survey.surface(task.id).files
    except Exception as error:
        return f"This could not be checked: {explain(error)}.", own
    lines = ["The locks could not be read, so there may be more."] if snapshot.locks.unreadable else []
    for rival in survey.flight.rivals:
        if rival.task != task.id and is_compared(rival):
            paths = [f"`{path}`" for path in sorted(rival.surface.intended, key=lambda path: path not in own)]
            lines.append(f"- t{rival.task}: {listed(paths, 40) or 'its files are unknown'}")
    return "\n".join(lines) or _ALONE, own


def _conclusions(standings: Sequence[Standing]) -> str:
    lines: list[str] = []
    for standing in sorted(standings, key=lambda standing: standing.outcome is not Outcome.REUSE):
        if record := standing.conclusion:
            verb = "Stands; reuse it" if standing.outcome is Outcome.REUSE else "Lapsed; check it before you rely on it"
            lines.append(f"- **{record.subject}**: {record.decision}\n  {verb} ({'; '.join(standing.explanations)}).")
            lines += [f"  Why: {' '.join(record.rationale.split())}"] if record.rationale else []
    return "\n".join(lines)


def _steps(context: Context, snapshot: Snapshot, task: Task, run: Run, manner: Manner) -> str:
    plan = plan_file(snapshot, task)
    if run.phase is Phase.IMPLEMENTING:
        steps = [f"The plan at `{plan}` is approved. See what is already done, then implement the rest."]
    elif run.phase in (Phase.TO_REVIEW, Phase.IN_REVIEW):
        steps = [f"The work on the plan at `{plan}` is being reviewed. Change it only as the user asks."]
    else:
        steps = [*_planning_steps(context, snapshot, task, run, plan), *_handing_in(snapshot, task, manner)]
    steps += _finishing_steps(snapshot, task, manner)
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
    return steps


def _handing_in(snapshot: Snapshot, task: Task, manner: Manner) -> list[str]:
    submit = f"Run `aitboard plan submit {task.id}`, and supply whatever it says is missing."
    if manner.has_tools:
        submit += " Better still, give the plan's text to aitboard's tool `submit_plan`, which writes the file too."
    if manner.headless:
        return [submit, "End your turn. You will be told when the plan is approved; then implement it."]
    if snapshot.profile.headless:
        return [submit, f"Nobody is there to approve: run `aitboard plan approve {task.id}`, and go on if it says so."]
    return [submit, "Stop and wait. You will be told when the plan is approved; then implement it."]


def _finishing_steps(snapshot: Snapshot, task: Task, manner: Manner) -> list[str]:
    def or_tool(name: str) -> str:
        return f" (or better, aitboard's tool `{name}`)" if manner.has_tools else ""

    tests = snapshot.settings.test_command
    return [
        *([f"Make the project's tests pass, since the work lands only if they do: `{tests}`"] if tests else []),
        f"Commit your work. End each commit subject with `(t{task.id})`. Leave the task file alone. "
        "If you are not allowed to commit, leave the changes in place: landing commits them.",
        "If you settle a question that will come up again, keep the answer: "
        f"`aitboard conclusion record --subject S --decision D --evidence PATH`{or_tool('record_conclusion')}.",
        f"If you need a decision that only the user can make, run `aitboard ask {task.id} QUESTION`, with "
        f"`--choice TEXT` for each answer that you offer{or_tool('ask_user')}. Then end your turn, at any of these "
        "steps: the answer comes as your next message.",
        f"If you find that the task needs no change, run `aitboard done {task.id} --nothing-to-change --summary WHY`"
        f"{or_tool('say_done')}. That needs no plan.",
        f"When you have finished, run `aitboard done {task.id} --summary TEXT`{or_tool('say_done')}, and wait. "
        "Review comments or failing tests may come back; deal with them, and say done again.",
    ]
