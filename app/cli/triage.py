"""The `triage` command lists tasks by how stale they are."""

from ...checks.staleness import report
from ...checks.staleness.gather import check_staleness
from ...checks.staleness.result import StaleFinding, Staleness
from ...store.styled_text import line
from .invocation import Invocation, command, json_flag, pass_invocation
from .terminal import print_json, print_lines


def staleness_json(result: Staleness) -> dict[str, object]:
    return {
        "task": result.task,
        "grade": result.grade.value,
        "score": result.score,
        "findings": [_finding_json(finding) for finding in result.findings],
        "summary": report.headline(result),
        "since": result.since and result.since.id,
        "checked": result.checked,
    }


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
@json_flag
@pass_invocation
def triage_command(call: Invocation, as_json: bool) -> None:
    """List the tasks that have gone stale, the worst first."""
    snapshot = call.read()
    results = report.worst_first(check_staleness(call.context.code, snapshot, snapshot.backlog.tasks.values()).values())
    if as_json:
        print_json([staleness_json(result) for result in results])
    else:
        print_lines(line(f"t{each.task} ", report.grade_label(each), f" {report.headline(each)}") for each in results)
