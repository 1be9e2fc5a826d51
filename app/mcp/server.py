"""Putting the tools on a server of the official SDK."""

import inspect
from importlib.metadata import version

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

from ...workflow.agent.connect import READING_TOOLS, SERVER_NAME, TOOL_NAMES
from .tools import AgentTools

_INSTRUCTIONS = (
    "aitboard keeps this project's backlog of tasks, and knows what the other agents are editing. "
    "Work on a task in this order: hand a plan in with submit_plan, wait until you are told that it is approved, "
    "implement it, and call say_done. Only the user approves plans and lands work. Every check is advice."
)


def build_server(tools: AgentTools) -> MCPServer:
    server = MCPServer(SERVER_NAME, instructions=_INSTRUCTIONS, version=version("aitboard"), log_level="WARNING")
    for name in TOOL_NAMES:
        tool = getattr(tools, name)
        # Agent programs decide by these hints whether to ask the user before a call.
        hints = ToolAnnotations(read_only_hint=name in READING_TOOLS, destructive_hint=False, open_world_hint=False)
        server.add_tool(tool, description=inspect.getdoc(tool), annotations=hints, structured_output=False)
    return server
