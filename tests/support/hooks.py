"""Calling the edit hook as an agent program does."""

import json
import os
import subprocess

from aitboard.workflow.advice.facts import refresh_facts
from aitboard.workflow.agent.connect import edit_hook_command


def keep_facts_fresh(repo):
    """Prepare the facts, and see to it that no hook call starts a refresh behind the test's back."""
    refresh_facts(repo.context())
    (repo.project.state / "advice/refresh-started").touch()


def call_hook(payload, *, command=None, env=None):
    """Return the advice that the hook gives for a payload, after checking that it neither fails nor blocks."""
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    run = subprocess.run(
        command or edit_hook_command(), input=data, capture_output=True, env={**os.environ, **(env or {})}, timeout=60
    )
    assert (run.returncode, run.stderr) == (0, b""), run.stderr.decode()
    if not run.stdout:
        return ""
    output = json.loads(run.stdout)
    assert output.keys() == {"hookSpecificOutput"}
    assert output["hookSpecificOutput"].keys() == {"hookEventName", "additionalContext"}
    assert output["hookSpecificOutput"]["hookEventName"] == payload["hook_event_name"]
    return output["hookSpecificOutput"]["additionalContext"]


def use_tool(folder, task, tool, event="PreToolUse", **given):
    payload = {"hook_event_name": event, "cwd": str(folder), "tool_name": tool, "tool_input": given}
    return call_hook(payload, env={"AITBOARD_TASK": task, "AITBOARD_DEBUG": "1"})


def edit(folder, task, path, old="line 1\n"):
    return use_tool(folder, task, "Edit", file_path=str(folder / path), old_string=old, new_string="new\n")
