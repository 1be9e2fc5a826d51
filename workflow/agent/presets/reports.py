"""The files through which a program's hooks report, all in the agent's folder."""

import contextlib
import json
import shlex
from dataclasses import replace
from pathlib import Path

from ....store.files import write_text
from ....store.state.questions import DIALOG_FILE
from .interface import AgentReport, HookState, Json
from .transcripts import json_file

HOOK_FILE = "state"  # It holds one HookState.
PROMPT_FILE = "prompt.json"  # The event of the last prompt, which names the conversation and its transcript.
FAILURE_FILE = "failure.json"
REPLY_FILE = "reply.json"
USAGE_FILE = "usage.json"
LOG_FILE = "program.log"
_KEPT = "conversation-"
_REASON = "last_assistant_message"  # Claude Code's key, which the other writers of these files use too.


def reporting_command(state: HookState, folder: Path | None, keep: str = "") -> str:
    """Return a hook's command line that records `state`, and keeps the event in the file `keep`.

    With no folder, the line is the same for every task, and finds the folder through the environment.
    """
    place = shlex.quote(str(folder)) if folder else '"${AITBOARD_BRIEF%/*}"'
    source = keeping_by_conversation(place, keep) if keep == PROMPT_FILE else "cat"
    script = f"{source} > {f'{place}/{keep}' if keep else '/dev/null'}; echo {state} > {place}/{HOOK_FILE}; true"
    return shlex.join(["sh", "-c", script])


def keeping_by_conversation(place: str, name: str) -> str:
    """Return shell commands that pass an event on, and keep it for its conversation, which `/clear` replaces."""
    its_id = 'id=${event#*\\"session_id\\"*\\"}; id=${id%%[!a-zA-Z0-9_-]*}'
    return f'event=$(cat); {its_id}; printf "%s\\n" "$event" | tee {place}/{_KEPT}"$id".{name}'


def kept_events(folder: Path, name: str) -> list[Json]:
    """Return the last such event of each conversation since the program started."""
    return [json_file(path) for path in folder.glob(f"*{name}")]


def kept_transcripts(folder: Path) -> list[Path]:
    return [Path(path) for event in kept_events(folder, PROMPT_FILE) if (path := event.get("transcript_path"))]


def report_failure(folder: Path, reason: str) -> None:
    write_text(folder / FAILURE_FILE, json.dumps({_REASON: reason}))
    write_text(folder / HOOK_FILE, HookState.FAILED)


def report_rest(folder: Path, reply: str = "") -> None:
    """Note that the program is between two turns."""
    write_text(folder / REPLY_FILE, json.dumps({_REASON: reply}))
    write_text(folder / HOOK_FILE, HookState.IDLE)


def read_reports(folder: Path) -> AgentReport:
    prompt = json_file(folder / PROMPT_FILE)
    seen = AgentReport(session=str(prompt.get("session_id") or ""), transcript=str(prompt.get("transcript_path") or ""))
    with contextlib.suppress(OSError):
        seen = replace(seen, prompted_at=(folder / PROMPT_FILE).stat().st_mtime)
    try:
        state, at = HookState((folder / HOOK_FILE).read_text().strip()), (folder / HOOK_FILE).stat().st_mtime
    except (OSError, ValueError):
        return seen
    failure = json_file(folder / FAILURE_FILE) if state is HookState.FAILED else {}
    if state is HookState.IDLE:
        seen = replace(seen, reply=str(json_file(folder / REPLY_FILE).get(_REASON) or ""))
    return replace(seen, state=state, at=at, reason=str(failure.get(_REASON) or failure.get("error") or ""))


def clear_reports(folder: Path) -> None:
    for name in (HOOK_FILE, PROMPT_FILE, FAILURE_FILE, REPLY_FILE, USAGE_FILE, LOG_FILE, DIALOG_FILE):
        (folder / name).unlink(missing_ok=True)
    for path in folder.glob(f"{_KEPT}*"):
        path.unlink(missing_ok=True)
