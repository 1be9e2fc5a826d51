"""The settings files that a new project starts with."""

import os
import re

from ..files import read_text, write_text
from ..layout import METADATA, TASKS
from ..project import Project
from .nodes import one_line
from .profiles import SHIPPED
from .settings import DEFAULT_TYPES

PROJECT_CONFIG = f"{METADATA}/project_config.yaml"
USER_CONFIG = f"{METADATA}/userconfig.yaml"
_IGNORE = f"{TASKS}/.gitignore"
_CONFIG = """\
default_profiles:
  pick: default
# agent: claude                      # claude, codex, opencode, gemini, or a command line
# setup_command: npm ci              # runs in each new worktree, and before the tests
# test_command: make test            # runs before a task lands
# teardown_command: make down        # runs before a worktree goes, and after the tests
# commit_prefix: "chore: "           # starts the subject of aitboard's own commits
# resource_admission_command: ./may-start.sh
"""
_FILES = {
    _IGNORE: "/new/\n/metadata/userconfig.yaml\n/metadata/profiles/local/\n*.local.json\n",
    PROJECT_CONFIG: _CONFIG,
    f"{METADATA}/task_types.txt": "".join(f"{name}\n" for name in DEFAULT_TYPES),
    f"{METADATA}/labels.txt": "",
    **{f"{METADATA}/profiles/{name}.yaml": text for name, text in SHIPPED.items()},
}


def write_first_files(project: Project) -> list[str]:
    """Write the files that are missing, and return their paths."""
    needless = _IGNORE if project.data_git.ignored([USER_CONFIG]) else ""
    missing = [path for path in _FILES if path != needless and not os.path.lexists(project.root / path)]
    for path in missing:
        write_text(project.root / path, _FILES[path], new=True)
    project.plans_folder.mkdir(exist_ok=True)
    return missing


def add_setting(project: Project, file: str, key: str, value: str) -> None:
    """Add a key that this settings file does not have yet, in place of its example if it has one."""
    path, row = (project.root / file).resolve(), f"{key}: {one_line(value)}\n"
    before = read_text(path) if path.exists() else ""
    after, found = re.subn(rf"(?m)^(# {key}: .*# runs .*|{key}:\s*?)\n", lambda _: row, before, count=1)
    write_text(path, after if found else before + ("\n" if before and not before.endswith("\n") else "") + row)
