"""The commands of the review loop: done and review."""

import click

from ...workflow.review.done import handed_in_text, say_done
from .invocation import Invocation, command, pass_invocation, task_argument
from .terminal import say


@command("done")
@task_argument()
@click.option("--summary", metavar="TEXT", default="", help="What was done, for the reviewer.")
@pass_invocation
def done_command(call: Invocation, task_id: str, summary: str) -> None:
    """Say that a task's work is finished: it turns to review, and its tests start."""
    say(handed_in_text(say_done(call.context, task_id, summary)))
