"""Which of a project's own commands the user has agreed to run. It is kept per clone, outside any commit."""

from ..files import read_state, write_state
from ..project import Project


def is_trusted(project: Project, setting: str, command: str) -> bool:
    return read_state(project.state / "trusted.json").get(setting) == command


def trust(project: Project, setting: str, command: str) -> None:
    path = project.state / "trusted.json"
    write_state(path, {**read_state(path), setting: command})
