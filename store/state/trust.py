"""Which of a project's own commands the user has agreed to run. It is kept per clone, outside any commit."""

from ..project import Project
from ..records import RecordKind

_TRUSTED = RecordKind(
    dict[str, str],
    "the list of confirmed commands",
    "aitboard/trusted.json",
    "Move that file away, and each command is confirmed again",
)


def is_trusted(project: Project, setting: str, command: str) -> bool:
    return (_TRUSTED.read(project.common / _TRUSTED.files) or {}).get(setting) == command


def trust(project: Project, setting: str, command: str) -> None:
    path = project.common / _TRUSTED.files
    _TRUSTED.write(path, {**(_TRUSTED.read(path) or {}), setting: command})
