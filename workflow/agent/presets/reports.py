"""The files through which a program's hooks report, all in the agent's folder."""

import shlex
from pathlib import Path

from ....store.files import read_state, write_state, write_text
from .interface import AgentReport, HookState

HOOK_FILE = "state"  # It holds one HookState.
PROMPT_FILE = "prompt.json"  # The event of the last prompt, which names the conversation and its transcript.
FAILURE_FILE = "failure.json"
USAGE_FILE = "usage.json"
_REASON = "last_assistant_message"  # Claude Code's key, which the other writers of FAILURE_FILE use too.


def reporting_command(state: HookState, folder: Path | None, keep: str = "") -> str:
    """Return a hook's command line that records `state`, and keeps the event in the file `keep`.

    With no folder, the line is the same for every task, and finds the folder through the environment.
    """
    place = shlex.quote(str(folder)) if folder else '"${AITBOARD_BRIEF%/*}"'
    script = f"cat > {f'{place}/{keep}' if keep else '/dev/null'}; echo {state} > {place}/{HOOK_FILE}; true"
    return shlex.join(["sh", "-c", script])


def report_failure(folder: Path, reason: str) -> None:
    write_state(folder / FAILURE_FILE, {_REASON: reason})
    write_text(folder / HOOK_FILE, HookState.FAILED)


def read_reports(folder: Path) -> AgentReport:
    prompt = read_state(folder / PROMPT_FILE)
    session, transcript = str(prompt.get("session_id") or ""), str(prompt.get("transcript_path") or "")
    try:
        state, at = HookState((folder / HOOK_FILE).read_text().strip()), (folder / HOOK_FILE).stat().st_mtime
    except (OSError, ValueError):
        return AgentReport(session=session, transcript=transcript)
    failure = read_state(folder / FAILURE_FILE) if state is HookState.FAILED else {}
    return AgentReport(state, at, str(failure.get(_REASON) or failure.get("error") or ""), session, transcript)


def clear_reports(folder: Path) -> None:
    for name in (HOOK_FILE, PROMPT_FILE, FAILURE_FILE, USAGE_FILE):
        (folder / name).unlink(missing_ok=True)
