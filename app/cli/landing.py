"""The commands that end a claim: land, archive, abort and recover."""

import click

from ...store.errors import Refused
from ...workflow.agent.news import tell
from ...workflow.asking import Topic
from ...workflow.lifecycle import abort, recovery
from ...workflow.lifecycle.archive import archive
from ...workflow.lifecycle.land import land
from .invocation import (
    Invocation,
    command,
    flag,
    force_flag,
    pass_invocation,
    task_argument,
    trust_flag,
)
from .terminal import TerminalAsker, answer_if, say


@command("land")
@task_argument()
@flag("--yes", "Do not ask first, and remove the worktree even if it holds ignored files.")
@flag("--commit-changes", "Commit what is uncommitted in its worktree, and land that too.")
@flag("--hand-over", "On a merge conflict, tell the agent to resolve it.")
@trust_flag
@force_flag
@pass_invocation
def land_command(call: Invocation, task_id: str, **flags: bool) -> None:
    """Test a task's work, merge it, and archive the task."""
    answers = {
        Topic.LAND: answer_if(flags["yes"]),
        Topic.UNCOMMITTED: answer_if(flags["commit_changes"]),
        Topic.CONFLICT: answer_if(flags["hand_over"]),
    }
    say(str(land(call.context, TerminalAsker(answers, trust=flags["trust"]), task_id, force=flags["force"])))


@command("archive")
@task_argument()
@force_flag
@pass_invocation
def archive_command(call: Invocation, task_id: str, force: bool) -> None:
    """Archive a task and its plan, merging nothing."""
    say(str(archive(call.context, TerminalAsker(), task_id, force=force)))


@command("abort")
@task_argument()
@flag("--yes", "Do not ask first. Unmerged work is kept.")
@flag("--discard", "List its unmerged work, and delete it with its branch and worktree.")
@force_flag
@pass_invocation
def abort_command(call: Invocation, task_id: str, yes: bool, discard: bool, force: bool) -> None:
    """Stop a task's agent, and make the task Ready again."""
    asker = TerminalAsker({Topic.ABORT: abort.DISCARD if discard else answer_if(yes, abort.KEEP)})
    say(str(abort.abort(call.context, asker, task_id, force=force)))


@command("recover")
@flag("--finish", "Finish each interrupted step.")
@flag("--undo", "Undo each interrupted step.")
@trust_flag
@pass_invocation
def recover_command(call: Invocation, finish: bool, undo: bool, trust: bool) -> None:
    """Finish or undo a claim, approval or landing that was cut off."""
    if finish and undo:
        raise click.UsageError("Give either --finish or --undo.")
    asker = TerminalAsker({Topic.RECOVERY: recovery.FINISH if finish else answer_if(undo, recovery.UNDO)}, trust=trust)
    runs, untold = recovery.interrupted(call.context), [] if undo else recovery.untold(call.context)
    for run in runs:
        say(str(recovery.recover(call.context, asker, run)))
    for task in untold:
        say(f"t{task}: {tell(call.context, asker, task)}")
    if problems := call.context.runs.read_all()[1]:
        raise Refused("; ".join(problems))
    if not runs and not untold:
        say("Nothing was interrupted.")
