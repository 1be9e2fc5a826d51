"""The `audit` command has an agent read doubtful tasks against the code."""

import click

from ...checks.staleness.opinions import opinion_lines, rewrite_lines
from ...store.errors import Refused
from ...store.formats.backlog import read_description
from ...store.styled_text import BLANK, Line, Tone, line, muted
from ...workflow.asking import Topic
from ...workflow.triage.audit import DEFAULT_LIMIT, Audited, accept_rewrites, audit, reject_rewrites
from ...workflow.triage.rulings import task_list
from .invocation import Invocation, command, flag, json_flag, pass_invocation, tasks_argument, trust_flag
from .terminal import TerminalAsker, answer_if, print_json, print_lines, say
from .triage import opinion_json


@command("audit")
@tasks_argument("ids")
@click.option(
    "--limit", type=click.IntRange(1), metavar="N", help=f"Send at most N tasks; with no ID, {DEFAULT_LIMIT}."
)
@click.option("--agent", default="", metavar="NAME", help="The agent to ask; else the project's.")
@flag("--accept", "Give these tasks the descriptions that their audits proposed.")
@flag("--reject", "Drop the rewrites that were proposed for these tasks.")
@flag("--yes", "Send the tasks without being asked.")
@trust_flag
@json_flag
@pass_invocation
def audit_command(
    call: Invocation,
    ids: list[str],
    limit: int | None,
    agent: str,
    accept: bool,
    reject: bool,
    yes: bool,
    trust: bool,
    as_json: bool,
) -> None:
    """Have an agent read the most doubtful tasks, or these, against the code. It changes nothing."""
    asker = TerminalAsker({Topic.AUDIT: answer_if(yes)}, trust=trust, reserved=as_json)
    if accept or reject:
        if (accept and reject) or not ids:
            raise click.UsageError("Give either --accept or --reject, and the ID of at least one task.")
        ruled = (accept_rewrites if accept else reject_rewrites)(call.context, asker, ids)
        if as_json:
            print_json({"decision": "accept" if accept else "reject", "tasks": list(ruled.tasks)})
        else:
            say(ruled)
        return
    outcomes: list[Audited] = []
    for outcome in audit(call.context, asker, ids, limit, agent):
        outcomes.append(outcome)
        print_lines([] if as_json else _outcome_lines(call, outcome))
    if as_json:
        print_json(list(map(_outcome_json, outcomes)))
    elif not outcomes:
        say("No task was sent.")
    if failed := [outcome for outcome in outcomes if outcome.problem]:
        raise Refused(f"no verdict was stored for {task_list([each.task for each in failed])}: {failed[0].problem}")


def _outcome_json(outcome: Audited) -> dict[str, object]:
    opinion = opinion_json(outcome.opinion) if outcome.opinion else {"verdict": None}
    return {"task": outcome.task, **opinion, "reused": outcome.reused, "problem": outcome.problem or None}


def _outcome_lines(call: Invocation, outcome: Audited) -> list[Line]:
    task, opinion = call.reader.read_tasks_only().backlog.tasks.get(outcome.task), outcome.opinion
    cost = "already audited, so not sent" if outcome.reused else str(outcome.usage or "")
    title = task.title if task else "", Tone.STRONG
    lines = [BLANK, line((f"t{outcome.task} ", Tone.ACCENT), title, (f"  ({cost})" if cost else "", Tone.MUTED))]
    lines += opinion_lines(opinion) if opinion else []
    if outcome.problem:
        return [*lines, line((f"{'Not stored' if opinion else 'No verdict'}: {outcome.problem}", Tone.BAD))]
    if task and opinion and opinion.rewrite:
        lines += rewrite_lines(opinion, read_description(call.context.project, task))
        lines.append(muted(f"`aitboard audit --accept {task.id}` takes this rewrite, and `--reject` drops it."))
    return lines
