"""The environment of whatever runs in a worktree or a trial: its own ports, and no path into another checkout."""

import os
import shutil
from pathlib import Path

from ...store.git import git_folder
from ...store.project import Project
from ...store.state.ports import first_port
from ...store.vcs.worktree.copies import EDITABLE_POINTERS, relocate
from ...store.vcs.worktree.marks import all_marks

PYTHON_PATH = Path(__file__).with_name("python_path")
_SEARCH_PATHS = ("PATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "PYTHONPATH", "NODE_PATH", "GEM_HOME", "GEM_PATH")
# By default uv and pnpm hard-link a package's files from a store, to which the user's own copy is linked as well.
_UNLINKED = {"UV_LINK_MODE": "copy"}
_UNLINKED_PNPM = {f"{prefix}_config_package_import_method": "clone-or-copy" for prefix in ("npm", "pnpm")}


def variables_for(project: Project, folder: Path, task: str) -> dict[str, str]:
    """Return what the set-up, the tests, the teardown and the agent get on top of this process's environment."""
    own = {
        "AITBOARD_ROOT": str(project.root),
        "AITBOARD_TASK": task,
        "AITBOARD_PORT": str(first_port(git_folder(folder))),
    }
    checkouts = list(dict.fromkeys([folder, project.root, *all_marks(project)]))

    def moved(entry: str) -> str:
        path = Path(entry).parent.resolve() / Path(entry).name if os.path.isabs(entry) else Path(entry)
        old = max(filter(path.is_relative_to, checkouts), key=lambda each: len(each.parts), default=None)
        if old is None or path.is_relative_to(project.common) or path == PYTHON_PATH:
            return entry
        # A tool that only the user's checkout has stays within reach. One in an agent's worktree does not.
        new = folder / path.relative_to(old)
        return str(new) if old != project.root or new.exists() else entry

    paths = {name: os.environ[name].split(os.pathsep) for name in _SEARCH_PATHS if os.environ.get(name)}
    paths["PYTHONPATH"] = list(dict.fromkeys([str(PYTHON_PATH), *paths.get("PYTHONPATH", ())]))
    own |= {name: os.pathsep.join(map(moved, entries)) for name, entries in paths.items()}
    own["AITBOARD_CHECKOUTS"] = "\n".join(map(str, checkouts))
    unlinked = _UNLINKED | (_UNLINKED_PNPM if (folder / "pnpm-lock.yaml").exists() else {})
    return own if folder == project.root else own | unlinked


def return_editable_installs(project: Project, folder: Path) -> None:
    """Point the user's Python environments back at the main checkout, where an install in `folder` took them over."""
    programs = filter(None, map(shutil.which, ("python", "python3", "pip")))
    named = filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX")))
    active = {*map(Path, named), *(Path(program).parent.parent for program in programs), Path.home() / ".local"}
    for environment in active | {file.parent for file in project.root.glob("*/pyvenv.cfg")}:
        if not environment.resolve().is_relative_to(folder):
            relocate(environment, {folder: project.root}, EDITABLE_POINTERS)
