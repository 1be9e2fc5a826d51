"""This module reads the tasks of Backlog.md, another tracker that keeps them as Markdown files. It writes nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..clock import parse_time
from ..errors import FormatError, Refused, explain
from ..fences import Fenced, FenceTracker
from ..files import read_text
from ..formats import frontmatter, nodes
from ..formats.body_notes import one_line_of
from ..formats.nodes import NULL, Node, NodeKind
from ..formats.references import read_reference
from ..formats.scan import markdown_files
from ..formats.task import Level, Status
from ..text import fold
from .backlog_md_folder import config_file, holds_backlog_md, named_folder, read_config
from .incoming import ImportGap, IncomingBacklog, IncomingTask, nearest_priority

_MARKER = re.compile(r"\s*<!--\s*((?:SECTION:)?[A-Z_]+):(BEGIN|END)\s*-->\s*")
_HEADING = re.compile(r"##[ \t]+(.*?)(?:[ \t]*\(optional\))?[ \t]*", re.I)
_PLAN_MARKER, _PLAN_HEADING = "SECTION:PLAN", "implementation plan"


def description_and_plan(body: str) -> tuple[str, str]:
    """Return all of `body` but its plan, and the plan. Neither has Backlog.md's section markers.

    The plan stands between its markers, or in an older file under its heading, up to the next one of that level.
    """
    description: list[str] = []
    plan: list[str] = []
    fences, section, under_plan_heading = FenceTracker(), "", False
    for line in re.split(r"\r\n|\r|\n", body):
        marker = _MARKER.fullmatch(line)
        if marker and (marker[1], marker[2]) == (section, "END"):
            # A fence that was left open ends with its section, or it would swallow all the later ones.
            fences, section, under_plan_heading = FenceTracker(), "", False
            continue
        if (place := fences.read(line)) is Fenced.OUTSIDE:
            if marker:
                section = section or (marker[1] if marker[2] == "BEGIN" else "")
                continue
            if not section and (heading := _HEADING.fullmatch(line)):
                name = heading[1].lower()
                under_plan_heading = name == _PLAN_HEADING
                if under_plan_heading or (name == "description" and not "".join(description).strip()):
                    continue
        in_plan = section == _PLAN_MARKER or (under_plan_heading and not section)
        kept = plan if in_plan else description
        # Where a plan or a marker was taken out, the blank lines around it would meet.
        if line.strip() or place is not Fenced.OUTSIDE or section or (kept and kept[-1].strip()):
            kept.append(line)
    return "\n".join(description).strip("\n"), "\n".join(plan).strip("\n")


TRACKER = "Backlog.md"
# Backlog.md gives an archived task's id out again. Of two tasks with one id, the one in the earlier folder is meant.
_TASK_FOLDERS = ("tasks", "completed", "drafts", "archive/tasks", "archive/drafts", "archive")
_MAPPED_KEYS = {
    *("id", "title", "status", "created_date", "updated_date", "completed_date", "labels", "dependencies"),
    *("references", "modified_files", "parent_task_id", "subtasks", "priority", "type", "ordinal"),
}
_STATUSES = {
    **dict.fromkeys(("", "to do", "todo"), Status.READY),
    **dict.fromkeys(("draft",), Status.EDITING),
    **dict.fromkeys(("on hold", "postponed", "deferred"), Status.POSTPONED),
    **dict.fromkeys(("done", "completed", "closed", "won't do", "wontfix", "cancelled", "canceled"), Status.DONE),
}
_ID = re.compile(r"(?:([^\W\d]\w*?)[-_ ]?)?([0-9]{1,15}(?:\.[0-9]{1,15})*)")
_PEOPLE = re.compile(r"^(?:assignee|reporter)[ \t]*:.*(?:\n[ \t]*-.*)*", re.I | re.M)
_BARE_HANDLE = re.compile(r"\"[^\"\n]*\"|'[^'\n]*'|(?<=[\s\[,:])(@[^,\]\r\n\"\\]*)")
_OLD_DATE = re.compile(r"(\d\d)[-/.](\d\d)[-/.](\d\d)")  # Backlog.md reads this as day, month and year.
_STRAY_BYTE = re.compile("[\udc80-\udcff]")

# An id without its prefix, case and padding: whether it is a draft's, and its numbers.
_Key = tuple[bool, tuple[int, ...]]


@dataclass(frozen=True, slots=True)
class _TaskFile:
    folder: str
    name: str  # This is its id as it is written.
    key: _Key
    title: str
    fields: Node
    body: str
    has_stray_bytes: bool


def read_backlog_md(root: Path, given: Path | None = None) -> IncomingBacklog:
    """Read the backlog of the project at `root`, or the one in `given`, which is a backlog's folder or its project."""
    top = (given or root).resolve()
    if not top.is_dir():
        raise Refused(f"{given} is not a folder")
    own = (root / name).resolve() if (name := named_folder(root)) else None
    if name := named_folder(top):
        folder = (top / name).resolve()
    elif given and holds_backlog_md(top):
        folder, top = top, root if top == own else top.parent
    else:
        raise Refused(f"there is no Backlog.md folder in {top}: give the folder that holds config.yml and tasks/")
    settings = config_file(top, folder)
    config = read_config(settings) if settings else NULL
    # Two backlogs have the same ids, so the origins of any but the project's own carry its name.
    project = "" if folder == own else config.get("project_name").value or top.name
    return _Reader(folder, config, project).read()


def _key(text: str) -> _Key | None:
    match = _ID.fullmatch(text.strip())
    return ((match[1] or "").lower() == "draft", tuple(map(int, match[2].split(".")))) if match else None


def _texts(node: Node) -> list[str]:
    texts = (
        item.value if item.kind is NodeKind.SCALAR else nodes.one_line(item) for item in node.items(split_quoted=False)
    )
    return [one_line_of(text) for text in texts if text]


def _read_file(path: Path, folder: str) -> _TaskFile:
    text = read_text(path, follow=True)
    frontmatter.refuse_damage(text)
    parts = frontmatter.split(text)
    if not parts.opening:
        raise FormatError("it has no front matter")
    # Backlog.md accepts `@name` without quotes, although that is not YAML.
    yaml = _PEOPLE.sub(lambda entry: _BARE_HANDLE.sub(lambda m: f'"{m[1]}"' if m[1] else m[0], entry[0]), parts.yaml)
    fields = nodes.parse(yaml, parts.first_line)
    id_in_name, _, title_in_name = path.stem.partition(" - ")
    name = fields.get("id").value or id_in_name
    if (key := _key(name)) is None:
        raise FormatError("it has no task id")
    title = one_line_of(fields.get("title").value) or title_in_name.replace("-", " ") or name
    return _TaskFile(folder, name, key, title, fields, parts.body, bool(_STRAY_BYTE.search(text)))


def _as_reference(text: str) -> str:
    """Return `text` as a file reference, or "" if it is an address, an id or words."""
    path = re.sub(r"#L(\d+)(?:-L?(\d+))?$", lambda m: f":{m[1]}-{m[2]}" if m[2] else f":{m[1]}", text)
    reference = read_reference(path)
    is_address = re.match(r"[A-Za-z][\w+.-]*:(?![0-9])|www\.", path)
    looks_like_a_path = re.search(r"/|\.[A-Za-z]\w*$|^[A-Z][a-z]+file$", reference.path) and not re.search(
        r"[#,] ?", path
    )
    return path if looks_like_a_path and not is_address else ""


class _Reader:
    def __init__(self, folder: Path, config: Node, project: str) -> None:
        self._folder, self._project = folder, project
        self._gaps: list[ImportGap] = []
        self._statuses = dict(_STATUSES)
        own = [fold(status) for status in _texts(config.get("statuses"))]
        # Backlog.md takes a project's last status for the finished one, and its first for the new one.
        if own and Status.DONE not in map(_STATUSES.get, own):
            self._statuses[own[-1]] = Status.DONE
        self._statuses.setdefault(fold(config.get("default_status").value) or "".join(own[:1]), Status.READY)
        self._origins: dict[_Key, str] = {}
        self._listed_under: dict[_Key | None, _Key] = {}

    def read(self) -> IncomingBacklog:
        files: dict[str, _TaskFile] = {}
        for file in self._files():
            origin = self._origin(file, files)
            files[origin] = file
            if self._origins.setdefault(file.key, origin) != origin:
                self._gap("its id is used twice; other tasks' links to that id go to the other one", file)
            self._listed_under |= dict.fromkeys(map(_key, _texts(file.fields.get("subtasks"))), file.key)
        tasks = tuple(self._task(origin, file) for origin, file in files.items())
        others = (path.parent for path in self._folder.rglob("*.md") if path.name.lower() != "readme.md")
        for name in sorted({path.relative_to(self._folder).as_posix() for path in others} - {".", *_TASK_FOLDERS}):
            self._gaps.append(ImportGap("this is no folder of tasks, and its files are not imported", f"{name}/"))
        return IncomingBacklog(TRACKER, tasks, tuple(self._gaps))

    def _files(self) -> Iterator[_TaskFile]:
        for folder in _TASK_FOLDERS:
            for path in sorted(path for path, _ in markdown_files(self._folder, folder)):
                try:
                    yield _read_file(self._folder / path, folder)
                except (FormatError, OSError) as error:
                    self._gaps.append(ImportGap(f"the file is not imported: {_cause(error)}", path, left_out=True))

    def _origin(self, file: _TaskFile, taken: dict[str, _TaskFile]) -> str:
        """The date of creation is part of an origin, because an id alone may later name another task."""
        created = file.fields.get("created_date").value
        origin = " ".join(filter(None, (TRACKER, self._project, file.name, created and f"of {created}")))
        same_id = (each for each in taken.values() if each.key == file.key) if file.key in self._origins else ()
        twins = sum(each.fields.get("created_date").value == created for each in same_id)
        return one_line_of(f"{origin}, copy {twins + 1}" if twins else origin)

    def _gap(self, what: str, file: _TaskFile) -> None:
        self._gaps.append(ImportGap(what, file.name))

    def _task(self, origin: str, file: _TaskFile) -> IncomingTask:
        fields = file.fields
        description, plan = description_and_plan(file.body)
        if file.has_stray_bytes:
            self._gap("its file is not UTF-8; the bytes are kept, but some letters will not show", file)
        cited = [*_texts(fields.get("references")), *_texts(fields.get("modified_files"))]
        facts = {key.text: _texts(value) for key, value in fields.pairs() if key.text.lower() not in _MAPPED_KEYS}
        facts["references"] = [text for text in cited if not _as_reference(text)]
        for key in filter(facts.get, facts):
            what = "references that are no paths are" if key == "references" else f"{key} has no field here, and is"
            self._gap(f"{what} kept as text in the description", file)
        status, priority = self._status(file, facts), self._priority(file, facts)
        created, updated, completed = (
            self._time(file, f"{name}_date", facts) for name in ("created", "updated", "completed")
        )
        ordinal = re.fullmatch(r"(-?[0-9]{1,15})(?:\.[0-9]*)?", fields.get("ordinal").value)
        return IncomingTask(
            origin=origin,
            name=file.name,
            number=file.key[1] if self._origins[file.key] == origin and not file.key[0] else (),
            title=file.title,
            description=description,
            plan=plan,
            status=status,
            priority=priority,
            issue_type=fields.get("type").value,
            labels=tuple(dict.fromkeys(_texts(fields.get("labels")))),
            depends=tuple(self._link(text) for text in _texts(fields.get("dependencies"))),
            parent=self._parent(file),
            references=tuple(dict.fromkeys(filter(None, map(_as_reference, cited)))),
            position=int(ordinal[1]) if ordinal else None,
            created_at=created,
            updated_at=updated,
            completed_at=completed,
            facts=tuple((key, ", ".join(values)) for key, values in facts.items() if values),
        )

    def _link(self, text: str) -> str:
        """Return the origin of the task with this id, or the id itself if no task has it."""
        key = _key(text)
        return self._origins.get(key, text) if key else text

    def _parent(self, file: _TaskFile) -> str:
        if named := file.fields.get("parent_task_id").value:
            return self._link(named)
        draft, numbers = file.key
        return self._origins.get(self._listed_under.get(file.key) or (draft, numbers[:-1]), "")

    def _status(self, file: _TaskFile, facts: dict[str, list[str]]) -> Status:
        written = file.fields.get("status").value
        status = self._statuses.get(fold(written))
        if file.folder.startswith(("archive", "completed")) and status is not Status.DONE:
            status, what = Status.DONE, "it was archived before it was done, and is archived here as Done"
        elif file.folder == "drafts" and status is not Status.DONE:
            status, what = Status.EDITING, "it is a draft, and becomes a task with the status Editing"
        elif status is None:
            status, what = Status.READY, f"the status {written!r} becomes Ready"
        elif fold(written) in ("", "to do", "todo", "done"):
            return status
        else:
            what = f"the status {written!r} becomes {status}"
        self._gap(what, file)
        facts["status"] = [written] if written else []
        return status

    def _priority(self, file: _TaskFile, facts: dict[str, list[str]]) -> Level:
        written = file.fields.get("priority").value
        priority = nearest_priority(written) or Level.MEDIUM
        if written and written.lower() != priority:
            self._gap(f"the priority {written!r} becomes {priority}", file)
            facts["priority"] = [written]
        return priority

    def _time(self, file: _TaskFile, key: str, facts: dict[str, list[str]]) -> float | None:
        """A time is in UTC. A day with no time stays that day."""
        written = file.fields.get(key).value
        text = f"20{old[3]}-{old[2]}-{old[1]}" if (old := _OLD_DATE.fullmatch(written)) else written
        moment = parse_time(f"{text}Z") or parse_time(text)
        if written and moment is None:
            self._gap(f"its {key} is not a date, and is kept as text in the description", file)
            facts[key] = [written]
        return moment


def _cause(error: FormatError | OSError) -> str:
    return f"line {error.line}: {error.cause}" if isinstance(error, FormatError) and error.line else explain(error)
