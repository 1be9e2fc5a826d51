"""The commands that carry a task from pick to archive."""

from pathlib import Path

import click

from ...checks.wording import Tone, line, muted
from ...store.errors import Refused
from ...store.files import read_text
from ...store.ids import id_order
from ...store.task import Status
from ...workflow import abort, approve, locking, recovery
from ...workflow.archive import archive
from ...workflow.asking import YES, Topic
from ...workflow.land import land
from ...workflow.pick import Options, Outcome, pick
from ...workflow.pick_questions import REMOVE, Answer
from ...workflow.preflight import Next
from ...workflow.talking import jump
from . import shapes
from .invocation import TAKES_TEXT, Group, Invocation, command, flag, json_flag, pass_invocation, task_argument
from .terminal import TerminalAsker, is_attended, print_json, print_lines, say

_ANSWERS = click.Choice([answer.value for answer in Answer if answer is not Answer.DIFFERENT], case_sensitive=False)
_preflight_option = click.option(
    "--preflight", type=click.Choice([each.value for each in Next]), help="The answer, should the preflight ask."
)
trust_flag = flag("--trust", "Run the project's own commands without being asked.")
_force_flag = flag("--force", "Go ahead although someone else holds the lock.")


def _if(given: bool, answer: str = YES) -> str | None:
    return answer if given else None


@command("pick")
@task_argument()
@click.option("--answer", type=_ANSWERS, help="The answer, should the premise be stale.")
@click.option("--agent", default="", metavar="NAME", help="claude, codex, opencode or gemini; NAME/MODEL sets a model.")
@flag("--no-launch", "Claim the task for the caller, and print the brief.")
@flag("--autonomous", "Do not run the premise check.")
@flag("--yes", "Pick it even if it is blocked or the assessment asks.")
@flag("--remove-unknown", "After proceed, remove the references to files that never existed.")
@_preflight_option
@trust_flag
@_force_flag
@pass_invocation
def pick_command(
    call: Invocation, task_id: str, answer: str | None, agent: str, preflight: str | None, **flags: bool
) -> None:
    """Check a task, claim it, and start an agent on it."""
    answers = {
        Topic.PREMISE: answer,
        Topic.PREFLIGHT: preflight,
        Topic.UNKNOWN_FILES: _if(flags["remove_unknown"], REMOVE),
        **dict.fromkeys((Topic.BLOCKED, Topic.ASSESSMENT, Topic.RESTART), _if(flags["yes"])),
    }
    asker = TerminalAsker(answers, trust=flags["trust"], reserved=flags["no_launch"])
    options = Options(agent, not flags["no_launch"], flags["autonomous"], flags["force"], answer == Answer.POSTPONE)
    picked = pick(call.context, asker, task_id, options)
    if picked.outcome is Outcome.RUNNING:
        if flags["no_launch"] or not is_attended():
            raise Refused(f"{picked.message}: go to it with `aitboard jump {picked.task}`")
        jump(call.reader.read(), asker, picked.task)
    elif picked.brief:
        asker.note(picked.message)
        click.echo(read_text(picked.brief), nl=False)
    else:
        say(picked.message)


@command("lock")
@task_argument(required=False)
@flag("--unlock", "Release the lock.")
@flag("--check", "Exit 0 if the task is locked, 1 if it is free.")
@flag("--list", "List every lock.", "every")
@_force_flag
@json_flag
@pass_invocation
def lock_command(call: Invocation, task_id: str | None, force: bool, as_json: bool, **modes: bool) -> None:
    """Take, release, check or list locks."""
    if sum(modes.values()) > 1 or bool(task_id) == modes["every"]:
        raise click.UsageError("Give ID, --unlock ID, --check ID or --list.")
    context = call.context
    if task_id and not modes["check"]:
        snapshot = call.reader.read()
        if modes["unlock"]:
            message = "is unlocked" if locking.release(context, snapshot, task_id, force=force) else "was not locked"
            if (task := snapshot.backlog.tasks.get(task_id)) and task.status is Status.IMPLEMENTING:
                message += f". It is still Implementing, and so in flight, until `aitboard abort {task_id}`"
        else:
            task = snapshot.backlog.require(task_id)
            locking.acquire(context, task.id, context.email(snapshot), locking.caller_process(), force=force)
            message = "is locked"
        print_json({"task": task_id, "locked": not modes["unlock"]}) if as_json else say(f"t{task_id} {message}.")
        return
    locks = context.locks.read(ask_origin=True)
    held = [locks.held[id] for id in sorted(locks.held, key=id_order) if task_id in (None, id)]
    if locks.unreadable or (locks.error and task_id and not held):
        raise Refused(f"the locks could not be read ({locks.error}): check the network and run again")
    if locks.error:
        print_lines([line((f"Origin did not answer, so these are {locks.as_last_seen()}.", Tone.WARN))], err=True)
    if as_json and task_id:
        print_json({"task": task_id, "locked": bool(held), **(shapes.lock(held[0]) if held else {})})
    elif as_json:
        print_json(list(map(shapes.lock, held)))
    elif held:
        print_lines(line(f"t{lock.task} is locked by {lock.problem or lock} ({lock.liveness()})") for lock in held)
    else:
        print_lines([muted(f"t{task_id} is free." if task_id else "No task is locked.")], err=not task_id)
    if task_id and not held:
        raise SystemExit(1)


@click.group("plan", cls=Group)
def plan_command() -> None:
    """Hand a plan in, approve it, or ask for changes."""


@plan_command.command("submit")
@task_argument()
@click.option("--file", type=click.Path(path_type=Path), help="Copy the plan from this file first.")
@json_flag
@pass_invocation
def submit_command(call: Invocation, task_id: str, file: Path | None, as_json: bool) -> None:
    """Hand a plan in, and hear what it lacks."""
    result = approve.submit(call.context, task_id, file)
    if as_json:
        print_json(
            {"task": result.task, "plan": result.path, "unreviewed": result.unreviewed, "missing": result.missing}
        )
        return
    say(f"The plan of t{result.task} is handed in, and waits for approval.")
    if result.missing:
        print_lines([line("Supply what is missing, then submit it again:"), *(line(f"- {m}") for m in result.missing)])


@plan_command.command("approve")
@task_argument()
@flag("--stop", "Keep the approved plan for later: the task is Ready again.")
@_preflight_option
@trust_flag
@pass_invocation
def approve_command(call: Invocation, task_id: str, stop: bool, preflight: str | None, trust: bool) -> None:
    """Approve a plan, run the preflight, and tell the agent."""
    say(approve.approve(call.context, TerminalAsker({Topic.PREFLIGHT: preflight}, trust=trust), task_id, stop=stop))


@plan_command.command("revise", context_settings=TAKES_TEXT)
@task_argument()
@click.argument("text")
@trust_flag
@pass_invocation
def revise_command(call: Invocation, task_id: str, text: str, trust: bool) -> None:
    """Ask the agent for changes to its plan."""
    say(approve.request_changes(call.context, TerminalAsker(trust=trust), task_id, text))


@command("land")
@task_argument()
@flag("--yes", "Do not ask first, and remove the worktree even if it holds ignored files.")
@flag("--commit-changes", "Commit what is uncommitted in its worktree, and land that too.")
@flag("--hand-over", "On a merge conflict, tell the agent to resolve it.")
@trust_flag
@_force_flag
@pass_invocation
def land_command(call: Invocation, task_id: str, **flags: bool) -> None:
    """Test a task's work, merge it, and archive the task."""
    answers = {
        Topic.LAND: _if(flags["yes"]),
        Topic.UNCOMMITTED: _if(flags["commit_changes"]),
        Topic.CONFLICT: _if(flags["hand_over"]),
    }
    say(land(call.context, TerminalAsker(answers, trust=flags["trust"]), task_id, force=flags["force"]))


@command("archive")
@task_argument()
@_force_flag
@pass_invocation
def archive_command(call: Invocation, task_id: str, force: bool) -> None:
    """Archive a task and its plan, merging nothing."""
    say(archive(call.context, TerminalAsker(), task_id, force=force))


@command("abort")
@task_argument()
@flag("--yes", "Do not ask first. Unmerged work is kept.")
@flag("--discard", "List its unmerged work, and delete it with its branch and worktree.")
@_force_flag
@pass_invocation
def abort_command(call: Invocation, task_id: str, yes: bool, discard: bool, force: bool) -> None:
    """Stop a task's agent, and make the task Ready again."""
    asker = TerminalAsker({Topic.ABORT: abort.DISCARD if discard else _if(yes, abort.KEEP)})
    say(abort.abort(call.context, asker, task_id, force=force))


@command("recover")
@flag("--finish", "Finish each interrupted step.")
@flag("--undo", "Undo each interrupted step.")
@trust_flag
@pass_invocation
def recover_command(call: Invocation, finish: bool, undo: bool, trust: bool) -> None:
    """Finish or undo a claim, approval or landing that was cut off."""
    if finish and undo:
        raise click.UsageError("Give either --finish or --undo.")
    asker = TerminalAsker({Topic.RECOVERY: recovery.FINISH if finish else _if(undo, recovery.UNDO)}, trust=trust)
    runs, untold = recovery.interrupted(call.context), [] if undo else recovery.untold(call.context)
    for run in runs:
        say(recovery.recover(call.context, asker, run))
    for task in untold:
        say(f"t{task}: {approve.tell(call.context, asker, task)}")
    if not runs and not untold:
        say("Nothing was interrupted.")
