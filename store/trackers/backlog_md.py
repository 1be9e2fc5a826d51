"""This module reads the tasks of Backlog.md, another tracker that keeps them as Markdown files. It writes nothing."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..clock import parse_time
from ..errors import FormatError, Refused, explain
from ..fences import Fenced, FenceTracker
from ..files import read_text
from ..formats import frontmatter, nodes
from ..formats.body_notes import one_line_of
from ..formats.nodes import NULL, Node, NodeKind
from ..formats.references import read_reference
from ..formats.task import Status
from ..text import fold
from .git_dates import first_added
from .incoming import ImportGap, IncomingBacklog, IncomingTask, Remainder, Tracker, nearest_status, require_few_enough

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


TITLE = "Backlog.md"
_TOP_CONFIG, _OWN_CONFIGS = "backlog.config.yml", ("config.yml", "config.yaml")
# Backlog.md gives an archived task's id out again. Of two tasks with one id, the one in the earlier folder is meant.
_TASK_FOLDERS = ("tasks", "completed", "drafts", "archive/tasks", "archive/drafts", "archive")
_MAPPED_KEYS = {
    *("id", "title", "status", "created_date", "updated_date", "completed_date", "labels", "dependencies"),
    *("references", "modified_files", "parent_task_id", "subtasks", "priority", "type", "ordinal"),
}
_ID = re.compile(r"(?:([^\W\d]\w*?)[-_ ]?)?([0-9]{1,15}(?:\.[0-9]{1,15})*)")
_ID_IN_NAME = re.compile(r"[^\W\d]\w*(?:-[^\W\d]+)??-[0-9]+(?:\.[0-9]+)*[a-z]?(?=[-_ ]|$)")
_PLAIN_TITLE = re.compile(r"^(title[ \t]*:[ \t]++)(?![|>][-+0-9]*\s*$)([^\"'\s].*+)$(?!\n[ \t]+\S)", re.I | re.M)
_CONFIG_LINE = re.compile(r"^(\w+)[ \t]*:[ \t]*(.*(?:\n[ \t]*-.*)*)", re.M)
_STATUS_IN_TEXT = re.compile(
    r"^(?:[*\- ]*+status\**:|#+ status:?[ \n]*+(?!\W*+\w+\**:))[^\w\n]*+([A-Za-z][A-Za-z' -]{0,30})", re.I | re.M
)
_PEOPLE = re.compile(r"^(?:assignee|reporter)[ \t]*:.*(?:\n[ \t]*-.*)*", re.I | re.M)
_BARE_HANDLE = re.compile(r"\"[^\"\n]*\"|'[^'\n]*'|(?<=[\s\[,:])(@[^,\]\r\n\"\\]*)")
_OLD_DATE = re.compile(r"(\d\d)[-/.](\d\d)[-/.](\d\d)")  # Backlog.md reads this as day, month and year.

# An id without its prefix, case and padding: its words and numbers, after `draft` if it is a draft's.
_Key = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _TaskFile:
    path: str  # It counts from the backlog's folder.
    folder: str  # The one of the task folders that it is in, however deep.
    name: str  # This is its id as it is written.
    key: _Key
    title: str
    status: str  # A file with no front matter may give it in its text.
    fields: Node
    body: str


def _read_config(path: Path) -> dict[str, Node]:
    """Backlog.md reads its settings line by line, and so takes values that YAML refuses, such as `Shop: the app`."""
    try:
        text = re.sub(r"\r\n?", "\n", read_text(path, follow=True))
        frontmatter.refuse_damage(text)
    except FormatError as error:
        raise error.at(path) from None
    config: dict[str, Node] = {}
    for key, value in _CONFIG_LINE.findall(text):
        try:
            config[key.lower()] = nodes.parse(f"key: {value}").get("key")
        except FormatError:
            config[key.lower()] = nodes.bare(re.sub(r"[][\"']", "", value).strip())
    return config


def _config_file(top: Path, folder: Path) -> Path | None:
    """Return the settings file of the backlog in `folder`, for the project at `top`."""
    return next(filter(os.path.isfile, (top / _TOP_CONFIG, *(folder / name for name in _OWN_CONFIGS))), None)


def _holds_tasks(folder: Path) -> bool:
    return any(os.path.isdir(folder / name) for name in ("tasks", "completed", "drafts", "archive"))


def _named_folder(top: Path) -> str:
    """Return the Backlog.md folder of the project at `top`, relative to it, or "" if there is none."""
    config = _read_config(top / _TOP_CONFIG) if (top / _TOP_CONFIG).is_file() else {}
    named = config.get("backlog_directory", NULL).value
    present = [name for name in ([named] if named else ["backlog", ".backlog"]) if _holds_tasks(top / name)]
    return min(present, key=lambda name: _config_file(top, top / name) is None, default="").rstrip("/")


def _find(root: Path) -> list[str]:
    try:
        folder = _named_folder(root)
    except (FormatError, OSError):
        return []
    return [f"{folder}/"] if folder and _config_file(root, root / folder) else []


def _read(root: Path, given: Path | None) -> IncomingBacklog:
    """Read the backlog of the project at `root`, or the one in `given`, which is a backlog's folder or its project."""
    top = (given or root).resolve()
    if not top.is_dir():
        raise Refused(f"{given} is not a folder")
    own = (root / name).resolve() if (name := _named_folder(root)) else None
    if name := _named_folder(top):
        folder = (top / name).resolve()
    elif given and _holds_tasks(top):
        folder, top = top, root if top == own else top.parent
    else:
        raise Refused(f"there is no Backlog.md folder in {top}: give the folder that holds config.yml and tasks/")
    settings = _config_file(top, folder)
    config = _read_config(settings) if settings else {}
    # Two backlogs have the same ids, so the origins of any but the project's own carry its name.
    project = "" if folder == own else config.get("project_name", NULL).value or top.name
    return _Reader(folder, config, project).read()


TRACKER = Tracker("backlog-md", TITLE, _find, _read)


def _key(text: str) -> _Key | None:
    """An id may have words in it, as `task-epic-11.5` has."""
    plain = _ID.fullmatch(text.strip())
    prefix, rest = (plain[1] or "", plain[2]) if plain else text.strip().partition("-")[::2]
    parts = [part.lstrip("0") or "0" for part in re.findall(r"[0-9]+|[^\W\d_]+", rest.lower())]
    return (*["draft"] * (prefix.lower() == "draft"), *parts) if parts else None


def _numbers(key: _Key) -> tuple[int, ...]:
    """Return the numbers that a task may keep. One whose id has a word keeps only its number among its siblings."""
    if key[0] == "draft" or not all(len(part) < 16 for part in key):
        return ()
    numbers = tuple(int(part) for part in key if part.isascii() and part.isdigit())
    return numbers if len(numbers) == len(key) else (0, numbers[-1]) if numbers[1:] else ()


def _texts(node: Node) -> list[str]:
    texts = (
        item.value if item.kind is NodeKind.SCALAR else nodes.one_line(item) for item in node.items(split_quoted=False)
    )
    return [one_line_of(text) for text in texts if text]


def parse_task_file(text: str, path: str, folder: str) -> _TaskFile:
    stem = Path(path).stem
    frontmatter.refuse_damage(text)
    if not text.strip():
        raise FormatError("it is empty")
    parts = frontmatter.split(text)
    # Backlog.md accepts `@name` without quotes, although that is not YAML. Nor does a title end at ` #`.
    yaml = re.sub(r"\r\n?", "\n", parts.yaml)
    yaml = _PEOPLE.sub(lambda entry: _BARE_HANDLE.sub(lambda m: f'"{m[1]}"' if m[1] else m[0], entry[0]), yaml)
    fields = nodes.parse(_PLAIN_TITLE.sub(lambda m: m[1] + nodes.one_line(m[2].strip()), yaml), parts.first_line)
    id_in_name = found[0] if (found := _ID_IN_NAME.match(stem)) else stem.partition(" - ")[0] * (" - " in stem)
    name = one_line_of(fields.get("id").value) or id_in_name
    if (key := _key(name) or _key(id_in_name)) is None:
        raise FormatError("it has no task id")
    heading = re.match(r"\s*+# +(.*)", parts.body)
    title = one_line_of(fields.get("title").value or (heading[1] if heading else ""))
    title = title or stem.removeprefix(id_in_name).replace("-", " ").strip() or name
    said = _STATUS_IN_TEXT.search(parts.body[:2000]) if not parts.opening else None
    status = said[1].partition(" - ")[0].strip(" -") if said else fields.get("status").value
    return _TaskFile(path, folder, name, key, title, status, fields, parts.body)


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
    def __init__(self, folder: Path, config: dict[str, Node], project: str) -> None:
        self._folder, self._project = folder, project
        self._gaps: list[ImportGap] = []
        # Backlog.md takes a project's last status for the finished one, which holds here if it has no Done.
        own = [fold(status) for status in _texts(config.get("statuses", NULL))]
        self._finished = own[-1] if own[1:] and "done" not in own and nearest_status(own[-1]) is None else ""
        self._origins: dict[_Key, str] = {}
        self._listed_under: dict[_Key | None, _Key] = {}

    def read(self) -> IncomingBacklog:
        files: dict[str, _TaskFile] = {}
        twins = Counter[tuple[_Key, str]]()
        for file in self._files():
            # The date of creation is part of an origin, because an id alone may later name another task.
            created = file.fields.get("created_date").value
            twins[file.key, created] += 1
            copy = f", copy {twins[file.key, created]}" if twins[file.key, created] > 1 else ""
            words = filter(None, (TITLE, self._project, file.name, created and f"of {created}"))
            files[one_line_of(" ".join(words) + copy)] = file
        for origin, file in sorted(files.items(), key=lambda pair: _TASK_FOLDERS.index(pair[1].folder)):
            if self._origins.setdefault(file.key, origin) != origin:
                self._gaps.append(ImportGap("its id is used twice; links to that id go to the other one", file.name))
            self._listed_under |= dict.fromkeys(map(_key, _texts(file.fields.get("subtasks"))), file.key)
        tasks = [self._task(*pair) for pair in files.items()]
        if not all(task.created_at for task in tasks):
            added = first_added(self._folder)
            dated = zip(tasks, (added.get(file.path) for file in files.values()), strict=True)
            tasks = [replace(task, created_at=task.created_at or moment) for task, moment in dated]
        tasks.sort(key=lambda task: task.created_at or 0)
        return IncomingBacklog(TITLE, tuple(tasks), tuple(self._gaps))

    def _files(self) -> Iterator[_TaskFile]:
        """Those in subfolders come last, so that they cannot change which of two twins is the copy."""
        listed: list[tuple[bool, int, str]] = []
        others: set[str] = set()
        for file in _markdown_files(self._folder):
            inside = file.relative_to(self._folder).parent.as_posix()
            homes = (
                each
                for each in _TASK_FOLDERS
                if inside == each or (inside.startswith(f"{each}/") and each != "archive")
            )
            if home := next(homes, ""):
                listed.append((inside != home, _TASK_FOLDERS.index(home), f"{inside}/{file.name}"))
            elif inside != ".":
                others.add(f"{inside}/")
        require_few_enough(len(listed), self._folder)
        self._gaps += (
            ImportGap("this is no folder of tasks, and its files are not imported", name) for name in sorted(others)
        )
        for _, home, path in sorted(listed):
            try:
                yield parse_task_file(read_text(self._folder / path, follow=True), path, _TASK_FOLDERS[home])
            except (FormatError, OSError) as error:
                self._gaps.append(ImportGap(f"the file is not imported: {_cause(error)}", path, left_out=True))

    def _task(self, origin: str, file: _TaskFile) -> IncomingTask:
        fields, rest = file.fields, Remainder(file.name, self._gaps)
        description, plan = description_and_plan(file.body)
        cited = [*_texts(fields.get("references")), *_texts(fields.get("modified_files"))]
        for key, value in fields.pairs():
            if key.text.lower() not in _MAPPED_KEYS:
                rest.keep(key.text, ", ".join(_texts(value)))
        words = ", ".join(text for text in cited if not _as_reference(text))
        rest.keep("references", words, "references that are no paths are kept as text in the description")
        ordinal = re.fullmatch(r"(-?[0-9]{1,15})(?:\.[0-9]*)?", fields.get("ordinal").value)
        return IncomingTask(
            origin=origin,
            name=file.name,
            number=_numbers(file.key) if self._origins[file.key] == origin else (),
            title=file.title,
            description=description,
            plan=plan,
            status=self._status(file, rest),
            priority=rest.priority(fields.get("priority").value),
            issue_type=fields.get("type").value,
            labels=tuple(dict.fromkeys(_texts(fields.get("labels")))),
            depends=tuple(self._link(text) for text in _texts(fields.get("dependencies"))),
            parent=self._parent(file),
            references=tuple(dict.fromkeys(filter(None, map(_as_reference, cited)))),
            position=int(ordinal[1]) if ordinal else None,
            created_at=_time(fields, "created_date", rest),
            updated_at=_time(fields, "updated_date", rest),
            completed_at=_time(fields, "completed_date", rest),
            facts=rest.facts,
        )

    def _link(self, text: str) -> str:
        """Return the origin of the task with this id, or the id itself if no task has it."""
        # `epic-11.5` may be `task-epic-11.5` without its prefix.
        return self._origins.get(_key(f"task-{text}") or ()) or self._origins.get(_key(text) or (), text)

    def _parent(self, file: _TaskFile) -> str:
        if named := file.fields.get("parent_task_id").value:
            return self._link(named)
        above = file.key[:-1] if re.search(r"\.[0-9]+$", file.name) else ()
        return self._origins.get(self._listed_under.get(file.key) or above, "")

    def _status(self, file: _TaskFile, rest: Remainder) -> Status:
        meant = Status.DONE if self._finished and fold(file.status) == self._finished else nearest_status(file.status)
        if meant is Status.DONE or file.folder == "tasks":
            return rest.status(file.status, meant)
        if file.folder == "drafts":
            status, what = Status.EDITING, "it is a draft, and becomes a task with the status Editing"
        else:
            status, what = Status.DONE, "it was archived before it was done, and is archived here as Done"
        rest.keep("status", file.status or "none", what)
        return status


def _markdown_files(folder: Path) -> Iterator[Path]:
    for inside, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        listed = (name for name in names if name.lower().endswith(".md") and name.lower() != "readme.md")
        yield from (Path(inside, name) for name in listed if not name.startswith("."))


def _time(fields: Node, key: str, rest: Remainder) -> float | None:
    """A time is in UTC. A day with no time stays that day."""
    written = fields.get(key).value
    text = f"20{old[3]}-{old[2]}-{old[1]}" if (old := _OLD_DATE.fullmatch(written)) else written
    moment = parse_time(f"{text}Z") or parse_time(text)
    if moment is None:
        rest.keep(key, written, f"its {key} is not a date, and is kept as text in the description")
    return moment


def _cause(error: FormatError | OSError) -> str:
    return f"line {error.line}: {error.cause}" if isinstance(error, FormatError) and error.line else explain(error)
