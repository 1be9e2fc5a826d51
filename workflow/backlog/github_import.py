"""This module gets GitHub issues from a file, or from the `gh` program."""

import os
import subprocess
from pathlib import Path

from ...store.errors import Refused
from ...store.processes import finish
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
    env = {**os.environ, "GH_PROMPT_DISABLED": "1", "CLICOLOR_FORCE": "0", "GH_FORCE_TTY": ""}
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            words, cwd=root, env=env, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, start_new_session=True
        )
        output, errors = finish(process, None, _SECONDS)
    except FileNotFoundError:
        raise Refused("gh is not installed: install it, or give a file with the JSON of `gh issue list`") from None
    except subprocess.TimeoutExpired:
        raise Refused(f"gh did not finish in {_SECONDS} s: save its output to a file, and import that") from None
    return process.returncode, output, errors.decode(errors="replace")
