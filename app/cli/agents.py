"""The commands that look at running agents and talk to them."""

import os

import click

from ...store.clock import stamp
from ...store.errors import Refused
from ...store.formats.ids import read_id
from ...store.formats.task import Task
from ...store.state.agent_records import Usage
from ...store.state.questions import AgentQuestion
from ...store.styled_text import BLANK, Line, Tone, diff_lines, line, muted
from ...workflow.agent import pane_input, questions
from ...workflow.agent.limits import Limit
from ...workflow.agent.panes import Claim, ClaimReader
from ...workflow.agent.restart import restart
from ...workflow.asking import YES, Topic
from ...workflow.backlog.unarchive import live_or_finished
from ...workflow.flight.claim_text import question_lines
from ...workflow.flight.progress import progress_lines
from ...workflow.flight.radar import radar_lines, read_radar
from ...workflow.worktree.diffs import task_diff
from . import shapes
from .invocation import TAKES_TEXT, Invocation, command, flag, json_flag, pass_invocation, task_argument, trust_flag
from .terminal import TerminalAsker, is_attended, print_json, print_lines, say


@command("flight")
@task_argument(required=False)
@json_flag
@pass_invocation
def flight_command(call: Invocation, task_id: str | None, as_json: bool) -> None:
    """List what is in flight; with ID, its files and pane too."""
    snapshot, reader = call.read(ask_origin=True), ClaimReader()
    if task_id and task_id not in snapshot.in_flight:
        raise Refused(f"t{task_id} is not in flight: see `aitboard flight`")
    claims = [claim for claim in reader.read(snapshot) if task_id in (None, claim.task)]
    radar = read_radar(call.context, snapshot)
    found, progress = radar.collisions, radar.progress
    if snapshot.locks.error:
        print_lines(
            [line((f"There may be more: the locks are unconfirmed ({snapshot.locks.error}).", Tone.WARN))], err=True
        )
    if as_json:
        rows = [
            {
                "task": claim.task,
                "title": claim.title,
                "agent": claim.agent or None,
                "holder": claim.holder or None,
                "since": stamp(claim.since) if claim.since else None,
                "phase": claim.phase or None,
                "state": claim.state,
                "exit_code": claim.exit_code,
                "reason": claim.reason or None,
                "question": question_shape(claim.question) if claim.question else None,
                "limit": _limit_shape(claim.limit) if claim.limit else None,
                "model": claim.model or None,
                "usage": _usage_shape(claim.usage) if claim.usage else None,
                "news_waiting": claim.has_news,
                "changed": progress[claim.task].changed,
                "outside_plan": progress[claim.task].outside_plan,
                "collisions": [
                    shapes.collision(c.seen_from(claim.task)) for c in found if claim.task in (c.one, c.other)
                ],
                **shapes.threats(claim.task, progress[claim.task]),
                "pull_request": claim.pull_request or None,
                "tail": reader.tail(claim.task),
            }
            for claim in claims
        ]
        print_json(rows[0] if task_id else rows)
        return
    lines = [_claim_line(claim) for claim in claims]
    if task_id:
        lines += question_lines(claims[0].question) if claims[0].question else []
        lines += [BLANK, *progress_lines(task_id, progress[task_id], found), BLANK, *map(muted, reader.tail(task_id))]
    else:
        lines += radar_lines(radar)
    print_lines(lines or [muted("No task is known to be in flight.")])


def _usage_shape(usage: Usage) -> dict[str, object]:
    return {"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens, "cost_usd": usage.cost}


def question_shape(question: AgentQuestion) -> dict[str, object]:
    return {
        "text": question.text,
        "choices": question.choices,
        "asked_at": stamp(question.asked_at),
        "dialog": question.screen if question.dialog else None,
    }


def _limit_shape(limit: Limit) -> dict[str, object]:
    return {"kind": limit.kind, "until": stamp(limit.until) if limit.until else None}


def _claim_line(claim: Claim) -> Line:
    facts = (claim.phase, claim.agent, claim.holder, claim.usage)
    return line(
        (f"t{claim.task:<8} ", Tone.ACCENT),
        (f"{claim.state_text:<11} ", Tone.WARN if claim.needs_you else Tone.PLAIN),
        claim.title,
        ("".join(f" · {fact}" for fact in facts if fact), Tone.MUTED),
        (f" · asks: {claim.question.headline}" if claim.question else "", Tone.WARN),
        (f" · {claim.limit}" if claim.limit and claim.limit.until else "", Tone.WARN),
        (f" · {claim.reason}" if claim.reason else "", Tone.MUTED if claim.limit else Tone.BAD),
    )


@command("jump")
@task_argument()
@pass_invocation
def jump_command(call: Invocation, task_id: str) -> None:
    """Go to an agent's tmux pane."""
    if not is_attended():
        raise Refused(f"jumping needs a terminal: `aitboard flight {task_id}` prints the pane instead")
    pane_input.jump(call.reader.read(), TerminalAsker(), task_id)


@command("ask", TAKES_TEXT)
@click.argument("words", metavar="[ID] QUESTION", nargs=-1, required=True)
@click.option("--choice", "choices", metavar="TEXT", multiple=True, help="An answer to offer. It repeats.")
@json_flag
@pass_invocation
def ask_command(call: Invocation, words: tuple[str, ...], choices: tuple[str, ...], as_json: bool) -> None:
    """Ask the user a question about a task, as its agent. The answer comes as the agent's next message."""
    *named, question = words
    task = read_id(" ".join(named) or os.environ.get("AITBOARD_TASK", ""))
    if task is None or (not named and read_id(question)):
        raise click.UsageError('Give the task and one question in quotes: aitboard ask 42 "Round up?" --choice Yes')
    from ...workflow.recovery import catch_up_with_agent  # The other commands need none of the landing code.

    catch_up_with_agent(call.context, TerminalAsker(reserved=True), task)
    asked = questions.ask(call.context, task, question, choices)
    if as_json:
        print_json({"task": asked.task, "display": str(asked)})
    else:
        say(asked)


@command("answer", TAKES_TEXT)
@task_argument()
@click.argument("text")
@trust_flag
@pass_invocation
def answer_command(call: Invocation, task_id: str, text: str, trust: bool) -> None:
    """Answer an agent's question, in words or by a choice's number, and resume the agent."""
    say(questions.answer(call.context, TerminalAsker(trust=trust), task_id, text))


@command("send", TAKES_TEXT)
@task_argument()
@click.argument("text")
@flag("--force", "Type it even into a dialog or after a half-typed prompt.")
@pass_invocation
def send_command(call: Invocation, task_id: str, text: str, force: bool) -> None:
    """Type a message to an agent."""
    asker = TerminalAsker({Topic.DIALOG: YES if force else None})
    say(str(pane_input.send_line(call.reader.read(), asker, task_id, text)))


@command("diff")
@task_argument()
@pass_invocation
def diff_command(call: Invocation, task_id: str) -> None:
    """Show all that a task has changed, committed or not, or what it landed."""
    snapshot = call.read()
    found = live_or_finished(snapshot, task_id)
    if isinstance(found, Task):
        patch = task_diff(call.context, snapshot, found.id)
    elif found.record:
        from ...workflow.land.revert import landed_diff  # The other commands here need none of landing.

        patch = landed_diff(snapshot.project.git, task_id, found.record)
    else:
        raise Refused(f"t{task_id} is archived with no record of its work: see `git log --grep '(t{task_id})'`")
    print_lines(diff_lines(patch) if patch else [muted(f"t{task_id} has changed no file.")], err=not patch)


@command("restart")
@task_argument()
@click.option("--agent", default="", metavar="NAME", help="Another agent than last time.")
@trust_flag
@flag("--force", "Replace an agent that is running, or take over someone else's lock.")
@flag("--fresh", "Start a new conversation instead of resuming the last.")
@pass_invocation
def restart_command(call: Invocation, task_id: str, agent: str, trust: bool, force: bool, fresh: bool = False) -> None:
    """Start a task's agent again, resuming its conversation."""
    say(str(restart(call.context, TerminalAsker(trust=trust), task_id, agent, force=force, fresh=fresh)))
