"""The theme that the user last chose on the board, in this clone."""

from ..project import Project
from ..records import RecordKind

_CHOICES = RecordKind(dict[str, str], "the board's theme", "aitboard/board.json", is_cache=True)


def chosen_theme(project: Project) -> str:
    return (_CHOICES.read(project.common / _CHOICES.files) or {}).get("theme", "")


def choose_theme(project: Project, name: str) -> None:
    _CHOICES.write(project.common / _CHOICES.files, {"theme": name})
