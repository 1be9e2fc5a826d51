"""The commands of the review loop: done and review."""

import click

from ...workflow.review.done import handed_in_text, say_done
from .invocation import Invocation, command, json_flag, pass_invocation, task_argument
from .terminal import print_json, say


@command("done")
@task_argument()
@click.option("--summary", metavar="TEXT", default="", help="What was done, for the reviewer.")
@json_flag
@pass_invocation
def done_command(call: Invocation, task_id: str, summary: str, as_json: bool) -> None:
    """Say that a task's work is finished: it turns to review, and its tests start."""
    handed = say_done(call.context, task_id, summary)
    if as_json:
        print_json({"task": handed.task, "testing": handed.testing, "display": handed_in_text(handed)})
    else:
        say(handed_in_text(handed))
