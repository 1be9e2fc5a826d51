"""The commands for the morning after: report and revert."""

import time

import click

from ...store.clock import parse_duration, stamp
from ...store.state.last_look import LastLook
from ...store.styled_text import BLANK, Tone, line, muted
from ...workflow.asking import YES, Topic
from ...workflow.land.revert import revert, revert_question
from ...workflow.queue import report as reports
from .invocation import Invocation, command, flag, json_flag, pass_invocation, task_argument, trust_flag
from .task_shapes import work_record
from .terminal import TerminalAsker, answer_if, print_json, print_lines, say


def _open_json(item: reports.OpenItem) -> dict[str, object]:
    return {"task": item.task, "title": item.title, "reason": item.says[0]}


@command("report")
@click.option("--since", metavar="TIME", help="Go back this far instead, such as 12h or 7d.")
@json_flag
@pass_invocation
def report_command(call: Invocation, since: str | None, as_json: bool) -> None:
    """Show what has landed since you last looked, and what needs you."""
    start = LastLook(max(1, time.time() - parse_duration(since))) if since else None
    report = reports.read_report(call.context, call.read(ask_origin=True), start)
    if as_json:
        landed, archived = (
            [{"task": each.task.id, "title": each.task.title, "record": work_record(each.record)} for each in group]
            for group in (report.landed, report.only_archived)
        )
        open_items = {"needs_you": report.needs_you, "at_work": report.at_work}
        rest = {name: list(map(_open_json, items)) for name, items in open_items.items()}
        print_json(
            {"since": stamp(report.since), "landed": landed, "archived": archived, **rest, "queued": report.queued}
        )
        return
    if report.landed:
        hint = "`aitboard diff ID` shows what a task landed, and `aitboard revert ID` takes it back."
    else:
        hint = "`aitboard report --since 7d` goes further back."
    title = line(("Report ", Tone.STRONG), (reports.since_text(report), Tone.MUTED))
    print_lines([title, *reports.report_lines(report, 100, on_board=False), BLANK, muted(hint)])
    if not since:
        reports.note_as_read(call.context, report)


@command("revert")
@task_argument()
@click.option("--reason", metavar="TEXT", default="", help="Why, for the task's record and its next agent.")
@flag("--yes", "Do not ask first.")
@trust_flag
@pass_invocation
def revert_command(call: Invocation, task_id: str, reason: str, yes: bool, trust: bool) -> None:
    """Take a task's landed work back out, if the tests pass without it, and reopen the task."""
    asker = TerminalAsker({Topic.REVERT: answer_if(yes)}, trust=trust)
    agreed = asker.ask(revert_question(call.read(), task_id)) == YES
    say(revert(call.context, asker, task_id, reason) if agreed else f"t{task_id} stays landed.")
