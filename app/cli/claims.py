"""The commands that start a task: pick, lock and plan."""

from dataclasses import replace
from pathlib import Path

import click

from ...store.errors import Refused
from ...store.files import read_text
from ...store.formats.ids import id_order
from ...store.formats.task import Status
from ...store.styled_text import Tone, line, muted
from ...workflow import locking
from ...workflow.agent.pane_input import jump
from ...workflow.asking import Topic
from ...workflow.pick import approve
from ...workflow.pick.pick import pick
from ...workflow.pick.preflight import Next
from ...workflow.pick.questions import REMOVE, Answer
from ...workflow.pick.result import Picked, PickOptions, PickOutcome
from ...workflow.triage.rulings import close_as_obsolete
from . import shapes
from .invocation import (
    TAKES_TEXT,
    Group,
    Invocation,
    command,
    flag,
    force_flag,
    json_flag,
    pass_invocation,
    task_argument,
    trust_flag,
)
from .terminal import TerminalAsker, answer_if, is_attended, print_json, print_lines, say

_ANSWERS = click.Choice([answer.value for answer in Answer if answer is not Answer.DIFFERENT], case_sensitive=False)
_preflight_option = click.option(
    "--preflight", type=click.Choice([each.value for each in Next]), help="The answer, should the preflight ask."
)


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
@force_flag
@json_flag
@pass_invocation
def pick_command(
    call: Invocation, task_id: str, answer: str | None, agent: str, preflight: str | None, **flags: bool
) -> None:
    """Check a task, claim it, and start an agent on it."""
    answers = {
        Topic.PREMISE: answer,
        Topic.PREFLIGHT: preflight,
        Topic.UNKNOWN_FILES: answer_if(flags["remove_unknown"], REMOVE),
        **dict.fromkeys((Topic.BLOCKED, Topic.ASSESSMENT, Topic.RESTART), answer_if(flags["yes"])),
    }
    as_json = flags.get("as_json", False)
    asker = TerminalAsker(answers, trust=flags["trust"], reserved=flags["no_launch"] or as_json)
    options = PickOptions(agent, not flags["no_launch"], flags["autonomous"], flags["force"], answer == Answer.POSTPONE)
    picked = pick(call.context, asker, task_id, replace(options, close=close_as_obsolete))
    if as_json and picked.outcome is not PickOutcome.RUNNING:
        print_json(_pick_json(picked))
    elif picked.outcome is PickOutcome.RUNNING:
        if flags["no_launch"] or as_json or not is_attended():
            raise Refused(f"{picked.message}: go to it with `aitboard jump {picked.task}`")
        jump(call.reader.read(), asker, picked.task)
    elif picked.brief:
        asker.note(picked.message)
        click.echo(read_text(picked.brief), nl=False)
    else:
        say(picked.message)


def _pick_json(picked: Picked) -> shapes.Json:
    return {
        "task": picked.task,
        "outcome": picked.outcome.name.lower(),
        "agent": picked.agent or None,
        "brief": str(picked.brief) if picked.brief else None,
        "baseline": picked.baseline or None,
        "parked": picked.parked or None,
        "display": picked.message,
    }


@command("lock")
@task_argument(required=False)
@flag("--lock", "Take the lock; the same as giving only ID.", "take")
@flag("--unlock", "Release the lock.")
@flag("--check", "Exit 0 if the task is locked, 1 if it is free.")
@flag("--list", "List every lock.", "every")
@click.option("--email", default="", help="Lock it in this name; else in yours.")
@force_flag
@json_flag
@pass_invocation
def lock_command(
    call: Invocation, task_id: str | None, force: bool, as_json: bool, email: str = "", **modes: bool
) -> None:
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
            locking.acquire(context, task.id, email or context.email(snapshot), locking.caller_process(), force=force)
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
    from ...workflow.recovery import catch_up_with_agent  # A pick needs none of the landing code that this loads.

    catch_up_with_agent(call.context, TerminalAsker(reserved=True), task_id)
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
