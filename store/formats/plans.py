"""This module finds plans, and reads what their header declares."""

import hashlib
import itertools
import re
from dataclasses import dataclass, replace

from ..errors import FormatError
from ..files import read_text
from ..layout import PLANS
from ..project import Project
from . import frontmatter, nodes
from .ids import id_and_name
from .references import can_be_path
from .scan import Stamp, markdown_files
from .task import Task

# The `edits:` entry alone, since the rest of a plan's header is often not valid YAML.
_EDITS = re.compile(r"^[\"']?edits[\"']?[ \t]*:.*(?:\n(?:[ \t\]#-].*)?$)*+", re.I | re.M)
# Unquoted paths that YAML would misread: `*.py` as an alias, `a/{b,c}` as a mapping, `a/[id].ts` as a list.
_PATH_PART = r"[^\s,\[\]{}\"'#:]"
_ODD_PATH = (
    rf"(?<=[\s,\[])(?=\*\w*+[*./]|\{{|{_PATH_PART}++[\[{{])"
    rf"(?:{_PATH_PART}|:(?=\d)|\{{[^{{}}\n\"':]*+\}}|\[[\w.!^-]++\])++(?=[ \t]*+(?:[,\]#]|$))"
)
_QUOTED_OR_ODD = re.compile(rf"(?<=[\s,\[])(?:\"[^\"\n]*+\"|'[^'\n]*+')|({_ODD_PATH})", re.M)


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
    folder = f"{PLANS}/p{task.parent}" if task.parent else PLANS
    return f"{folder}/p{task.stem[1:]}.md"


def parse_plan(path: str, text: str) -> Plan:
    text = re.sub(r"\r\n?", "\n", text)
    plan = Plan(path, text)
    try:
        frontmatter.refuse_damage(text)
        # A plan that opens with a rule, and never closes it, has no header.
        parts = frontmatter.split(text, may_be_unclosed=True)
        plan = Plan(path, text, (parts.opening + parts.yaml + parts.closing).count("\n") + 1)
        return replace(plan, edits=_declared(parts))
    except FormatError as error:
        return replace(plan, problem=str(error.at(path)))


def _declared(parts: frontmatter.Parts) -> tuple[Declared, ...] | None:
    entries = [
        (parts.first_line + parts.yaml.count("\n", 0, entry.start()), entry[0])
        for entry in itertools.islice(_EDITS.finditer(parts.yaml), 2)
    ]
    if not entries:
        return None
    if len(entries) > 1:
        raise FormatError("duplicate key edits", entries[1][0])
    first_line, entry = entries[0]
    quoted = _QUOTED_OR_ODD.sub(lambda match: f"'{match[1]}'" if match[1] else match[0], entry)
    try:
        value = nodes.parse(_tabs_as_indents(quoted), first_line).get("edits")
    except FormatError as error:
        raise FormatError(f"{error.cause} (in edits:; quote odd paths)", error.line) from None
    items = [item for item in value.items(split_quoted=False) if not item.null]
    for item in items:
        if item.kind is not nodes.NodeKind.SCALAR or (item.value and not can_be_path(item.value)):
            raise FormatError("edits: must list paths", first_line + item.start[0])
    edits = tuple(Declared(item.value, first_line + item.start[0]) for item in items if item.value)
    return None if value.null else edits


def _tabs_as_indents(text: str) -> str:
    return re.sub(r"^\t+", lambda match: "  " * len(match[0]), text, flags=re.M)


def read_plan_file(project: Project, path: str) -> Plan:
    try:
        return parse_plan(path, read_text(project.root / path))
    except FormatError as error:
        return Plan(path, problem=str(error.at(path)))
    except OSError as error:
        return Plan(path, problem=f"{path}: it cannot be read: {error.strerror}")


@dataclass(frozen=True, slots=True)
class PlanFile:
    path: str
    stamp: Stamp


def find_plans(project: Project) -> dict[str, PlanFile]:
    """Return each task's plan. Of two with one id, the one written last counts."""
    files = markdown_files(project.root, PLANS, r"[pP]\d+")
    ordered = sorted(files, key=lambda file: (file[1] is None, file[1] or (), file[0]))
    return {named[0]: PlanFile(path, stamp) for path, stamp in ordered if (named := id_and_name(path, "p"))}
