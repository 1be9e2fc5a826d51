"""Makes an editable install of the project import the code of the worktree or trial in which Python was started.

Python imports this at its start, since its folder is put on PYTHONPATH. So it reaches an environment that aitboard must
not change, such as one of conda's or poetry's. It runs in the project's Python, which may be as old as 3.7.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The first is the checkout to import from, and the others are the rest of the project's checkouts.
_CHECKOUTS = os.environ.get("AITBOARD_CHECKOUTS", "").splitlines()
# Where aitboard is itself the project, the parts of it that serve an agent must not run the agent's unfinished code.
if " -P -m aitboard." in " ".join(getattr(sys, "orig_argv", ())) and "AITBOARD_TRIAL" not in os.environ:
    _CHECKOUTS.clear()


def _is_inside(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")


def _moved(path: str) -> str:
    if not os.path.isabs(path):  # An editable install puts a made-up name on sys.path for its namespace packages.
        return path
    real = os.path.realpath(path)
    old = max((folder for folder in _CHECKOUTS if _is_inside(real, folder)), key=len, default="")
    environments = map(os.path.realpath, (sys.prefix, sys.base_prefix))
    is_installed = "-packages/" in f"{real}/" or any(_is_inside(real, e) and _is_inside(e, old) for e in environments)
    return _CHECKOUTS[0] + real[len(old) :] if old and not is_installed else path


class _MovingFinder:
    """Stands in for the import hook of an editable install, and moves what that finds."""

    def __init__(self, finder: Any) -> None:
        self._finder = finder

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        from importlib.util import spec_from_file_location

        spec = self._finder.find_spec(name, path, target)
        if spec is None or not spec.origin or _moved(spec.origin) == spec.origin:
            return spec
        return spec_from_file_location(name, _moved(spec.origin)) if os.path.exists(_moved(spec.origin)) else None


def _move_imports() -> None:
    sys.path[:] = [_moved(path) for path in sys.path if path != os.path.dirname(__file__)]
    sys.meta_path[:] = [_MovingFinder(each) if "editable" in each.__module__ else each for each in sys.meta_path]
    for name, module in list(sys.modules.items()):
        for folders in getattr(module, "NAMESPACES", {}).values() if name.startswith("__editable__") else ():
            folders[:] = map(_moved, folders)


def _import_the_hidden_one() -> None:
    """The environment may have a `sitecustomize` of its own."""
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


_move_imports()
_import_the_hidden_one()
