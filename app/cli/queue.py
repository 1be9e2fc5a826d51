"""The commands of the queue: queue and run."""

import signal
import threading
import time

import click

from ...store.errors import Refused
from ...workflow.queue import control, wording
from ...workflow.queue.outlook import read_outlook
from ...workflow.queue.rows import Outlook, QueueRow, QueueState
from .invocation import (
    Group,
    Invocation,
    command,
    flag,
    json_flag,
    pass_invocation,
    read_task_ids,
    tasks_argument,
    trust_flag,
)
from .terminal import TerminalAsker, print_json, print_lines, say


def _row_json(row: QueueRow) -> dict[str, object]:
    return {
        "task": row.task,
        "title": row.title,
        "state": row.state,
        "reason": wording.reason(row),
        "waits_on": row.waits_on,
        "unblocks": row.unblocks,
        "retries": row.job.retries if row.job else 0,
        "cost": row.job.cost if row.job else None,
    }


def _report_json(outlook: Outlook) -> dict[str, object]:
    groups = {
        "landed": (QueueState.LANDED,),
        "waits_for_you": wording.WAITS_FOR_YOU,
        "failed": wording.FAILED,
        "running": wording.RUNNING,
        "queued": wording.STILL_QUEUED,
    }
    ledger = outlook.ledger
    return {
        "runner": ledger.runner.pid if outlook.running else None,
        "paused": ledger.paused,
        "agents": ledger.agents,
        "spent": ledger.spent,
        "trouble": ledger.trouble or None,
        **{name: [_row_json(row) for row in outlook.rows if row.state in states] for name, states in groups.items()},
    }


@click.group("queue", cls=Group)
def queue_command() -> None:
    """Line tasks up for `aitboard run`, and see how they stand."""


@queue_command.command("add")
@tasks_argument(required=True)
@click.option(
    "--after",
    metavar="ID",
    multiple=True,
    callback=read_task_ids,
    help="Start only once this task in flight has ended.",
)
@pass_invocation
def add_command(call: Invocation, task_ids: list[str], after: list[str]) -> None:
    """Queue tasks, or try failed ones again. A parent stands for its open children."""
    queued = control.add_to_queue(call.context, task_ids, after)
    say(wording.queued_text(queued, "`aitboard run --agents N` starts work."))


@queue_command.command("remove")
@tasks_argument(required=True)
@pass_invocation
def remove_command(call: Invocation, task_ids: list[str]) -> None:
    """Take tasks off the queue. No agent is stopped."""
    say(wording.unqueued_text(control.remove_from_queue(call.context, task_ids)))


@queue_command.command("ls")
@json_flag
@pass_invocation
def ls_command(call: Invocation, as_json: bool) -> None:
    """Show what runs, what starts next, and why each other task waits."""
    outlook = read_outlook(call.context, call.read(ask_origin=True))
    if as_json:
        print_json([_row_json(row) for row in outlook.rows if row.state is not QueueState.LANDED])
    else:
        print_lines(wording.listing_lines(outlook))


@queue_command.command("report")
@json_flag
@pass_invocation
def report_command(call: Invocation, as_json: bool) -> None:
    """Show what landed, what waits for you, and what failed and why."""
    outlook = read_outlook(call.context, call.read(ask_origin=True))
    if as_json:
        print_json(_report_json(outlook))
    else:
        print_lines(wording.report_lines(outlook))


@queue_command.command("pause")
@pass_invocation
def pause_command(call: Invocation) -> None:
    """Start no more tasks in this clone. Those that have started go on."""
    control.pause(call.context)
    say(wording.paused_text(True))


@queue_command.command("resume")
@pass_invocation
def resume_command(call: Invocation) -> None:
    """Go on after a pause, or try now what waits for a limit, a red base or a halt."""
    control.resume(call.context)
    say(wording.paused_text(False))


@queue_command.command("stop")
@pass_invocation
def stop_command(call: Invocation) -> None:
    """End this clone's runner. Its agents go on."""
    say(wording.stopped_text(control.stop_runner(call.context)))


def _dollars(text: str) -> float:
    try:
        return control.read_dollars(text)
    except Refused as error:
        raise click.BadParameter(str(error)) from None


@command("run")
@click.option("--agents", type=click.IntRange(1), metavar="N", help="How many may work at once.  [default: 2]")
@click.option(
    "--plan-approval/--no-plan-approval", default=None, help="Whether plans wait for you; else by the profile."
)
@click.option("--land/--no-land", default=None, help="Whether work that passes its tests lands; else by the profile.")
@click.option("--cost-limit", type=_dollars, metavar="DOLLARS", help="What the run may spend; 0 is no limit.")
@flag("--until-empty", "Stop once nothing more can be started or landed.")
@flag("--detach", "Run in the background, as the board does. A runner that runs takes the new flags.")
@trust_flag
@pass_invocation
def run_command(
    call: Invocation,
    *,
    agents: int | None,
    plan_approval: bool | None,
    land: bool | None,
    cost_limit: float | None,
    until_empty: bool,
    detach: bool,
    trust: bool,
) -> None:
    """Work through the queue, each task in a worktree of its own."""
    from ...workflow.queue.runner import QueueRunner  # The other commands of the queue need none of the lifecycle.

    asker = TerminalAsker(trust=trust)
    request = control.RunRequest(
        agents, None if plan_approval is None else not plan_approval, land, cost_limit, until_empty
    )
    if detach:
        runner = control.start_runner(call.context, asker, request)
        say(f"{wording.terms_text(call.read())} Its runner is process {runner.pid}.")
        return
    control.prepare_run(call.context, asker)
    stop = threading.Event()

    def stop_soon(number: int, frame: object) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)  # A second signal does not wait for the runner to tidy up.

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop_soon)
    QueueRunner(call.context, lambda text: say(f"{time.strftime('%H:%M:%S')} {text}")).run(request, stop)
    say("")
    print_lines(wording.report_lines(read_outlook(call.context, call.read())))
