"""Plans: where they are, and what their header declares."""

import hashlib
import re
from dataclasses import dataclass

from . import frontmatter, nodes
from .errors import FormatError, explain
from .files import read_text
from .ids import id_and_name
from .project import Project
from .scan import Stamp, markdown_files
from .task import Task

# The `edits:` entry alone, since the rest of a plan's header is often not valid YAML.
_EDITS = re.compile(r"^edits[ \t]*:.*(?:\n(?:[ \t\]#-].*)?$)*", re.I | re.M)


@dataclass(frozen=True, slots=True)
class Declared:
    pattern: str
    line_number: int


@dataclass(frozen=True, slots=True)
class Plan:
    path: str
    text: str = ""  # With line feeds only.
    body_line: int = 1
    edits: tuple[Declared, ...] | None = None  # None when the plan declares nothing.
    problem: str = ""

    @property
    def body(self) -> str:
        return self.text.split("\n", self.body_line - 1)[-1] if self.text.count("\n") >= self.body_line - 1 else ""

    @property
    def digest(self) -> str:
        return "sha256-" + hashlib.sha256(self.text.strip().encode(errors="replace")).hexdigest()[:16]


def plan_path(task: Task) -> str:
    folder = f"aiplans/p{task.parent}" if task.parent else "aiplans"
    return f"{folder}/p{task.stem[1:]}.md"


def parse_plan(path: str, text: str) -> Plan:
    text = re.sub(r"\r\n?", "\n", text)
    try:
        parts = frontmatter.split(text)
    except FormatError as error:
        # A plan that opens with a rule has no header; one whose header is over the limit is refused.
        return Plan(path, text, problem=str(error.at(path)) if "limit" in error.cause else "")
    body_line = (parts.opening + parts.yaml + parts.closing).count("\n") + 1
    entry = _EDITS.search(parts.yaml)
    if not entry:
        return Plan(path, text, body_line)
    first_line = parts.first_line + parts.yaml.count("\n", 0, entry.start())
    # A glob such as *.py would be an alias to YAML, and a brace list a mapping, so block items are quoted first.
    quoted = re.sub(r"^([ \t]*-[ \t]+)([*{][^\s\"]*)", r'\1"\2"', entry[0], flags=re.M)
    try:
        value = nodes.parse(quoted, first_line).get("edits")
    except FormatError as error:
        return Plan(path, text, body_line, problem=f"{error.at(path)} (in edits:; quote globs and odd paths)")
    items = value.items(split_quoted=False)
    if odd := next((item for item in items if item.kind is not nodes.Kind.SCALAR), None):
        return Plan(path, text, body_line, problem=f"{path}:{first_line + odd.start[0]}: edits: must list paths")
    edits = tuple(Declared(item.value, first_line + item.start[0]) for item in items if item.value)
    return Plan(path, text, body_line, None if value.null else edits)


def read_plan_file(project: Project, path: str) -> Plan:
    try:
        return parse_plan(path, read_text(project.root / path))
    except FormatError as error:
        return Plan(path, problem=str(error.at(path)))
    except OSError as error:
        return Plan(path, problem=explain(error))


@dataclass(frozen=True, slots=True)
class PlanFile:
    path: str
    stamp: Stamp


def find_plans(project: Project) -> dict[str, PlanFile]:
    """Each task's plan. Of two with one id, the one written last counts."""
    files = markdown_files(project.root, "aiplans", r"[pP]\d+")
    ordered = sorted(files, key=lambda file: (file[1] is None, file[1] or (), file[0]))
    return {named[0]: PlanFile(path, stamp) for path, stamp in ordered if (named := id_and_name(path, "p"))}
