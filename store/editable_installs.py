"""Finding Python packages that are installed so as to import from the main checkout. No program is run for it."""

import contextlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from .errors import Refused
from .files import read_bytes
from .project import Project

_POINTERS = ("*.pth", "*.egg-link", "__editable__*.py", "_*_editable*.py")


@dataclass(frozen=True, slots=True)
class EditableInstall:
    environment: Path
    pointer: Path  # The file in site-packages that names the checkout.
    on_path: bool  # An agent that runs `python` gets this environment, whatever its worktree holds.


def find_editable_installs(project: Project) -> list[EditableInstall]:
    """Look in the active environment, in the user's own packages, and in the environments inside the checkout."""
    programs = filter(None, map(shutil.which, ("python", "python3", "pytest")))
    named = filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX")))
    active = {*map(Path, named), *(Path(program).parent.parent for program in programs), Path.home() / ".local"}
    inside = {config.parent for config in project.root.glob("*/pyvenv.cfg")}
    inside |= {folder for name in (".venv", "venv") if (folder := project.root / name).is_dir()}
    return [
        EditableInstall(environment, pointer, environment in active)
        for environment in sorted(active | inside)
        if (pointer := _pointer_to(project.root, environment))
    ]


def _pointer_to(root: Path, environment: Path) -> Path | None:
    checkout, own = os.fsencode(root), os.fsencode(environment)
    for file in sorted(file for name in _POINTERS for file in environment.glob(f"lib/*/*-packages/{name}")):
        with contextlib.suppress(Refused, OSError):
            data = read_bytes(file, follow=True) + b"\n"
            # An environment inside the checkout may name its own folders.
            text = data.replace(own + b"/", b"") if environment.is_relative_to(root) else data
            if any(checkout + after in text for after in (b"/", b"\n", b"\r", b"'", b'"')):
                return file
    return None
