"""OpenCode. A plugin, opencode_plugin.js, reports its events and extends its settings for one launch."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ....store.errors import Refused
from ....store.state.agent_records import AgentRecord, Usage
from .interface import AgentReport, Json, Launch, Output, Program, ProgramCall, PromptBox, option
from .reports import USAGE_FILE, read_reports
from .transcripts import json_file, json_object

_SETTINGS = "OPENCODE_CONFIG_CONTENT"
_RUN = ["run", "--format", "json"]
_READER = "aitboard-reader"
_FOOT = re.compile(r" *╹▀+")
_PLACEHOLDER = "Ask anything"


class OpenCode(Program):
    def interactive(self, launch: Launch) -> ProgramCall:
        arguments = [*option("--model", launch.model), *option("--session", launch.session)]
        if launch.session:  # It ignores --prompt when it resumes.
            return ProgramCall(arguments, _environment(launch), launch.prompt if launch.can_type else "")
        return ProgramCall([*arguments, "--prompt", launch.prompt], _environment(launch))

    def headless(self, launch: Launch) -> ProgramCall:
        arguments = [*_RUN, *option("--model", launch.model), *option("--session", launch.session)]
        return ProgramCall(arguments, _environment(launch), launch.prompt)

    def read_only(self, model: str, scratch: Path) -> ProgramCall:
        # An agent's own rules come after the user's. "*_*" is every tool of an MCP server.
        denied = dict.fromkeys(("edit", "bash", "task", "webfetch", "question", "*_*"), "deny")
        settings = _users_settings()
        settings["agent"] = {**settings.get("agent", {}), _READER: {"mode": "primary", "permission": denied}}
        return ProgramCall([*_RUN, *option("--model", model), "--agent", _READER], {_SETTINGS: json.dumps(settings)})

    def output(self, event: Json) -> Output:
        match event:
            case {"type": "text", "part": {"text": str(text)}}:
                return Output(said=text)
            case {"type": "tool_use", "part": {"tool": str(name), "state": {"error": str(error)}}}:
                return Output(tool=name, refused=name if "permission" in error else "")
            case {"type": "tool_use", "part": {"tool": str(name)}}:
                return Output(tool=name)
            case {"type": "error", "error": {"data": {"message": str(message)}} | {"name": str(message)}}:
                return Output(error=message)
            case {"type": "step_finish"}:
                return Output(usage=_usage(event["part"]))
            case _:
                return Output()

    def observe(self, folder: Path, record: AgentRecord) -> AgentReport:
        hooks = read_reports(folder)
        usage = sum(map(_usage, json_file(folder / USAGE_FILE).values()), Usage())
        return replace(hooks, session=hooks.session or record.session, usage=usage)

    def prompt_box(self, rows: Sequence[str]) -> PromptBox | None:
        """The box has a bar down its left side and a foot. Its last row names the model; a sidebar is to its right."""
        feet = [(number, match) for number, row in enumerate(rows) if (match := _FOOT.match(row))]
        if not feet:
            return None
        bottom, foot = feet[-1]
        left, top = foot[0].index("╹"), bottom
        while top and rows[top - 1][left : left + 1] == "┃":
            top -= 1
        inside = range(top, bottom - 1)
        draft = "\n".join(rows[number][left + 1 : foot.end()] for number in inside).strip()
        return PromptBox(inside, "" if draft.startswith(_PLACEHOLDER) else draft)


def _users_settings() -> Json:
    text = os.environ.get(_SETTINGS, "").strip()
    settings = json_object(text)
    if not settings and "".join(text.split()) not in ("", "{}"):
        raise Refused(f"{_SETTINGS} is not a plain JSON object, so aitboard cannot add to it: correct or unset it")
    return settings


def _environment(launch: Launch) -> dict[str, str]:
    settings, plugin = _users_settings(), Path(__file__).with_name("opencode_plugin.js").as_uri()
    settings["plugin"] = list(dict.fromkeys([*settings.get("plugin", []), plugin]))
    wanted: Json = {"folder": str(launch.folder), "granted": [str(launch.folder), str(launch.plans)]}
    if connections := launch.connections:
        wanted |= {"serverName": connections.server_name, "server": connections.server, "hook": connections.edit_hook}
    return {_SETTINGS: json.dumps(settings), "AITBOARD_OPENCODE": json.dumps(wanted)}


def _usage(message: Json) -> Usage:
    tokens = message["tokens"]
    read = tokens["input"] + tokens["cache"]["read"] + tokens["cache"]["write"]
    # It reports a cost of 0 for a model whose price it does not know.
    return Usage(read, tokens["output"] + tokens["reasoning"], message["cost"] or None)
