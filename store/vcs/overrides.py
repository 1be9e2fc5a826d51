"""These are git settings, identities and folders that hold for one command, whatever the user's own settings say."""

import os
import tempfile
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ..project import Project

# For commits that only aitboard ever sees, and that must not fail where git has no identity.
NOBODY = {f"GIT_{role}_{key}": "aitboard" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
NO_HOOKS = f"core.hooksPath={os.devnull}"


def overriding(*settings: str, env: Mapping[str, str] | None = None) -> dict[str, str]:
    """Return `env` with these `key=value` settings added. No setting may hold a quote."""
    before = {**os.environ, **(env or {})}.get("GIT_CONFIG_PARAMETERS", "")
    return {**(env or {}), "GIT_CONFIG_PARAMETERS": " ".join([before, *(f"'{each}'" for each in settings)]).strip()}


@contextmanager
def scratch_objects(project: Project) -> Generator[dict[str, str]]:
    """Yield an environment in which git reads the project's objects and writes new ones to a temporary folder."""
    with tempfile.TemporaryDirectory(prefix="aitboard-") as scratch:
        Path(scratch, "info").mkdir()
        Path(scratch, "info", "alternates").write_bytes(os.fsencode(project.common / "objects") + b"\n")
        yield {"GIT_OBJECT_DIRECTORY": scratch}
