"""The command that serves aitboard's tools to an agent."""

import os
from pathlib import Path

import click

from ...store.formats.ids import read_id, require_id
from ...workflow.agent.connect import as_harmless_line, edit_hook_command
from .invocation import Invocation, command, flag, pass_invocation


@command("mcp")
@click.option("--task", metavar="ID", help="The agent's own task; else it is found from the agent's process or folder.")
@flag("--print-hook", "Print the command line of the edit hook instead, for an agent's own settings.")
@pass_invocation
def mcp_command(call: Invocation, task: str | None, print_hook: bool) -> None:
    """Serve tools to an agent, over the Model Context Protocol on standard input and output."""
    if print_hook:
        click.echo(as_harmless_line(edit_hook_command()))
        return
    own = require_id(task) if task else read_id(os.environ.get("AITBOARD_TASK", "")) or ""
    # The SDK takes a second to load, and `--help` imports every command's module.
    from ..mcp.running import CommandRunner
    from ..mcp.server import build_server
    from ..mcp.tools import AgentTools

    build_server(AgentTools(CommandRunner(Path(call.repo).absolute(), call.profile), own)).run("stdio")
