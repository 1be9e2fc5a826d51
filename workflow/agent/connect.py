"""The command lines with which an agent program starts the MCP server and the edit hook."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from ...store.project import Project
from ...store.runner import own_module
from ...store.state.runs import Runs
from .presets.interface import Connections

SERVER_NAME = "aitboard"
READING_TOOLS = (
    *("list_tasks", "show_task", "check_premise", "check_admission", "check_conclusion"),
    *("triage", "who_is_editing"),
)
TOOL_NAMES = (*READING_TOOLS, "create_task", "submit_plan", "record_conclusion", "ask_user", "say_done")


def server_command(project: Project | None = None, task: str = "", profile: str = "") -> list[str]:
    """Return the server's command line. Agent programs strip a server's environment, so what is known goes here."""
    known = {"--repo": str(project.root) if project else "", "--profile": profile, "--task": task}
    options = [word for flag, value in known.items() if value for word in (flag, value)]
    return [*own_module(), "mcp", *options]


def edit_hook_command(project: Project | None = None, task: str = "") -> list[str]:
    """Return the hook's command line. With no project it is the same everywhere, and the hook finds both itself."""
    script = Path(__file__).parent.with_name("advice") / "start_hook.py"
    return [sys.executable, "-I", "-S", str(script), *([str(project.root), task] if project else [])]


def connections_for(project: Project, task: str, profile: str) -> Connections:
    # Not all of the run state: it also holds the `aitboard` command and hooks, which run outside any sandbox.
    bookkeeping = [project.state / "busy", Runs(project).folder] if task else []
    return Connections(SERVER_NAME, server_command(project, task, profile), edit_hook_command(), bookkeeping)


def as_harmless_line(command: Sequence[str]) -> str:
    """Return a shell line for the hook that succeeds in silence even after aitboard was moved or removed.

    Python exits with 2 when its script is missing, and to an agent program that code means "block this tool call".
    """
    return f"{shlex.join(command)} 2>/dev/null || true"
