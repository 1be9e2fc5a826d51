"""The command lines with which an agent program starts the MCP server and the edit hook."""

import sys
from pathlib import Path

from ...store.project import Project

SERVER_NAME = "aitboard"
TOOL_NAMES = (
    *("list_tasks", "show_task", "create_task", "check_premise", "check_admission", "check_conclusion", "triage"),
    *("submit_plan", "record_conclusion", "who_is_editing", "say_done"),
)


def server_command(project: Project, task: str = "", profile: str = "") -> list[str]:
    """Return the server's command line. It names everything, since agent programs strip a server's environment."""
    options = [*(["--profile", profile] if profile else []), *(["--task", task] if task else [])]
    return [sys.executable, "-P", "-m", "aitboard.app.cli", "--repo", str(project.root), "mcp", *options]


def edit_hook_command(project: Project | None = None, task: str = "") -> list[str]:
    """Return the hook's command line. With no project it is the same everywhere, and the hook finds both itself."""
    script = Path(__file__).with_name("start_hook.py")
    return [sys.executable, "-I", "-S", str(script), *([str(project.root), task] if project else [])]
