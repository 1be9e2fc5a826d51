"""Opening a pull request and following it, on whichever host it is."""

import re
import shutil
from pathlib import Path

from ..text import printable
from . import github, gitlab
from .addresses import Forge, NewRequest, RequestAddress, request_in
from .programs import ForgeError, ForgeProgram


def open_request(folder: Path, request: NewRequest) -> str | None:
    """Return the address of the pull request, which may have been open already. None means that no tool is installed.

    A host of no known kind may be a company's own, so each installed tool is tried on it.
    """
    failures: list[str] = []
    commands = {Forge.GITHUB: github.create_words(request), Forge.GITLAB: gitlab.create_words(request)}
    for forge, (name, *words) in commands.items():
        if (request.upstream and request.upstream.forge) in (None, forge) and shutil.which(name):
            result = ForgeProgram(name, folder).attempt(*words)
            said = printable(f"{result.text} {result.errors}")
            if not result.code or "already exists" in said:
                return str(request_in(said) or _numbered(request, said) or request.upstream or "")
            failures.append(f"{name} failed: {said[:300]}")
    if failures:
        raise ForgeError("; ".join(failures))
    return None


def _numbered(request: NewRequest, said: str) -> RequestAddress | None:
    """GitLab names a merge request that was open already by its number alone."""
    number = re.search(r"!(\d+)", said)
    return RequestAddress(request.upstream, Forge.GITLAB, int(number[1])) if number and request.upstream else None


def on_its_host(folder: Path, address: RequestAddress) -> github.GitHubRequest | gitlab.GitLabRequest:
    return (github.GitHubRequest if address.forge is Forge.GITHUB else gitlab.GitLabRequest)(folder, address)
