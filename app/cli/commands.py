"""The list of commands. A command's module is imported only when it is called, so that each starts quickly."""

import importlib

import click

from ...store.spelling import did_you_mean
from .invocation import Invocation, global_options

# Each heading of `--help`, with its commands and the module of each.
SECTIONS = {
    "Everyday Commands": {
        "ls": "tasks", "show": "tasks", "create": "tasks", "triage": "triage", "next": "checks",
        "pick": "claims", "plan": "claims", "flight": "agents", "review": "review", "land": "landing",
    },
    "Getting started": {"demo": "project", "init": "project", "import": "importing", "doctor": "project"},
    "Working unattended": {"queue": "queue", "run": "queue", "report": "report", "revert": "report"},
    "Keeping the backlog": {
        "update": "tasks", "deps": "backlog", "undo": "backlog", "archive": "landing", "unarchive": "backlog",
        "conclusion": "conclusions", "sync": "project",
    },
    "Agents in flight": {
        "jump": "agents", "send": "agents", "answer": "agents", "diff": "agents", "restart": "agents",
        "abort": "landing",
    },
    "Checking one thing": {
        "premise": "checks", "admission": "checks", "assess": "checks", "audit": "audit", "who": "advice",
        "test-in-flight": "checks",
    },
    "Putting things right": {"recover": "landing", "restore": "landing", "release-old": "checks", "lock": "claims"},
    "For agents and scripts": {
        "done": "review", "ask": "agents", "mcp": "mcp", "status": "advice", "completion": "project",
    },
}  # fmt: skip
_MODULES = {name: module for commands in SECTIONS.values() for name, module in commands.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            if not ctx.resilient_parsing and (hint := did_you_mean(cmd_name, _MODULES)):
                ctx.fail(f"No such command {cmd_name!r}{hint}")
            return None
        module = importlib.import_module(f".{_MODULES[cmd_name]}", __package__)
        return getattr(module, f"{cmd_name.replace('-', '_')}_command")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands by section, and then the options."""
        column = max(map(len, _MODULES))
        for heading, names in SECTIONS.items():
            commands = {name.ljust(column): each for name in names if (each := self.get_command(ctx, name))}
            with formatter.section(heading):
                formatter.write_dl([(name, each.get_short_help_str(200)) for name, each in commands.items()])
        click.Command.format_options(self, ctx, formatter)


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

    With no command it opens the board, and offers to set a new project up. Ids may be written 42, t42 or 42_3.
    """
    if ctx.invoked_subcommand is None:
        ctx.ensure_object(Invocation).open_board()
