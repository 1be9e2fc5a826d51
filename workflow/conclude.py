"""This module records a conclusion, and has an agent review one that no longer stands."""

import os
import time
from dataclasses import dataclass, replace
from enum import StrEnum

from ..checks.conclusions import Outcome, Standing
from ..checks.prose.namings import Namings
from ..store.clock import parse_duration, stamp
from ..store.errors import Refused
from ..store.files import write_text
from ..store.formats.conclusions import Conclusion, slug, write_conclusion
from ..store.formats.ids import require_id
from ..store.formats.references import require_reference
from ..store.snapshot import Snapshot
from ..store.state.questions import Questions
from ..store.text import fold, listed, visible_lines
from ..store.vcs.history.drift import drift_since
from ..store.vcs.history.objects import Shape, entries
from .agent.choosing import agent_available
from .agent.launch import Launcher, ready_agent
from .asking import Asker
from .context import Context
from .worktree.diffs import conclusion_diff

_MOST_FILES_OFFERED = 8


class Review(StrEnum):
    CONSULT = "consult"
    LOCAL = "local_review"


@dataclass(frozen=True, slots=True)
class Consultation:
    agent: str
    place: str  # Where the agent runs, in words.

    def __str__(self) -> str:
        return f"{self.agent} is reviewing it {self.place}."


def draft_for(context: Context, task_id: str) -> Conclusion:
    """Return a conclusion to start from: the task's last answered question or else its approved plan, with files."""
    snapshot = context.reader.read()
    draft = Conclusion("", "", "", 0)
    if (task := snapshot.backlog.tasks.get(task_id)) is None:
        return draft
    code, plan = context.code.files(snapshot.head), snapshot.plan(task.id)
    files = [*context.admission.written_surface(snapshot, task.id).files]
    if answered := [each for each in Questions(context.project, task.id).all() if each.answer and not each.dialog]:
        asked = answered[-1]
        draft = replace(draft, subject=asked.headline, decision=" ".join(asked.answer.split()))
        files = [naming.match.path for naming in Namings(f"{asked.text}\n{asked.answer}", code).paths] or files
    elif plan and task.plan_approved_at:
        draft = replace(draft, subject=task.title, decision=_gist(plan.body), rationale=f"The plan of t{task.id}.")
    committed = [path for path in dict.fromkeys(files) if path in code.files]
    return replace(draft, task=task.id, files=tuple(committed[:_MOST_FILES_OFFERED]))


def _gist(plan: str) -> str:
    """Return the first sentence of a plan that is no heading."""
    rows = (row.lstrip("-*0123456789. ") for row in plan.splitlines() if row.strip() and not row.startswith("#"))
    return next(rows, "").partition(". ")[0].strip()


def record(context: Context, asker: Asker, wanted: Conclusion) -> Conclusion:
    """Keep `wanted` as of HEAD. Every file that it cites must be exactly as HEAD has it."""
    if not wanted.subject.strip() or not wanted.decision.strip():
        raise Refused("a conclusion needs a subject and a decision")
    if wanted.valid_for:
        parse_duration(wanted.valid_for)
    with context.project.writing():
        snapshot = context.reader.read()
        if snapshot.head is None:
            raise Refused("there is no commit to record a conclusion against: make one first")
        files = tuple(dict.fromkeys(_cited(context, snapshot.head, text) for text in wanted.files))
        drift = drift_since(context.project, snapshot.head, files)
        if drift.changed:
            raise Refused(f"{listed(drift.changed)} has uncommitted edits: commit them before citing it")
        if drift.unreadable:
            raise Refused(f"the evidence cannot be read: {listed(drift.unreadable)}")
        older = snapshot.conclusions.standing().get(fold(wanted.subject))
        new = replace(wanted, head=snapshot.head, recorded_at=time.time(), files=files)
        new = replace(new, task=require_id(new.task) if new.task else "", supersedes=older.id if older else "")
        new = replace(new, id=write_conclusion(context.project, new))
        context.commit(asker, [new.path], f"Record a conclusion: {' '.join(new.subject.split())}")
    return new


def _cited(context: Context, head: str, text: str) -> str:
    root = context.project.root
    if os.path.isabs(text):
        text = os.path.relpath(os.path.join(os.path.realpath(os.path.dirname(text)), os.path.basename(text)), root)
    path = require_reference(text).path
    path = path if path.isascii() else context.code.history(head).spelling(path)
    entry = entries(context.project.git, [(head, path)])[head, path]
    if entry is None:
        raise Refused(f"{path} is not in HEAD: commit it, or give its path from the top")
    if entry.shape is not Shape.FILE:
        raise Refused(f"{path} is a folder: cite the files in it")
    return path


def review_kind(snapshot: Snapshot, standing: Standing) -> Review | None:
    if standing.outcome is Outcome.REUSE:
        return None
    return Review.CONSULT if agent_available(snapshot.settings, snapshot.project.root) else Review.LOCAL


def review_material(snapshot: Snapshot, subject: str, standing: Standing) -> str:
    """Return the Markdown that a reviewer needs, whether that is an agent or a person."""
    old = standing.conclusion
    parts = [f"# Review: {subject}", "\n".join(f"- {text}" for text in standing.explanations)]
    if old:
        parts += [f"## The conclusion of {stamp(old.recorded_at)}, at {old.head[:10]}", old.decision, old.rationale]
        parts.append("\n".join([*(f"- cites `{path}`" for path in old.files), *(f"- {note}" for note in old.notes)]))
    if diff := conclusion_diff(snapshot.project.git, standing):
        parts += ["## What moved", f"````diff\n{diff}\n````"]
    parts += [
        "## What to do",
        "Decide the question against the code as it is now, without changing it. Then record the answer, under the "
        "same subject: `aitboard conclusion record --subject S --decision D --rationale R --evidence PATH`.",
    ]
    return "\n".join(visible_lines("\n\n".join(filter(None, parts)))) + "\n"


def consult(context: Context, asker: Asker, snapshot: Snapshot, subject: str, standing: Standing) -> Consultation:
    launcher = Launcher(context, snapshot, ready_agent(snapshot, asker))
    brief = context.project.state / "consults" / (slug(subject, "-") or "subject") / "brief.md"
    write_text(brief, review_material(snapshot, subject, standing))
    with launcher.terminal(asker):
        prompt = f"Review an earlier conclusion. Read your brief at {brief} and follow it."
        launcher.start("agent-consult", "", brief, prompt, context.project.root)
    return Consultation(launcher.agent.name, launcher.place)
