"""The `aitboard` program. A command's module is imported only when it is called, so that each starts quickly."""

import gc
import importlib
import os
import sys

import click

from ...store.errors import explain
from ...store.text import visible
from .invocation import Invocation, global_options

_MODULES = {
    "project": ("demo", "init", "doctor", "sync", "completion"),
    "importing": ("import",),
    "tasks": ("ls", "show", "create", "update"),
    "backlog": ("deps", "unarchive", "undo"),
    "triage": ("triage",),
    "audit": ("audit",),
    "checks": ("premise", "admission", "assess", "next", "release-old", "test-in-flight"),
    "claims": ("pick", "lock", "plan"),
    "review": ("done", "review"),
    "landing": ("land", "archive", "abort", "restore", "recover"),
    "agents": ("flight", "jump", "ask", "answer", "send", "diff", "restart"),
    "advice": ("who", "status"),
    "queue": ("queue", "run"),
    "conclusions": ("conclusion",),
    "mcp": ("mcp",),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _MODULES.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = next((module for module, names in _MODULES.items() if cmd_name in names), None)
        if module is None:
            return None
        return getattr(importlib.import_module(f".{module}", __package__), f"{cmd_name.replace('-', '_')}_command")


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    params=global_options(hidden=False),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="aitboard", message="aitboard %(version)s")
@click.pass_context
def aitboard(ctx: click.Context) -> None:
    """A kanban board for Markdown tasks and the coding agents that work on them.

    With no command it opens the board. Ids may be written 42, t42 or 42_3.
    """
    if ctx.invoked_subcommand is None:
        ctx.ensure_object(Invocation).open_board()


def main() -> None:
    # Thousands of long-lived tasks and results would otherwise be searched for cycles again and again.
    gc.set_threshold(50_000, 20, 100)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    try:
        aitboard(prog_name="aitboard")
    except Exception as error:
        if os.environ.get("AITBOARD_DEBUG"):
            raise
        sys.exit(f"aitboard: {visible(explain(error))}")
