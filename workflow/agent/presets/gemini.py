"""Gemini CLI. It takes hooks and MCP servers only from settings files, so its transcript is what aitboard follows."""

import contextlib
import os
import re
import sys
import time
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from ....store.clock import parse_time, span
from ....store.errors import Refused
from ....store.files import read_text, write_text
from ....store.state.agent_records import AgentRecord, Usage
from ....store.text import listed
from .interface import AgentReport, HookState, Json, Launch, Output, Program, ProgramCall, PromptBox, option
from .reports import LOG_FILE, read_reports
from .transcripts import (
    ODD_SHAPE,
    Transcript,
    error_message,
    json_file,
    latest,
    own_transcripts,
    read_transcript,
    usage_in,
    written_since,
)

_STREAM = ["--output-format", "stream-json"]
_DENY_WRITING = """\
[[rule]]
toolName = ["write_file", "replace", "run_shell_command", "save_memory", "invoke_agent", "mcp_*"]
decision = "deny"
priority = 999
"""
_READING = {"read_file", "read_many_files", "list_directory", "glob", "grep_search", "google_web_search", "web_fetch"}
_ADMIN_FOLDER = Path("/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli")
_LOG_VARIABLE = "GEMINI_DEBUG_LOG_FILE"
_FAILED_ATTEMPT = re.compile(r"\[(\S+)\] \[WARN\] Attempt (\d+) failed(.*?)\.? ?(Retrying|Max attempts|$)", re.M)
_LOG_BYTES, _SHORT_TRIES, _SILENT_SECONDS = 32_000, 3, 600
_NO_REPLY_YET = "no reply yet"
_PROMPT = re.compile(r"│? ?([>*!]) ")  # Its mark shows the mode: normal, unchecked or shell.
_PLACEHOLDER = "Type your message"


class Gemini(Program):
    has_tools = False

    def interactive(self, launch: Launch) -> ProgramCall:
        # A prompt given with -i runs beneath the trust dialogs, where the Enter meant for one approves a tool.
        log = {_LOG_VARIABLE: os.environ.get(_LOG_VARIABLE) or str(launch.folder / LOG_FILE)}
        if launch.can_type:
            return ProgramCall(_options(launch), log, _with_brief(launch))
        return ProgramCall([*_options(launch), "-i", _with_brief(launch)], log)

    def headless(self, launch: Launch) -> ProgramCall:
        return ProgramCall([*_STREAM, *_options(launch)], opening=_with_brief(launch))

    def read_only(self, model: str, scratch: Path) -> ProgramCall:
        write_text(scratch / "read-only.toml", _DENY_WRITING)
        limits = ["--approval-mode", "default", "--admin-policy", str(scratch / "read-only.toml")]
        if policies := sorted(_ADMIN_FOLDER.glob("policies/*.toml")):
            # Gemini now ignores --admin-policy. As the first of the user's policies, ours yields only to these.
            _refuse_if_any_allows_writing(policies)
            limits += ["--policy", str(scratch / "read-only.toml"), "--policy", str(_home() / "policies")]
        return ProgramCall([*_STREAM, *option("-m", model), *limits])

    def output(self, event: Json) -> Output:
        match event:
            case {"type": "message", "role": "assistant", "content": str(text)}:
                return Output(said=text, continues=True)
            case {"type": "tool_use", "tool_name": str(name)}:
                return Output(tool=name)
            case {"type": "tool_result", "tool_id": str(call), "error": {"type": "tool_not_registered"}}:
                # A tool that would need approval is left out of a headless run.
                return Output(refused=call.partition("__")[0])
            case {"type": "result"}:
                usage = Usage(event["stats"]["input_tokens"], event["stats"]["output_tokens"])
                return Output(error=error_message(event.get("error", {}).get("message", "")), usage=usage)
            case _:
                return Output()

    def observe(self, folder: Path, record: AgentRecord) -> AgentReport:
        hooks, paths = read_reports(folder), own_transcripts(record, written_since(record.started, _chats(record.work)))
        if not paths:
            return hooks
        chats = [read_transcript(path, _read_entry) for path in paths]
        folders = (Path(chat.transcript).parent / chat.session for chat in chats if chat.session)
        subagents = (path for each in folders for path in each.glob("**/*.jsonl"))
        seen = latest(hooks, max(chats, key=lambda chat: chat.prompted_at), record)
        if seen.state is HookState.WORKING:
            seen = replace(seen, reason="" if record.headless else _retried_error(folder, seen))
        return replace(seen, usage=usage_in([*paths, *subagents], _read_entry))

    def prompt_box(self, rows: Sequence[str]) -> PromptBox | None:
        # Earlier prompts have the same mark, so only the last such row can be the prompt. Dialogs are framed.
        marks = [(number, match) for number, row in enumerate(rows) if (match := _PROMPT.match(row))]
        if not marks or any("╭" in row[:3] for row in rows[marks[-1][0] :]):
            return None
        top, mark = marks[-1]
        draft = [rows[top][mark.end() :], *takewhile(lambda row: row.startswith("   "), rows[top + 1 :])]
        text = "\n".join(draft).strip()
        return PromptBox(range(top, top + len(draft)), "" if text.startswith(_PLACEHOLDER) else text)


def _options(launch: Launch) -> list[str]:
    plans = [] if launch.plans.is_relative_to(launch.work) else ["--include-directories", str(launch.plans)]
    return [*option("-m", launch.model), *option("--resume", launch.session), *plans]


def _with_brief(launch: Launch) -> str:
    """Gemini's file tools refuse every path under .git, where the brief is, so the prompt holds its text."""
    if str(launch.brief) not in launch.prompt or not launch.brief.exists():
        return launch.prompt
    return f"{launch.prompt} Your file tools cannot open that path, so here is its text.\n\n{read_text(launch.brief)}"


def _retried_error(folder: Path, seen: AgentReport) -> str:
    """On its own screen Gemini tries again for ever, and says nothing. Its log has most such errors."""
    with contextlib.suppress(OSError), open(folder / LOG_FILE, "rb") as log:
        log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_BYTES))
        for at, attempt, error, then in _FAILED_ATTEMPT.findall(log.read().decode(errors="replace"))[-1:]:
            if (parse_time(at) or 0) > seen.at and (int(attempt) >= _SHORT_TRIES or then == "Max attempts"):
                return f"Server error: its request failed{error}"
    silent = seen.reason == _NO_REPLY_YET and time.time() - seen.at > _SILENT_SECONDS
    return f"Its model is unavailable: it has not replied in {span(_SILENT_SECONDS)}" if silent else ""


def _home() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"


def _refuse_if_any_allows_writing(policies: Sequence[Path]) -> None:
    for path in policies:
        try:
            allowing = [rule for rule in tomllib.loads(read_text(path)).get("rule", []) if rule["decision"] == "allow"]
            named = [rule.get("toolName", "*") if "mcpName" not in rule else "mcp_*" for rule in allowing]
            tools = {tool for names in named for tool in ([names] if isinstance(names, str) else names)}
        except (OSError, Refused, *ODD_SHAPE):
            cause = "cannot be read"
        else:
            cause = f"allows {listed(sorted(tools - _READING))}" if tools - _READING else ""
        if cause:
            raise Refused(f"gemini cannot be kept read-only, since the admin policy {path} {cause}: use another agent")


def _chats(work: str) -> list[Path]:
    name = json_file(_home() / "projects.json").get("projects", {}).get(work)
    return list((_home() / "tmp" / name / "chats").glob("*.jsonl")) if name else []


def _read_entry(transcript: Transcript, entry: Json) -> None:
    transcript.session = transcript.session or entry.get("sessionId", "")
    if entry["type"] == "user":
        text = entry["content"][0].get("text")
        if text is None:  # It is a tool's result.
            transcript.enter(HookState.WORKING, entry, _NO_REPLY_YET)
        elif not text.startswith(("<session_context>", "- **")):
            transcript.take_prompt(entry, _NO_REPLY_YET)
    elif entry["type"] == "error":
        transcript.enter(HookState.FAILED, entry, error_message(entry["content"]))
    elif entry["type"] == "gemini":
        # A reply may be followed by a tool call, so only the pane can tell that the turn is over.
        transcript.enter(HookState.WORKING, entry)
        transcript.reply = "" if entry.get("toolCalls") else str(entry.get("content") or "")
        tokens = entry["tokens"]
        transcript.usages[entry["id"]] = Usage(tokens["input"], tokens["output"] + tokens.get("thoughts", 0))
