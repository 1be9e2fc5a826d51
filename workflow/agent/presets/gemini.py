"""Gemini CLI. It takes hooks and MCP servers only from settings files, so its transcript is what aitboard follows."""

import os
import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from ....store.files import read_state, read_text, write_text
from ....store.state.agent_records import AgentRecord, Usage
from .interface import AgentReport, HookState, Json, Launch, Output, Program, ProgramCall, PromptBox, option
from .reports import read_reports
from .transcripts import Transcript, error_message, find_transcript, latest, read_transcript

_STREAM = ["--output-format", "stream-json"]
_DENY_WRITING = """\
[[rule]]
toolName = ["write_file", "replace", "run_shell_command", "save_memory", "invoke_agent", "mcp_*"]
decision = "deny"
priority = 999
"""
_PROMPT = re.compile(r"│? ?([>*!]) ")  # Its mark shows the mode: normal, unchecked or shell.
_PLACEHOLDER = "Type your message"


class Gemini(Program):
    has_tools = False

    def interactive(self, launch: Launch) -> ProgramCall:
        # A prompt given with -i runs beneath the trust dialogs, where the Enter meant for one approves a tool.
        if launch.can_type:
            return ProgramCall(_options(launch), opening=_with_brief(launch))
        return ProgramCall([*_options(launch), "-i", _with_brief(launch)])

    def headless(self, launch: Launch) -> ProgramCall:
        return ProgramCall([*_STREAM, *_options(launch)], opening=_with_brief(launch))

    def read_only(self, model: str, scratch: Path) -> ProgramCall:
        write_text(scratch / "read-only.toml", _DENY_WRITING)
        limits = ["--approval-mode", "default", "--admin-policy", str(scratch / "read-only.toml")]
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
        hooks, path = read_reports(folder), find_transcript(record, lambda: _chats(record.work))
        return latest(hooks, read_transcript(path, _read_entry), record) if path else hooks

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


def _chats(work: str) -> list[Path]:
    home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
    name = read_state(home / "projects.json").get("projects", {}).get(work)
    return list((home / "tmp" / name / "chats").glob("*.jsonl")) if name else []


def _read_entry(transcript: Transcript, entry: Json) -> None:
    transcript.session = transcript.session or entry.get("sessionId", "")
    if entry["type"] == "user" and not str(entry["content"][0].get("text")).startswith(("<session_context>", "- **")):
        transcript.enter(HookState.WORKING, entry)
    elif entry["type"] == "error":
        transcript.enter(HookState.FAILED, entry, error_message(entry["content"]))
    elif entry["type"] == "gemini":
        # A reply may be followed by a tool call, so only the pane can tell that the turn is over.
        transcript.enter(HookState.WORKING, entry)
        tokens = entry["tokens"]
        transcript.usages[entry["id"]] = Usage(tokens["input"], tokens["output"] + tokens.get("thoughts", 0))
