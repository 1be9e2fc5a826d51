"""Codex. Its transcript says what it is doing even where the user has not trusted aitboard's hooks."""

import contextlib
import json
import os
import re
import time
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from ....store.state.agent_records import AgentRecord, Usage
from ..connect import as_harmless_line
from .interface import AgentReport, HookState, Json, Launch, Output, Program, ProgramCall, PromptBox, option
from .reports import PROMPT_FILE, kept_transcripts, read_reports, reporting_command
from .transcripts import (
    ODD_SHAPE,
    Transcript,
    error_message,
    json_object,
    latest,
    own_transcripts,
    read_transcript,
    usage_in,
    written_since,
)

_EVENTS = {
    "UserPromptSubmit": (HookState.WORKING, PROMPT_FILE),
    "PreToolUse": (HookState.WORKING, ""),
    "PermissionRequest": (HookState.ASKING, ""),
    "Stop": (HookState.IDLE, ""),
}
_SERVER_START_SECONDS = 60
_MOST_HALF_DAYS = 120
_SPARKLE = re.compile("[\u2800-\u28ff]")  # In a terminal with true colour, dots drift around the empty prompt.
_DIALOG = re.compile(r"› \d\. |.*\benter (?:to )?(?:confirm|continue|select|submit)", re.I)


class Codex(Program):
    def interactive(self, launch: Launch) -> ProgramCall:
        if launch.session:
            return ProgramCall(["resume", *_options(launch), launch.session, launch.prompt])
        return ProgramCall([*_options(launch), launch.prompt])

    def headless(self, launch: Launch) -> ProgramCall:
        resuming = ["resume", launch.session] if launch.session else []
        return ProgramCall(["exec", *resuming, "--json", *_options(launch), "-"], opening=launch.prompt)

    def read_only(self, model: str, scratch: Path) -> ProgramCall:
        # With "never", no reviewer that the user has set up can let a command out of the sandbox.
        limits = ["--sandbox", "read-only", *_setting("approval_policy", "never"), "--ephemeral"]
        return ProgramCall(["exec", "--json", *option("-m", model), *limits, "-"])

    def output(self, event: Json) -> Output:
        match event:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                return Output(said=text)
            case {"type": "item.started", "item": {"command": str(name)} | {"tool": str(name)} | {"type": str(name)}}:
                return Output(tool=name)
            case {"type": "turn.failed", "error": {"message": str(message)}}:
                return Output(error=error_message(message))
            case {"type": "turn.completed"}:
                return Output(usage=_tokens(event["usage"]))
            case _:
                return Output()

    def observe(self, folder: Path, record: AgentRecord) -> AgentReport:
        hooks = read_reports(folder)
        recent = {path: _origin(path) for path in written_since(record.started, _recent(record))}
        in_its_folder = [path for path, origin in recent.items() if origin.folder == record.work and not origin.parent]
        paths = [*kept_transcripts(folder), *own_transcripts(record, in_its_folder)]
        if not paths:
            return hooks
        reported = Path(hooks.transcript) if hooks.transcript else None
        current = reported if reported and not _origin(reported).parent else paths[-1]
        family = {_origin(path).id for path in paths}
        while subagents := [path for path, origin in recent.items() if origin.parent in family and path not in paths]:
            paths += subagents
            family |= {recent[path].id for path in subagents}
        seen = latest(hooks, read_transcript(current, _read_entry), record)
        return replace(seen, usage=usage_in(paths, _read_entry))

    def prompt_box(self, rows: Sequence[str]) -> PromptBox | None:
        rows = [_SPARKLE.sub(" ", row).rstrip() for row in rows]
        # Earlier prompts and a menu's cursor have the same mark, so only the last such row can be the prompt.
        top = max((number for number, row in enumerate(rows) if row.startswith(("›", "!"))), default=None)
        if top is None or any(_DIALOG.match(row) for row in rows[top:]):
            return None
        draft = [rows[top], *takewhile(lambda row: row.startswith("  "), rows[top + 1 :])]
        return PromptBox(range(top, top + len(draft)), "\n".join(draft).removeprefix("›").strip())


def _home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def _setting(key: str, value: object) -> list[str]:
    """Override one setting. The JSON of a string, a number, a truth value or a list of them is TOML too."""
    return ["-c", f"{key}={json.dumps(value, ensure_ascii=False)}"]


def _options(launch: Launch) -> list[str]:
    # A login shell would reset PATH, and lose the `aitboard` command.
    words = [*option("-m", launch.model), *_setting("allow_login_shell", False)]
    connections = launch.connections
    for event, (state, keep) in _EVENTS.items():
        commands = [reporting_command(state, None, keep)]
        if connections and event != "UserPromptSubmit":
            commands.append(as_harmless_line(connections.edit_hook))
        hooks = ",".join(f'{{type="command",command={json.dumps(each, ensure_ascii=False)}}}' for each in commands)
        words += ["-c", f"hooks.{event}=[{{hooks=[{hooks}]}}]"]
    if connections:
        plans = [] if launch.plans.is_relative_to(launch.work) else [launch.plans]
        words += _writable([*plans, *connections.bookkeeping], launch.work)
        server = f"mcp_servers.{connections.server_name}"
        words += _setting(f"{server}.required", True)  # Otherwise the first turn starts without its tools.
        words += _setting(f"{server}.startup_timeout_sec", _SERVER_START_SECONDS)
        words += _setting(f"{server}.command", connections.server[0])
        words += _setting(f"{server}.args", connections.server[1:])
    return words


def _writable(paths: Sequence[Path], work: Path) -> list[str]:
    """Add `paths` to the folders that the user lets the sandbox write.

    `--add-dir` would stop Codex from starting in a folder that is not yet trusted. The setting replaces the list, so
    the user's entries are repeated. A list from the project or the system is left alone: the MCP tools still work.
    """
    if any(map(_writable_roots, (work / ".codex/config.toml", Path("/etc/codex/config.toml")))):
        return []
    roots = [*_writable_roots(_home() / "config.toml"), *map(str, paths)]
    return _setting("sandbox_workspace_write.writable_roots", roots)


def _writable_roots(path: Path) -> list[str]:
    try:
        return tomllib.loads(path.read_text("utf-8"))["sandbox_workspace_write"]["writable_roots"]
    except (OSError, ValueError, KeyError, TypeError):
        return []


def _recent(record: AgentRecord) -> list[Path]:
    """List the transcripts of every day since the start."""
    moments = (*range(int(record.started), int(time.time()), 12 * 3600), time.time())
    days = {time.strftime("%Y/%m/%d", time.localtime(moment)) for moment in moments[-_MOST_HALF_DAYS:]}
    return [path for day in days for path in (_home() / "sessions" / day).glob("*.jsonl")]


@dataclass(frozen=True, slots=True)
class _Origin:
    """What the first line of a transcript says."""

    id: str = ""
    folder: str = ""
    parent: str | None = None  # The conversation that started this one as a subagent.


_origins: dict[Path, _Origin] = {}


def _origin(path: Path) -> _Origin:
    if path not in _origins:
        with contextlib.suppress(OSError, *ODD_SHAPE), open(path, "rb") as file:
            first = file.readline()
            meta, parent = json_object(first)["payload"], re.search(rb'"parent_thread_id": ?"([^"]+)"', first)
            _origins[path] = _Origin(meta["id"], meta.get("cwd", ""), parent[1].decode() if parent else None)
    return _origins.get(path, _Origin())


def _tokens(usage: Json) -> Usage:
    return Usage(int(usage["input_tokens"]), int(usage["output_tokens"]))


def _read_entry(transcript: Transcript, entry: Json) -> None:
    payload = entry["payload"]
    if entry["type"] == "session_meta":
        transcript.session = transcript.session or payload["id"]
    elif payload["type"] == "token_count":
        transcript.usages[transcript.session] = _tokens(payload["info"]["total_token_usage"])
    elif payload["type"] == "task_complete" and payload.get("error"):
        transcript.enter(HookState.FAILED, entry, error_message(payload["error"]["message"]))
    elif payload["type"] == "task_started":
        transcript.take_prompt(entry)
    elif payload["type"] in ("task_complete", "turn_aborted"):
        transcript.enter(HookState.IDLE, entry)
        transcript.reply = str(payload.get("last_agent_message") or "")
