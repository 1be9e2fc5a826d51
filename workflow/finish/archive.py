"""Archiving a task, with its plan, its deferred checklist items and, after the last child, its parent."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...store import task_writes
from ...store.clock import stamp
from ...store.errors import Refused
from ...store.files import read_text
from ...store.formats import frontmatter, work_records
from ...store.formats.backlog import archived_paths, read_description
from ...store.formats.checklists import deferred_items, unchecked_items
from ...store.formats.conclusions import slug
from ...store.formats.frontmatter import Changes
from ...store.formats.gates import pending_gates
from ...store.formats.ids import id_and_name, parent_of, read_id, written
from ...store.formats.nodes import Node, Value, bare
from ...store.formats.task import MANUAL_VERIFICATION, Status, Task, title_in_name
from ...store.layout import archived_path
from ...store.project import Project
from ...store.snapshot import Snapshot, run_of
from ...store.state.questions import Questions
from ...store.state.runs import Run, Step
from ...store.state.steps import ArchiveDetail
from ...store.state.test_runs import TestRun
from ...store.styled_text import Line, Tone, line, muted
from ...store.task_work import TaskWork
from ...store.text import count, listed
from .. import locking
from ..advice.facts import refresh_facts
from ..agent.usage import Usage, usage_of
from ..asking import NO, YES, Asker, Choice, Question, Topic
from ..backlog.create import new_path
from ..context import Context, carrying_out, refuse_unfinished
from ..worktree import removal
from .base_bookkeeping import branches_with_the_claim, commit_task_files
from .recording import gather_record
from .stopping import Stopped, stop_agent


@dataclass(frozen=True, slots=True)
class Archived:
    task: str
    along: tuple[str, ...] = ()  # The tasks that went into the archive with it.
    carried: tuple[str, ...] = ()  # The new tasks that hold its deferred checklist items.
    declined: bool = False
    stopped: Stopped = field(default_factory=Stopped)

    def __str__(self) -> str:
        if self.declined:
            return f"t{self.task} is not archived, and nothing was changed."
        along = f", with {', '.join(f't{id}' for id in self.along)}" if self.along else ""
        carried = "".join(f" Its deferred items are in t{id}." for id in self.carried)
        return f"t{self.task} is archived{along}.{carried}"


def _unfinished(project: Project, task: Task) -> list[Line]:
    lines: list[Line] = []
    if gates := pending_gates(read_text(project.root / task.path)):
        lines.append(line((f"t{task.id} has gates that have not passed: {listed(gates, 8)}", Tone.WARN)))
    if task.issue_type == MANUAL_VERIFICATION and (items := unchecked_items(read_description(project, task))):
        lines.append(line((f"t{task.id} has {count(len(items), 'unchecked verification item')}:", Tone.WARN)))
        lines += [muted(item, 2) for item in items[:20]]
    return lines


def may_leave_unfinished(project: Project, asker: Asker, tasks: Sequence[Task], verb: str) -> bool:
    """Say whether these tasks may be archived. It asks only if one of them has a check that is still open."""
    lines = [each for task in tasks if task.status is not Status.FOLDED for each in _unfinished(project, task)]
    if not lines:
        return True
    choices = [Choice(NO, "Not now"), Choice(YES, f"{verb} it anyway", "the checks stay unfinished")]
    title = f"Finishing t{tasks[0].id} with pending gates or unchecked items"
    return asker.ask(Question(Topic.UNFINISHED, title, lines, choices)) == YES


_INHERITED = (
    "priority",
    "effort",
    "labels",
    "verifies",
    "file_references",
    "premise_baseline",
    "verification_baseline",
)
_USAGE_KEYS = ("agent_tokens", "agent_cost_usd")


def require_archivable(context: Context, snapshot: Snapshot, task: Task, *, force: bool) -> None:
    if children := snapshot.backlog.open_children(task.id):
        raise Refused(f"t{task.id} still has open children ({', '.join(c.id for c in children)}): finish them first")
    if broken := [problem for problem in snapshot.backlog.problems if problem.id.startswith(f"{task.id}_")]:
        raise Refused(f"a child of t{task.id} cannot be read, so it may be open ({broken[0]}): fix that file first")
    locking.require_releasable(context, snapshot, task.id, force=force)
    for source in _files(snapshot, leaving_with(snapshot, task)):
        if (context.project.root / archived_path(source)).exists():
            raise Refused(f"{archived_path(source)} already exists: move it away first")


def archive(context: Context, asker: Asker, task_id: str, *, force: bool = False) -> Archived:
    snapshot, asker = context.begin(asker)
    task = snapshot.backlog.require(task_id)
    with context.working_on(task.id):
        refuse_unfinished(context, task.id)
    require_archivable(context, snapshot, task, force=force)
    if not may_leave_unfinished(context.project, asker, leaving_with(snapshot, task), "Archive"):
        return Archived(task.id, declined=True)
    with carrying_out(context, task.id):
        snapshot = context.reader.read_with_origin()
        require_archivable(context, snapshot, snapshot.backlog.require(task.id), force=force)
        return finish_archive(context, asker, record_archive(context, task.id, landed=False))


def leaving_with(snapshot: Snapshot, task: Task) -> list[Task]:
    """Return the task, and then every task that is archived with it."""
    family = _family(snapshot, task)
    folded = (each for member in family for each in _folded_into(snapshot, member))
    return list({each.id: each for each in (*family, *folded)}.values())


def _folded_into(snapshot: Snapshot, task: Task) -> list[Task]:
    """As in the `ait` tools, a folded task that someone has since started or finished stays."""
    backlog, ids = (
        snapshot.backlog,
        (read_id(node.text) for node in _fields(snapshot.project, task).get("folded_tasks").items()),
    )
    named = (backlog.tasks[id] for id in ids if id and id in backlog.tasks and id not in snapshot.in_flight)
    return [each for each in named if each.status is not Status.DONE and not backlog.children(each.id)]


def _fields(project: Project, task: Task) -> Node:
    return frontmatter.split(read_text(project.root / task.path)).parse()


def _family(snapshot: Snapshot, task: Task) -> list[Task]:
    """When a parent's last open child is archived, so is the parent. Finished children go with their parent."""
    backlog = snapshot.backlog
    parent = backlog.tasks.get(task.parent or "")
    if parent is None:
        return [task, *backlog.children(task.id)]
    siblings = [child for child in backlog.children(parent.id) if child.id != task.id]
    # A child that is listed but not here may be one that has not been synced yet.
    absent = set(parent.children) - backlog.tasks.keys() - archived_paths(snapshot.project).keys()
    unreadable = any(problem.id.startswith(f"{parent.id}_") for problem in backlog.problems)
    still_open = any(child.id != task.id for child in backlog.open_children(parent.id))
    return [task] if absent or unreadable or still_open else [task, *siblings, parent]


def _files(snapshot: Snapshot, tasks: list[Task]) -> list[str]:
    return [*(task.path for task in tasks), *(snapshot.plans[t.id].path for t in tasks if t.id in snapshot.plans)]


def record_archive(
    context: Context, task_id: str, *, landed: bool, work: str = "", tests: TestRun | None = None
) -> Run:
    """Write down all that archiving will do, so that it can be finished or undone from any point."""
    snapshot = context.reader.read()
    told = gather_record(context, snapshot, task_id, landed=landed, tests=tests)
    record = work_records.render(told) if told else ""
    if landed and task_id not in snapshot.backlog.tasks:
        return _record_rest(context, snapshot, task_id, work, record)
    task = snapshot.backlog.require(task_id)
    leaving, parent = leaving_with(snapshot, task), snapshot.backlog.tasks.get(task.parent or "")
    keys = {each.path: ["status", "completed_at"] for each in leaving if each.status is not Status.FOLDED}
    done = list(keys)
    keys.setdefault(task.path, []).extend(_USAGE_KEYS)
    parents = {each.path for member in leaving if (each := snapshot.backlog.tasks.get(member.parent or ""))}
    for path in parents:
        keys.setdefault(path, []).append("children_to_implement")
    # A parent or a sibling that someone else has locked is theirs to unlock.
    held = filter(None, (snapshot.locks.held.get(each.id) for each in leaving))
    locks = [lock for lock in held if lock.task == task.id or lock.owned_by(context.email(snapshot))]
    detail: ArchiveDetail = {
        "locks": {lock.task: locking.as_seen(lock) for lock in locks},
        "done": done,
        "moves": _files(snapshot, leaving),
        "parent": parent.path if parent else "",
        "tasks": [each.id for each in leaving],
        "lines": {path: task_writes.lines_of(context.project, path, names) for path, names in keys.items()},
        "carried": dict(filter(None, (_carry_over(context, each) for each in leaving))),
        "landed": landed,
        "work": work,
        "record": record,
        "also_on": branches_with_the_claim(snapshot, task),
        "folded_from": sorted(parents - {parent.path if parent else ""}),
    }
    return context.runs.save(replace(run_of(snapshot, task), step=Step.ARCHIVE, detail=detail))


def _record_rest(context: Context, snapshot: Snapshot, task_id: str, work: str, record: str) -> Run:
    """The work that landed has archived or deleted its own task. Its plan, its parent and its claim are left."""
    project, lock, plan = context.project, snapshot.locks.held.get(task_id), snapshot.plans.get(task_id)
    moved, parent = archived_paths(project).get(task_id), snapshot.backlog.tasks.get(parent_of(task_id) or "")
    keys = ({moved: ["status", "completed_at"]} if moved else {}) | (
        {parent.path: ["children_to_implement"]} if parent else {}
    )
    detail: ArchiveDetail = {
        "locks": {task_id: locking.as_seen(lock)} if lock else {},
        "done": [moved] if moved else [],
        "moves": [plan.path] if plan and not (project.root / archived_path(plan.path)).exists() else [],
        "parent": parent.path if parent else "",
        "tasks": [task_id],
        "lines": {path: task_writes.lines_of(project, path, names) for path, names in keys.items()},
        "carried": {},
        "landed": True,
        "work": work,
        "record": record,
    }
    return context.runs.change(task_id, step=Step.ARCHIVE, detail=detail)


def _carry_over(context: Context, task: Task) -> tuple[str, str] | None:
    """Return the path and the text of a task for the deferred checklist items, if there are any."""
    if task.issue_type != MANUAL_VERIFICATION:
        return None
    items = deferred_items(read_description(context.project, task))
    if not items:
        return None
    source = _fields(context.project, task)
    fields: dict[str, Value] = {
        **{key: source.get(key) for key in _INHERITED if not source.get(key).null},
        "depends": [],
        "issue_type": MANUAL_VERIFICATION,
        "status": Status.READY,
        "anchor": bare(written(task.anchor or task.parent or task.id)),
        "followup_kind": "carry_over",
        "created_at": stamp(),
        "updated_at": stamp(),
    }
    body = f"Deferred in t{task.id}.\n\n## Verification Checklist\n\n" + "\n".join(f"- [ ] {item}" for item in items)
    name = slug(title_in_name(task.path), "_").removesuffix("_carryover") or "checks"
    return new_path(context, f"{name}_carryover", ""), frontmatter.render(fields, body)


def _as_fields(usage: Usage) -> Changes:
    texts = (str(usage.tokens), "" if usage.cost is None else f"{usage.cost:.4f}")
    return {key: bare(text) for key, text in zip(_USAGE_KEYS, texts, strict=True) if text}


def _touched(detail: ArchiveDetail) -> list[str]:
    return [*detail["carried"], *detail["lines"], *detail["moves"], *map(archived_path, detail["moves"])]


def finish_archive(context: Context, asker: Asker, run: Run, work: TaskWork | None = None) -> Archived:
    """Carry out a recorded archiving. A landing passes the work that it has just read."""
    project, detail = context.project, run.detail_as(ArchiveDetail)

    def live(path: str) -> bool:
        return bool(path) and (project.root / path).exists()

    def without_child(_: Task, fields: Node) -> Changes:
        listed = fields.get("children_to_implement").items()
        kept: list[str | Node] = [node for node in listed if read_id(node.text) not in detail["tasks"]]
        return {"children_to_implement": kept} if len(kept) < len(listed) else {}

    def as_done(task: Task, fields: Node) -> Changes:
        dated = task.status is Status.DONE and not fields.get("completed_at").null
        return {} if dated else {"status": Status.DONE, "completed_at": stamp()}

    stopped = stop_agent(context, asker, run.task, work and work.workspace)
    with project.writing():
        for path, text in detail["carried"].items():
            if not live(path):
                task_writes.create(project, path, text)
        for path in filter(live, [detail["parent"], *detail.get("folded_from", [])]):
            task_writes.update(project, path, without_child)
        for path in filter(live, detail["done"]):
            task_writes.update(project, path, as_done)
        if live(own := next(iter(detail["done"]), "")):
            if usage := usage_of(project, run.task):
                task_writes.update(project, own, _as_fields(usage))
            task_writes.rewrite(project, own, lambda text: work_records.with_block(text, detail.get("record", "")))
        for path in filter(live, detail["moves"]):
            task_writes.move(project, path, archived_path(path))
        commit_task_files(context, asker, _touched(detail), f"Archive t{run.task}", detail.get("also_on", []))
    for id, seen in detail["locks"].items():
        locking.release_seen(context, id, seen, archived=True)
    if stopped.unreached and stopped.in_worktree:
        asker.note(f"The worktree of t{run.task} stays, since its agent may still write there.", Tone.WARN)
    else:
        removal.tidy(context.reader.read(), asker, run.task, landed=detail.get("work", ""), work=work)
    Questions(project, run.task).forget()
    context.runs.forget(run.task)
    refresh_facts(context)
    carried = (named[0] for path in detail["carried"] if (named := id_and_name(path)))
    return Archived(run.task, tuple(detail["tasks"][1:]), tuple(carried), stopped=stopped)


def undo_archive(context: Context, asker: Asker, run: Run) -> None:
    project, detail = context.project, run.detail_as(ArchiveDetail)
    for id, seen in detail["locks"].items():
        locking.put_back(context, id, seen)
    with project.writing():
        for path in detail["moves"]:
            if not (project.root / path).exists() and (project.root / archived_path(path)).exists():
                task_writes.move(project, archived_path(path), path)
        for path, lines in detail["lines"].items():
            task_writes.restore(project, path, lines)
        for path in detail["done"][:1]:
            task_writes.rewrite(project, path, lambda text: work_records.without_block(text, detail.get("record", "")))
        for path, text in detail["carried"].items():
            if (project.root / path).exists() and read_text(project.root / path) == text:
                task_writes.remove(project, path)
        subject = f"Undo the archiving of t{run.task}"
        commit_task_files(context, asker, _touched(detail), subject, detail.get("also_on", []))
    if detail["landed"]:
        asker.note(f"The work on t{run.task} had already landed, and stays so.", Tone.WARN)
    context.runs.change(run.task, step=Step.NONE, detail={})
