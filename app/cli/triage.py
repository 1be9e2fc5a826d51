"""The `triage` command lists tasks by how stale they are, and keeps, postpones or closes them."""

import gc
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import click

from ...checks.redundancy import report as redundancy_report
from ...checks.redundancy.background import search_in_background
from ...checks.redundancy.gather import check_redundancy
from ...checks.redundancy.result import Redundancy
from ...checks.search.index import is_built
from ...checks.staleness import report
from ...checks.staleness.gather import check_staleness
from ...checks.staleness.opinions import AuditVerdict, Opinion, opinion_label, opinion_lines, standing_opinions
from ...checks.staleness.result import StaleFinding, StaleGrade, Staleness
from ...store.errors import Refused, explain
from ...store.snapshot import Snapshot
from ...store.styled_text import BLANK, Line, Tone, line, muted
from .invocation import Invocation, command, flag, json_flag, pass_invocation, tasks_argument
from .terminal import TerminalAsker, print_json, print_lines, say


def opinion_json(opinion: Opinion) -> dict[str, object]:
    return {
        "verdict": opinion.verdict.value,
        "why": opinion.why,
        "files": list(opinion.files),
        "rewrite": opinion.rewrite or None,
        "agent": opinion.agent,
    }


def staleness_json(result: Staleness, opinion: Opinion | None = None) -> dict[str, object]:
    return {
        "task": result.task,
        "grade": result.grade.value,
        "score": result.score,
        "findings": [_finding_json(finding) for finding in result.findings],
        "summary": report.headline(result),
        "since": result.since and result.since.id,
        "checked": result.checked,
        "opinion": opinion and opinion_json(opinion),
    }


def _redundancy_json(found: Redundancy) -> dict[str, object]:
    done = found.done and {
        "likely": found.done.likely,
        "commits": [commit.id for commit in found.done.commits],
        "by_id": found.done.by_id,
        "reported": found.done.reported or None,
    }
    return {"done": done, "duplicates": [each.task for each in found.duplicates]}


def _finding_json(finding: StaleFinding) -> dict[str, object]:
    return {
        "kind": finding.kind.value,
        "path": finding.path,
        "name": finding.name or None,
        "commit": finding.commit and finding.commit.id,
        "says": report.says(finding),
        "now": finding.now or None,
        "expected": finding.expected,
        "weight": finding.weight,
        "line": {"file": finding.line.file, "number": finding.line.number or None, "text": finding.line.text},
    }


@command("triage")
@tasks_argument("ids")
@flag("--stale", "List only the broken and the drifted tasks, and those that look done.")
@flag("--keep", "These tasks are still valid: count changes from the present commit.")
@flag("--postpone", "Set these tasks to Postponed.")
@flag("--close", "Archive these tasks as obsolete.")
@flag("--done", "Archive these tasks as done already.")
@click.option("--reason", metavar="TEXT", help="Why they are closed; else each one's commit or weightiest finding.")
@flag("--restore", "Put back the baselines that another tool dropped, from these tasks or from all.")
@json_flag
@pass_invocation
def triage_command(
    call: Invocation, ids: list[str], stale: bool, reason: str | None, as_json: bool, **decisions: bool
) -> None:
    """List tasks by how stale they are, the worst first. With IDs, show their findings, or decide about them."""
    chosen = [name for name, given in decisions.items() if given]
    if len(chosen) > 1:
        raise click.UsageError("Give only one of --keep, --postpone, --close, --done and --restore.")
    if reason is not None and chosen not in (["close"], ["done"]):
        raise click.UsageError("--reason goes with --close or --done.")
    if chosen and not ids and chosen != ["restore"]:
        raise click.UsageError(f"--{chosen[0]} needs the ID of at least one task.")
    if chosen:
        _decide(call, chosen[0], ids, reason, as_json)
        return
    snapshot = call.read()
    with ThreadPoolExecutor(1) as pool:
        # The first time, another process builds the search index while this one grades the tasks.
        building = None if is_built(snapshot.project) else pool.submit(redundant, call, snapshot, apart=True)
        results = _results(call, snapshot, ids)
        found = defaultdict(Redundancy, building.result() if building else redundant(call, snapshot))
    results = [each for each in results if each.is_stale or found[each.task].looks_done or not stale]
    opinions = standing_opinions(snapshot, results)
    if as_json:
        print_json([staleness_json(r, opinions.get(r.task)) | _redundancy_json(found[r.task]) for r in results])
    else:
        audits = {id: each for id, each in opinions.items() if each.verdict is not AuditVerdict.DONE}
        print_lines((_details if ids else _table)(snapshot, results, audits, found))


def _results(call: Invocation, snapshot: Snapshot, ids: list[str]) -> list[Staleness]:
    gc.disable()  # The check makes millions of objects and hardly a cycle, and this process ends soon.
    backlog = snapshot.backlog
    results = check_staleness(call.context.code, snapshot, map(backlog.require, ids) if ids else backlog.tasks.values())
    for problem in () if ids else backlog.problems:
        if problem.id:
            results.setdefault(problem.id, Staleness(problem.id, StaleGrade.UNKNOWN, reason=str(problem)))
    return report.worst_first(results.values())


def _decide(call: Invocation, decision: str, ids: list[str], reason: str | None, as_json: bool) -> None:
    from ...workflow.backlog.opt_in import restore_baselines  # A listing needs none of the workflows.
    from ...workflow.triage import rulings

    context, asker = call.context, TerminalAsker(reserved=as_json)
    if decision == "restore":
        outcome = restore_baselines(context, asker, ids)
    elif decision == "postpone":
        outcome = rulings.postpone(context, asker, ids)
    elif decision == "keep":
        outcome = rulings.keep(context, asker, _results(call, call.read(), ids))
    elif decision == "done":
        snapshot = call.read()
        found = {} if reason else redundant(call, snapshot)
        tasks = (snapshot.backlog.require(id).id for id in ids)
        outcome = rulings.close_as_done(context, asker, {id: found.get(id, Redundancy()) for id in tasks}, reason or "")
    elif reason is None:
        reasons = {result.task: report.closing_reason(result) for result in _results(call, call.read(), ids)}
        outcome = rulings.close_as_obsolete(context, asker, reasons)
    else:
        outcome = rulings.close_as_obsolete(context, asker, dict.fromkeys(ids, reason))
    if as_json:
        print_json({"decision": decision, "tasks": list(outcome.tasks)})
    else:
        say(outcome)


def redundant(call: Invocation, snapshot: Snapshot, *, apart: bool = False) -> dict[str, Redundancy]:
    """Return what the redundancy check finds. If it fails, say so, since the other checks still stand."""
    try:
        if apart:
            return search_in_background(call.context.code, snapshot, for_board=False)
        return check_redundancy(call.context.code, snapshot)
    except (Refused, OSError) as error:
        print_lines([line((f"Done and duplicate tasks were not looked for: {explain(error)}", Tone.WARN))], err=True)
        return {}


def _title(snapshot: Snapshot, id: str) -> str:
    return task.title if (task := snapshot.backlog.tasks.get(id)) else "(unreadable)"


def _details(
    snapshot: Snapshot, results: list[Staleness], opinions: Mapping[str, Opinion], found: Mapping[str, Redundancy]
) -> list[Line]:
    lines: list[Line] = []
    for result in results:
        lines += [BLANK, line((f"t{result.task} ", Tone.ACCENT), (_title(snapshot, result.task), Tone.STRONG))]
        lines += [*redundancy_report.lines(found[result.task]), *report.staleness_lines(result)]
        lines += [BLANK, *opinion_lines(opinions[result.task])] if result.task in opinions else []
    return lines[1:]


def _table(
    snapshot: Snapshot, results: list[Staleness], opinions: Mapping[str, Opinion], found: Mapping[str, Redundancy]
) -> list[Line]:
    if not results:
        return [line("No task is known to be stale." if snapshot.backlog.tasks else "There are no tasks.")]
    width = max(len(result.task) for result in results)
    lines: list[Line] = []
    for result in sorted(results, key=lambda result: not found[result.task].looks_done):
        grade, tone = report.grade_label(result)
        notes = [label] if (label := redundancy_report.label(found[result.task])) else []
        notes += [(report.headline(result), tone)] if result.is_stale else []
        notes += [opinion_label(opinions[result.task])] if result.task in opinions else []
        name = f"t{result.task:<{width}}  ", Tone.ACCENT
        spaced = ((f"  ({text})", tone) for text, tone in notes)
        lines.append(line((f"{grade:<10}", tone), name, _title(snapshot, result.task), *spaced))
        lines += [muted(report.statement(result.against[0]), width + 13)] if result.is_stale else []
    hint = "`aitboard triage ID` shows a task's findings. On the board, T goes through the stale ones."
    return [*lines, BLANK, line(*report.grade_counts(results)), muted(hint)]
