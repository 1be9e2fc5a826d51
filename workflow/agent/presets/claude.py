"""Claude Code. Its hooks, status line and MCP server are passed as files, which add to the user's settings."""

import json
import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ....store.files import write_text
from ....store.state.agent_records import AgentRecord, Usage
from ..connect import as_harmless_line
from .interface import AgentReport, HookState, Json, Launch, Output, Program, ProgramCall, PromptBox, option
from .reports import (
    FAILURE_FILE,
    PROMPT_FILE,
    REPLY_FILE,
    USAGE_FILE,
    keeping_by_conversation,
    kept_events,
    kept_transcripts,
    read_reports,
    reporting_command,
)
from .transcripts import Transcript, json_file, read_transcript, usage_in

# Each event's state, and the file in which the event is kept.
_EVENTS = {
    "UserPromptSubmit": (HookState.WORKING, PROMPT_FILE),
    "PreToolUse": (HookState.WORKING, ""),
    "PermissionRequest": (HookState.ASKING, ""),
    "Stop": (HookState.IDLE, REPLY_FILE),
    "StopFailure": (HookState.FAILED, FAILURE_FILE),
}
_PRINT = ["-p", "--output-format", "stream-json", "--verbose"]
_RULE = "────"


class Claude(Program):
    # It marks a long paste as quoted material, and the model then needs the user's own word to act on it.
    paste_lead = "Act on this message:"

    def interactive(self, launch: Launch) -> ProgramCall:
        return ProgramCall([*_arguments(launch), launch.prompt])

    def headless(self, launch: Launch) -> ProgramCall:
        return ProgramCall([*_PRINT, *_arguments(launch)], opening=launch.prompt)

    def read_only(self, model: str, scratch: Path) -> ProgramCall:
        limits = ["--tools", "Read,Grep,Glob", "--strict-mcp-config", "--no-session-persistence"]
        return ProgramCall([*_PRINT, *option("--model", model), *limits])

    def output(self, event: Json) -> Output:
        match event:
            case {"type": "assistant", "message": {"content": [*_, {"type": "text", "text": str(text)}]}}:
                return Output(said=text)
            case {"type": "assistant", "message": {"content": [*_, {"type": "tool_use", "name": str(name)}]}}:
                return Output(tool=name)
            case {"subtype": "permission_denied", "tool_name": str(name)}:
                return Output(refused=name)
            case {"type": "result"}:
                error = str(event.get("result") or event["subtype"]) if event.get("is_error") else ""
                return Output(error=error, usage=replace(_tokens(event["usage"]), cost=event.get("total_cost_usd")))
            case _:
                return Output()

    def observe(self, folder: Path, record: AgentRecord) -> AgentReport:
        hooks = read_reports(folder)
        transcript = hooks.transcript or record.transcript
        if not transcript:
            return hooks
        conversations = {Path(each) for each in (transcript, record.transcript) if each} | {*kept_transcripts(folder)}
        subagents = (each for path in conversations for each in path.with_suffix("").glob("subagents/**/*.jsonl"))
        # A transcript has the cost only once its conversation has ended; until then the status line has it.
        shown = {
            event.get("transcript_path", transcript): event.get("cost", {}).get("total_cost_usd")
            for event in kept_events(folder, USAGE_FILE)
        }
        costs = ((read_transcript(path, _read_entry).usage.cost, shown.get(str(path))) for path in conversations)
        known = [max(each for each in pair if each is not None) for pair in costs if pair != (None, None)]
        usage = replace(usage_in([*conversations, *subagents], _read_entry), cost=sum(known) if known else None)
        return replace(hooks, session=hooks.session or record.session, transcript=transcript, usage=usage)

    def prompt_box(self, rows: Sequence[str]) -> PromptBox | None:
        rules = [number for number, row in enumerate(rows) if row.startswith(_RULE)]
        if len(rules) < 2 or not rows[rules[-2] + 1].startswith(("❯", "!")):
            return None
        inside = range(rules[-2] + 1, rules[-1])
        return PromptBox(inside, "\n".join(rows[number] for number in inside).removeprefix("❯").strip())


def _arguments(launch: Launch) -> list[str]:
    settings, servers = launch.folder / "hooks.json", list[str]()
    write_text(settings, json.dumps({"hooks": _hooks(launch), "statusLine": _status_line(launch)}, indent=1))
    if connections := launch.connections:
        server = {"command": connections.server[0], "args": connections.server[1:]}
        servers = ["--mcp-config", json.dumps({"mcpServers": {connections.server_name: server}})]
    # --add-dir and --mcp-config take any number of values, so --settings stands between them and the prompt.
    return [
        *option("--model", launch.model),
        *option("--resume", launch.session),
        *("--add-dir", str(launch.folder), str(launch.plans)),
        *servers,
        *("--settings", str(settings)),
    ]


def _hooks(launch: Launch) -> Json:
    hooks: Json = {}
    for event, (state, keep) in _EVENTS.items():
        commands = [reporting_command(state, launch.folder, keep)]
        if launch.connections and event != "UserPromptSubmit":
            commands.append(as_harmless_line(launch.connections.edit_hook))
        hooks[event] = [{"hooks": [{"type": "command", "command": command} for command in commands]}]
    return hooks


def _status_line(launch: Launch) -> Json:
    """Only the status line is told the cost. There can be just one, so ours goes on to run the user's."""
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    files = (launch.work / ".claude/settings.local.json", launch.work / ".claude/settings.json", home / "settings.json")
    theirs: Json = next(filter(None, (json_file(path).get("statusLine") for path in files)), Json())
    keep = keeping_by_conversation(shlex.quote(str(launch.folder)), USAGE_FILE)
    return {**theirs, "type": "command", "command": f"{keep} | {{ {theirs.get('command') or 'cat > /dev/null'}\n}}"}


def _tokens(usage: Json) -> Usage:
    read = sum(
        usage.get(key) or 0 for key in ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    )
    return Usage(read, usage["output_tokens"])


def _read_entry(transcript: Transcript, entry: Json) -> None:
    if entry["type"] == "assistant":
        transcript.usages[entry["message"]["id"]] = _tokens(entry["message"]["usage"])
    elif entry["type"] == "cost-state":
        transcript.usages["cost"] = Usage(cost=float(entry["totalCostUSD"]))
