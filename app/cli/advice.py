"""The commands that say who edits a file, and how the agents are doing."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...workflow.flight.status import status_text, summarize_flight
from .invocation import Invocation, command, flag, json_flag, pass_invocation, trust_flag
from .terminal import TerminalAsker, print_json, print_lines, say

if TYPE_CHECKING:
    from ...workflow.advice.who import WhoEdits


def editors_json(answer: "WhoEdits") -> list[dict[str, Any]]:
    return [
        {"task": e.task, "source": e.source, "title": e.title, "path": e.path, "lines": e.lines, "why": e.why or None}
        for e in answer.editors
    ]


@command("who")
@click.argument("path", type=click.Path())
@json_flag
@pass_invocation
def who_command(call: Invocation, path: str, as_json: bool) -> None:
    """Say which tasks in flight change a file, or plan to."""
    from ...workflow.advice import who  # A status bar runs `status` all day, and should not load the checks for it.

    name = who.path_in_project(call.reader.project, path, Path.cwd())
    snapshot = call.read(ask_origin=True)
    answer = who.who_edits(call.context.admission.survey(snapshot), name)
    print_json(editors_json(answer)) if as_json else print_lines(who.editor_lines(answer, snapshot.backlog.tasks))
    print_lines(who.gap_lines(answer), err=True)


@command("status")
@flag("--try-notify", "Confirm the project's notify_command and run it once, instead.")
@trust_flag
@json_flag
@pass_invocation
def status_command(call: Invocation, try_notify: bool, trust: bool, as_json: bool) -> None:
    """Print one short line about the agents, for a status bar."""
    if try_notify:
        from ...workflow.agent.notify import TRIAL_PASSED, try_notify_command

        if as_json:
            raise click.UsageError("Give either --try-notify or --json.")
        try_notify_command(call.reader.read_tasks_only(), TerminalAsker(trust=trust))
        say(TRIAL_PASSED)
        return
    summary = summarize_flight(call.reader.read())
    print_json(asdict(summary)) if as_json else say(status_text(summary))
