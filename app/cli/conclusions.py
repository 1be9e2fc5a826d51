"""The commands for standing conclusions."""

import time

import click

from ...checks import conclusions
from ...store.formats.conclusions import Conclusion
from ...store.snapshot import Snapshot
from ...store.styled_text import BLANK, Tone, line, muted
from ...store.text import fold
from ...workflow import conclude
from . import shapes
from .invocation import TAKES_TEXT, Group, Invocation, flag, json_flag, pass_invocation, trust_flag
from .terminal import TerminalAsker, print_json, print_lines, say


@click.group("conclusion", cls=Group)
def conclusion_command() -> None:
    """Record a decision, and learn whether it still stands."""


def _read(call: Invocation) -> Snapshot:
    snapshot = call.read()
    print_lines((line((f"aitboard: warning: {each}", Tone.WARN)) for each in snapshot.conclusions.problems), err=True)
    return snapshot


@conclusion_command.command("record")
@click.option("--subject", required=True, help="The question. A newer record supersedes one with the same subject.")
@click.option("--decision", required=True)
@click.option("--evidence", multiple=True, metavar="PATH", help="A committed file that it rests on; repeats.")
@click.option("--note", multiple=True, help="Evidence that is kept, but not compared; repeats.")
@click.option("--rationale", default="")
@click.option("--valid-for", default="", metavar="30d", help="How long it may be reused: s, m, h, d or w.")
@click.option("--task", default="", metavar="ID")
@json_flag
@pass_invocation
def record_command(
    call: Invocation, evidence: tuple[str, ...], note: tuple[str, ...], as_json: bool, **texts: str
) -> None:
    """Record a conclusion as of HEAD, and print its path."""
    record = conclude.record(
        call.context,
        TerminalAsker(reserved=True),
        Conclusion(head="", recorded_at=0, files=evidence, notes=note, **texts),
    )
    print_json(shapes.conclusion(record)) if as_json else say(record.path)


@conclusion_command.command("check", context_settings=TAKES_TEXT)
@click.argument("subject")
@flag("--new-evidence", "Something new is known, so it needs a review.")
@json_flag
@pass_invocation
def check_command(call: Invocation, subject: str, new_evidence: bool, as_json: bool) -> None:
    """Say whether a conclusion may be reused."""
    snapshot = _read(call)
    standing = conclusions.check_subject(snapshot, subject, time.time(), new_evidence=new_evidence)
    review = conclude.review_kind(snapshot, standing)
    if as_json:
        print_json(shapes.standing(standing, review))
    else:
        hint = [muted(f"Next: {review}, with `aitboard conclusion review SUBJECT`.")] if review else []
        print_lines([*conclusions.standing_lines(standing), *hint])


@conclusion_command.command("review", context_settings=TAKES_TEXT)
@click.argument("subject")
@flag("--new-evidence", "Review it although it stands.")
@flag("--local", "Print the material although an agent is available.")
@trust_flag
@pass_invocation
def review_command(call: Invocation, subject: str, new_evidence: bool, local: bool, trust: bool) -> None:
    """Have an agent review a conclusion, or print the material."""
    snapshot = _read(call)
    standing = conclusions.check_subject(snapshot, subject, time.time(), new_evidence=new_evidence)
    if conclude.review_kind(snapshot, standing) is conclude.Review.CONSULT and not local:
        say(conclude.consult(call.context, TerminalAsker(trust=trust), snapshot, subject, standing))
    else:
        click.echo(conclude.review_material(snapshot, subject, standing), nl=False)


@conclusion_command.command("ls")
@flag("--all", "Superseded records too.", "every")
@json_flag
@pass_invocation
def ls_command(call: Invocation, every: bool, as_json: bool) -> None:
    """List the newest conclusion on each subject, and whether it stands."""
    snapshot = _read(call)
    newest = snapshot.conclusions.standing()
    standings = [conclusions.check(snapshot, record, time.time()) for record in newest.values()]
    older = [r for r in snapshot.conclusions.records if every and newest[fold(r.subject)] is not r]
    if as_json:
        rows = [
            {**shapes.conclusion(record), "outcome": each.outcome, "reasons": each.reasons, "changed": each.changed}
            for record, each in zip(newest.values(), standings, strict=True)
        ]
        print_json([*rows, *({**shapes.conclusion(r), "outcome": None, "reasons": (), "changed": ()} for r in older)])
        return
    lines = [text for each in standings for text in (*conclusions.standing_lines(each), BLANK)]
    lines += [muted(f"superseded {record.subject}: {record.decision} ({record.path})") for record in older]
    print_lines(lines or [muted("No conclusion is recorded.")])
