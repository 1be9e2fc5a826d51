"""Putting the tools on a server of the official SDK."""

import inspect
from importlib.metadata import version
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.types import Tool, ToolAnnotations

from ...workflow.agent.connect import READING_TOOLS, SERVER_NAME, TOOL_NAMES
from .tools import AgentTools

_INSTRUCTIONS = (
    "aitboard keeps this project's backlog of tasks, and knows what the other agents are editing. "
    "Work on a task in this order: hand a plan in with submit_plan, wait until you are told that it is approved, "
    "implement it, and call say_done. If you need a decision from the user, call ask_user. "
    "Only the user approves plans and lands work. Every check is advice."
)


class _Server(MCPServer):
    """Many models fill every argument in, and write null for those that they mean to leave out."""

    async def list_tools(self) -> list[Tool]:
        return [
            tool.model_copy(update={"input_schema": _taking_null(tool.input_schema)})
            for tool in await super().list_tools()
        ]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        given = {key: value for key, value in arguments.items() if value is not None}
        return await super().call_tool(name, given, context)


def _taking_null(schema: dict[str, Any]) -> dict[str, Any]:
    """Some programs check a call against the schema before they send it."""
    properties = dict(schema["properties"])
    for name in properties.keys() - schema.get("required", ()):
        words = {key: value for key, value in properties[name].items() if key in ("title", "description", "default")}
        rules = {key: value for key, value in properties[name].items() if key not in words}
        properties[name] = {**words, "anyOf": [rules, {"type": "null"}]}
    return {**schema, "properties": properties}


def build_server(tools: AgentTools) -> MCPServer:
    server = _Server(SERVER_NAME, instructions=_INSTRUCTIONS, version=version("aitboard"), log_level="WARNING")
    for name in TOOL_NAMES:
        tool = getattr(tools, name)
        # Agent programs decide by these hints whether to ask the user before a call.
        hints = ToolAnnotations(read_only_hint=name in READING_TOOLS, destructive_hint=False, open_world_hint=False)
        server.add_tool(tool, description=inspect.getdoc(tool), annotations=hints, structured_output=False)
    return server
