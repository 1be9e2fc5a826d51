"""Git settings and identities that hold for one command, whatever the user's own settings say."""

import os
from collections.abc import Mapping

# For commits that only aitboard ever sees, and that must not fail where git has no identity.
NOBODY = {f"GIT_{role}_{key}": "aitboard" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
NO_HOOKS = f"core.hooksPath={os.devnull}"


def overriding(*settings: str, env: Mapping[str, str] | None = None) -> dict[str, str]:
    """Return `env` with these `key=value` settings added. No setting may hold a quote."""
    before = {**os.environ, **(env or {})}.get("GIT_CONFIG_PARAMETERS", "")
    return {**(env or {}), "GIT_CONFIG_PARAMETERS": " ".join([before, *(f"'{each}'" for each in settings)]).strip()}
