"""The edit hook: it tells an agent of the other tasks in a file, records its edits, and hands over waiting notes.

It runs before every tool call, so it runs no git and imports only what Python has loaded anyway. It reads prepared
facts, and starts a detached refresh when they are old.
"""

from __future__ import annotations

import os
import sys
import time

from ...store.formats.layout import is_code
from ...store.state.edit_facts import EditFacts, checkouts_around, project_path, read_facts, take_refresh_turn
from ...store.state.edit_log import EditLog
from ...store.state.lean_json import dump, load_object
from .editors import Editor, editors_of, warning_text
from .payloads import edits_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FRESH_SECONDS = 20
_BEFORE_TOOL = ("PreToolUse",)
_AFTER_TOOL = ("PostToolUse", "AfterTool")
_MAY_NEED_USER = ("PermissionRequest", "Notification", "Stop", "StopFailure", "AfterAgent")


def main(project: str = "", task: str = "") -> None:
    payload = load_object(sys.stdin.buffer.read())
    if advice := respond(payload, project, task or os.environ.get("AITBOARD_TASK", "")):
        output = {"hookEventName": payload.get("hook_event_name") or _BEFORE_TOOL[0], "additionalContext": advice}
        sys.stdout.buffer.write(dump({"hookSpecificOutput": output}) + b"\n")
        sys.stdout.buffer.flush()


def respond(payload: dict[str, Any], project: str, task: str) -> str:
    """Return what the agent should be told about this event, which is usually nothing."""
    folder = payload.get("cwd") or project or os.getcwd()
    around = checkouts_around(os.path.realpath(project or folder))
    checkout, state = next(((top, state) for top, state in around if os.path.isdir(state)), ("", ""))
    if not state or not payload:
        return ""
    facts, event = read_facts(state), payload.get("hook_event_name") or _BEFORE_TOOL[0]
    if event in _MAY_NEED_USER and facts.notifies:
        _start_detached("notify", checkout)
    if event not in (*_BEFORE_TOOL, *_AFTER_TOOL):
        return ""
    if abs(time.time() - facts.taken_at) > FRESH_SECONDS and take_refresh_turn(state, FRESH_SECONDS):
        _start_detached("facts", checkout)
    if not task.replace("_", "").isdigit():
        task = next((id for id, known in facts.tasks.items() if known["folder"] == checkout), "")
    log = EditLog.of_task(state, task) if task else EditLog.of_session(state, str(payload.get("session_id") or ""))
    log.record_call()
    named = edits_in(payload, folder, already_made=event in _AFTER_TOOL)
    edits = {path: lines for name, lines in named.items() if (path := project_path(state, name)) and is_code(path)}
    # The edit is recorded first, so that of two agents that edit at the same moment at least one sees the other.
    log.record_edits([{"path": path, "at": time.time(), "lines": lines} for path, lines in edits.items()])
    rivals = _new_rivals(state, facts, task, log, list(edits))
    log.record_warnings([(rival.path, rival.task) for rival in rivals])
    return "\n\n".join([*log.take_notes(), *([warning_text(rivals, edits)] if rivals else [])])


def _new_rivals(state: str, facts: EditFacts, task: str, log: EditLog, paths: list[str]) -> list[Editor]:
    """Return the rivals that the agent has not heard of, in these files and in those that it edited before.

    The earlier files count too, because the facts may have been old then, or the rival may have come later.
    """
    for own in (task, task.partition("_")[0]):  # A parent's plan covers its children's work.
        facts.tasks.pop(own, None)
    found: list[Editor] = []
    for path in dict.fromkeys([*paths, *(edit["path"] for edit in log.edits())]):
        logs = {id: EditLog.of_task(state, id).edits(path) for id in facts.tasks} if path in paths else {}
        found += editors_of(facts, path, logs)
    warned = log.warned() if found else set[tuple[str, str]]()
    return [editor for editor in found if (editor.path, editor.task) not in warned]


def _start_detached(job: str, checkout: str) -> None:
    """The child holds none of the agent's pipes, or the agent would wait for it."""
    words = [sys.executable, "-P", "-m", "aitboard.workflow.advice.background", job, checkout]
    silence = [(os.POSIX_SPAWN_OPEN, handle, os.devnull, os.O_RDWR, 0) for handle in (0, 1, 2)]
    try:
        os.posix_spawn(sys.executable, words, os.environ, file_actions=silence, setsid=True)
    except (OSError, NotImplementedError):
        return
