"""The commands that check: premise, admission, assess, next and test-in-flight; and release-old."""

import contextlib
from collections.abc import Iterable
from functools import cache

import click

from ...checks.admission import report as admission_report
from ...checks.admission.assess import assess, assessment_lines
from ...checks.admission.suggest import suggest, suggestion_lines
from ...checks.staleness import premise_report as premise_report
from ...checks.staleness.gather import check_staleness
from ...checks.staleness.premise_facts import check_premise, check_premises
from ...checks.staleness.premise_result import Decision, Premise, Skip
from ...checks.staleness.report import staleness_lines
from ...store.errors import Refused
from ...store.formats.ids import id_order
from ...store.formats.task import Status
from ...store.styled_text import BLANK, Tone, heading, line
from ...workflow.asking import Topic
from ...workflow.flight.outside_threats import flight_test_lines
from . import porcelain, shapes
from .invocation import Invocation, command, flag, json_flag, pass_invocation, task_argument, tasks_argument, trust_flag
from .terminal import TerminalAsker, answer_if, print_json, print_lines, say
from .triage import redundant, staleness_json

_porcelain_flag = flag("--porcelain", "Print KEY:field|field lines.", "as_lines")


def _require_one_of_each(task_id: str | None, every: bool, as_json: bool, as_lines: bool) -> None:
    if bool(task_id) == every:
        raise click.UsageError("Give either an ID or --all.")
    if as_json and as_lines:
        raise click.UsageError("Give either --json or --porcelain.")


def _print_blocks(blocks: Iterable[tuple[str, Iterable[str]]], *, named: bool) -> None:
    for task, lines in blocks:
        click.echo("\n".join([*([f"TASK:{task}"] if named else []), *lines]))


@command("premise")
@task_argument(required=False)
@flag("--all", "Check every live task.", "every")
@json_flag
@_porcelain_flag
@pass_invocation
def premise_command(call: Invocation, task_id: str | None, every: bool, as_json: bool, as_lines: bool) -> None:
    """Say whether the code has moved under a task."""
    _require_one_of_each(task_id, every, as_json, as_lines)
    snapshot, code = call.read(), call.context.code
    view = staleness = None
    if task_id:
        from ...workflow.backlog.opt_in import (
            inferred_view,
            may_adopt,  # A run over every task never needs it.
        )

        task = snapshot.backlog.require(task_id)
        results = [check_premise(code, snapshot.code_head, task)]
        if not as_lines and task.status not in (Status.DONE, Status.FOLDED):
            staleness = check_staleness(code, snapshot, [task])[task.id]
        # The inferred view is an extra, and the verdict stands without it.
        with contextlib.suppress(Refused, OSError):
            view = inferred_view(call.context, snapshot, task) if may_adopt(results[0]) and not as_lines else None
    else:
        found = check_premises(code, snapshot.code_head, snapshot.backlog.tasks.values())
        for problem in snapshot.backlog.problems:
            if problem.id:
                found[problem.id] = Premise(problem.id, Decision.SKIP, str(problem), Skip.UNREADABLE)
        results = [found[id] for id in sorted(found, key=id_order)]
    if as_json:
        listed = list(map(shapes.premise, results))
        extras = {"inferred": view and shapes.inferred(view), "staleness": staleness and staleness_json(staleness)}
        print_json(listed if every else listed[0] | extras)
    elif as_lines:
        _print_blocks(((each.task, porcelain.premise_lines(each)) for each in results), named=every)
    elif every:
        print_lines(
            line(f"t{r.task:<8} ", (f"{r.decision:<10}", premise_report.label(r)[1]), premise_report.headline(r))
            for r in results
        )
    else:
        result = results[0]
        print_lines([line(f"t{result.task} ", (result.decision, premise_report.label(result)[1]))])
        print_lines([*staleness_lines(staleness), BLANK] if staleness else [])
        print_lines(premise_report.premise_lines(result))
        if view:
            print_lines([*heading("Inferred from its description"), *premise_report.inferred_lines(view)])


@command("admission")
@task_argument(required=False)
@flag("--all", "Check every task that is Ready or in flight.", "every")
@json_flag
@_porcelain_flag
@pass_invocation
def admission_command(call: Invocation, task_id: str | None, every: bool, as_json: bool, as_lines: bool) -> None:
    """Say whether another task is about to edit the same files."""
    _require_one_of_each(task_id, every, as_json, as_lines)
    snapshot = call.read(ask_origin=True)
    tasks = snapshot.backlog.tasks
    here = {*tasks, *(problem.id for problem in snapshot.backlog.problems)}
    live = {id for id, task in tasks.items() if task.status is Status.READY} | here.intersection(snapshot.in_flight)
    ids = [snapshot.backlog.require(task_id).id] if task_id else sorted(live, key=id_order)
    results = list(call.context.admission.check_many(snapshot, ids))
    if as_json or not (every or as_lines):
        results = call.context.admission.with_likely_files(snapshot, results)

    @cache
    def tasks_touching(path: str) -> int:
        history = call.context.code.history(snapshot.code_head)
        return len({task for number in history.touching(path) for task in history.commit(number).tasks})

    if as_json:
        print_json(list(map(shapes.admission, results)) if every else shapes.admission(results[0]))
    elif as_lines:
        _print_blocks(((each.task, porcelain.admission_lines(each, tasks_touching)) for each in results), named=every)
    elif every:
        print_lines(
            line(f"t{r.task:<8} ", (f"{r.verdict:<15}", admission_report.TONES[r.verdict]), admission_report.display(r))
            for r in results
        )
    else:
        result = results[0]
        verdict = line(f"t{result.task} ", (result.verdict, admission_report.TONES[result.verdict]))
        print_lines([verdict, *admission_report.admission_lines(result, most=len(result.overlaps))])


@command("assess")
@task_argument()
@json_flag
@pass_invocation
def assess_command(call: Invocation, task_id: str, as_json: bool) -> None:
    """Grade how near each task in flight is to this one."""
    snapshot = call.read(ask_origin=True)
    result = assess(call.context.admission, snapshot, snapshot.backlog.require(task_id))
    if as_json:
        print_json(shapes.assessment(result))
    else:
        print_lines([line((f"Pre-claim assessment of t{task_id}", Tone.STRONG)), *assessment_lines(result)])


@command("next")
@click.argument("number", metavar="[N]", required=False, type=click.IntRange(1))
@click.option("-n", "--count", type=click.IntRange(1), default=3, help="How many to suggest; the same as N. Default 3.")
@json_flag
@pass_invocation
def next_command(call: Invocation, number: int | None, count: int, as_json: bool) -> None:
    """Suggest tasks to start that have no known conflict."""
    snapshot = call.read(ask_origin=True)
    suggestions = suggest(call.context.admission.survey(snapshot), number or count, redundant(call, snapshot))
    if as_json:
        print_json(list(map(shapes.suggestion, suggestions)))
    else:
        print_lines(suggestion_lines(suggestions))


@command("release-old")
@tasks_argument("only")
@flag("--yes", "Do not ask first.")
@flag("--list", "Only list them.", "only_list")
@json_flag
@pass_invocation
def release_old_command(call: Invocation, only: list[str], yes: bool, only_list: bool, as_json: bool) -> None:
    """Release claims that are over 14 days old, and keep their work."""
    from ...workflow.finish import old_claims  # The checks never need the steps of an abort.

    if only_list:
        result = old_claims.OldClaimsRelease(old_claims.old_claims(call.read(ask_origin=True), only))
    else:
        asker = TerminalAsker({Topic.OLD_CLAIMS: answer_if(yes)}, reserved=as_json)
        result = old_claims.release_old_claims(call.context, asker, only)
    if as_json:
        print_json([shapes.old_claim(claim, claim.task in result.released) for claim in result.found])
    elif only_list and result.found:
        print_lines(map(old_claims.claim_line, result.found))
    elif not result.refused:
        say(old_claims.release_text(result))
    if result.refused:
        raise Refused(old_claims.release_text(result))


@command("test-in-flight")
@trust_flag
@json_flag
@pass_invocation
def test_in_flight_command(call: Invocation, trust: bool, as_json: bool) -> None:
    """Test the base merged with all finished work in flight."""
    from ...workflow.flight import joint_tests  # The checks never need the test runner.

    result = joint_tests.run_joint_tests(call.context, TerminalAsker(trust=trust, reserved=as_json))
    if as_json:
        print_json(shapes.flight_tests(result))
    else:
        print_lines(flight_test_lines(result))
