"""Noticing that the checkout's settings are older than those of the branch that a task lands on."""

import contextlib

from .errors import FormatError
from .formats import nodes
from .formats.nodes import Node
from .formats.schema import parse_settings, read_yaml
from .layout import METADATA
from .project import Project
from .vcs.merging.landing_commits import text_at
from .vcs.worktree.work import fork_point

_SHARED, _PERSONAL = "project_config.yaml", "userconfig.yaml"


def commands_missed(project: Project, base: str, ref: str) -> list[str]:
    """Return the settings for testing that the branch `base`, at `ref`, has and that the checkout would not use.

    A command that the user has chosen instead is not missed, whether in personal settings or in a newer commit.
    """
    git = project.git
    if project.data_git.folder != project.root:
        return []  # The settings are on the data branch, whatever is checked out.
    theirs, ours, personal = _committed(project, ref), _on_disk(project, _SHARED), _on_disk(project, _PERSONAL)
    shared = nodes.NULL
    if fork := fork_point(git, "HEAD", ref):
        with contextlib.suppress(FormatError):
            shared = _committed(project, fork)

    def is_missed(key: str) -> bool:
        wanted, used = _command(theirs, key), _command(ours, key)
        if not wanted or wanted == used or _command(personal, key):
            return False
        return wanted != _command(shared, key) or not (used or git.branch() == base)

    return list(filter(is_missed, ("test_command", "setup_command")))


def _command(config: Node, key: str) -> list[str]:
    return [node.value for node in config.get(key).scalars() if node.value]


def _committed(project: Project, commit: str) -> Node:
    path = f"{METADATA}/{_SHARED}"
    try:
        return parse_settings(text_at(project.git, commit, path))
    except FormatError as error:
        raise error.at(f"{commit}:{path}") from None


def _on_disk(project: Project, name: str) -> Node:
    file = project.metadata / name
    return read_yaml(file) if file.exists() else nodes.NULL
