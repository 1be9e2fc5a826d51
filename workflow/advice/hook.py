"""The edit hook: it tells an agent of the other tasks in a file, records its edits, and hands over waiting notes.

It runs before every tool call, so it runs no git and imports only what Python has loaded anyway. It reads prepared
facts, and starts a detached refresh when they are old.
"""

from __future__ import annotations

import os
import sys
import time

from ...store.layout import is_code
from ...store.state.edit_facts import EditFacts, checkouts_around, project_path, read_facts, take_refresh_turn
from ...store.state.edit_log import EditLog
from ...store.state.lean_json import dump, load_object
from .editors import OBSERVED, Editor, editors_of, warning_text
from .payloads import edits_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FRESH_SECONDS = 20
_BEFORE_TOOL = ("PreToolUse",)
_AFTER_TOOL = ("PostToolUse", "AfterTool")
_TURN_ENDS = ("Stop", "AfterAgent")
_MAY_NEED_USER = ("PermissionRequest", "Notification", "StopFailure", *_TURN_ENDS)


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
    if not task.replace("_", "").isdigit():
        task = next((id for id, known in facts.tasks.items() if known["folder"] == checkout), "")
    refreshes = abs(time.time() - facts.taken_at) > FRESH_SECONDS and take_refresh_turn(state, FRESH_SECONDS)
    if refreshes or (facts.notifies and event in _MAY_NEED_USER):
        _start_background_look(checkout, task if event in _TURN_ENDS else "")
    if event not in (*_BEFORE_TOOL, *_AFTER_TOOL):
        return ""
    log = EditLog.of_task(state, task)
    # An agent may go on after its task was released, and what it does then must not count for the next claim.
    if not (task and (task in facts.tasks or log.exists())):
        log = EditLog.of_session(state, str(payload.get("session_id") or ""))
    log.record_call()
    named = edits_in(payload, folder, already_made=event in _AFTER_TOOL)
    edits = {path: lines for name, lines in named.items() if (path := project_path(state, name)) and is_code(path)}
    # The edit is recorded first, so that of two agents that edit at the same moment at least one sees the other.
    log.record_edits([{"path": path, "at": time.time(), "lines": lines} for path, lines in edits.items()])
    rivals = _new_rivals(state, facts, task, log, list(edits))
    log.record_warnings([(rival.path, rival.task) for rival in rivals])
    notes = [] if payload.get("agent_id") else log.take_notes()  # A subagent would not pass them on.
    return "\n\n".join([*notes, *([warning_text(rivals, edits)] if rivals else [])])


def _new_rivals(state: str, facts: EditFacts, task: str, log: EditLog, paths: list[str]) -> list[Editor]:
    """Return the rivals in these files that the agent has not heard of.

    A call that edits nothing looks at the files that the agent changed before, since a shell command may have changed
    them, or the rival may have come later.
    """
    own = facts.tasks.pop(task, None)
    facts.tasks.pop(task.partition("_")[0], None)  # A parent's plan covers its children's work.
    found: list[Editor] = []
    for path in paths:
        found += editors_of(facts, path, {id: EditLog.of_task(state, id).edits(path) for id in facts.tasks})
    if not paths:
        changed = [path for path, fact in own["files"].items() if fact["source"] == OBSERVED] if own else []
        for path in dict.fromkeys([*(edit["path"] for edit in log.edits()), *changed]):
            found += editors_of(facts, path, {})
    warned = log.warned() if found else set[tuple[str, str]]()
    return [editor for editor in found if (editor.path, editor.task) not in warned]


def _start_background_look(checkout: str, turn_ended: str) -> None:
    """The child holds none of the agent's pipes, or the agent would wait for it."""
    words = [sys.executable, "-P", "-m", "aitboard.workflow.advice.background", checkout, turn_ended]
    silence = [(os.POSIX_SPAWN_OPEN, handle, os.devnull, os.O_RDWR, 0) for handle in (0, 1, 2)]
    try:
        os.posix_spawn(sys.executable, words, os.environ, file_actions=silence, setsid=True)
    except (OSError, NotImplementedError):
        return
