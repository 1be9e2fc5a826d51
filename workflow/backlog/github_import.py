"""This module gets GitHub issues from a file, or from the `gh` program."""

from pathlib import Path

from ...store.errors import Refused
from ...store.runner import Command, NotInstalled, ProgramTimedOut
from ...store.trackers.github_issues import FIELDS, NEWER_FIELDS, read_issues
from ...store.trackers.incoming import IncomingBacklog

_SECONDS = 900
_MOST_ISSUES = 1_000_000  # Unless it is told otherwise, gh lists only 30.


def issues_from_file(path: Path) -> IncomingBacklog:
    return read_issues(path.read_bytes(), str(path))


def issues_from_gh(root: Path) -> IncomingBacklog:
    """Return all issues, open and closed, of the GitHub repository that the project at `root` belongs to."""
    code, output, errors = _list_issues(root, f"{FIELDS},{NEWER_FIELDS}")
    if code and "unknown json field" in errors.lower():
        code, output, errors = _list_issues(root, FIELDS)
    if code:
        raise Refused(f"`gh issue list` failed: {' '.join(errors.split())[:400] or f'exit code {code}'}")
    return read_issues(output, "the output of gh")


def _list_issues(root: Path, fields: str) -> tuple[int, bytes, str]:
    words = ["gh", "issue", "list", "--state", "all", "--limit", str(_MOST_ISSUES), "--json", fields]
    # With CLICOLOR_FORCE or GH_FORCE_TTY, gh would colour its JSON.
    env = {"GH_PROMPT_DISABLED": "1", "CLICOLOR_FORCE": "0", "GH_FORCE_TTY": ""}
    try:
        result = Command(words, root, env).run(_SECONDS)
    except NotInstalled:
        raise Refused("gh is not installed: install it, or give a file with the JSON of `gh issue list`") from None
    except ProgramTimedOut:
        raise Refused(f"gh did not finish in {_SECONDS} s: save its output to a file, and import that") from None
    return result.code, result.data, result.errors
