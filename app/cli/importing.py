"""These commands import the tasks of another tracker."""

import sys
from pathlib import Path

import click

from ...store.formats.task import Status
from ...store.styled_text import BLANK, Tone, line, muted
from ...store.trackers.backlog_md import read_backlog_md
from ...store.trackers.github_issues import read_issues
from ...store.trackers.incoming import IncomingBacklog
from ...workflow.backlog import import_lines
from ...workflow.backlog.dependencies import find_cycles
from ...workflow.backlog.github_import import issues_from_file, issues_from_gh
from ...workflow.backlog.importing import ImportResult, import_tasks, preview_import
from .backlog import undoable_if_typed, warn_of_cycles
from .invocation import Group, Invocation, flag, json_flag, pass_invocation
from .shapes import Json
from .terminal import TerminalAsker, print_json, print_lines

_dry_run_flag = flag("--dry-run", "Show what would be imported, and write nothing.")


@click.group("import", cls=Group)
def import_command() -> None:
    """Bring in the tasks of Backlog.md or the issues of GitHub. A second run adds only what is new."""


@import_command.command("backlog-md")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@_dry_run_flag
@json_flag
@pass_invocation
def backlog_md_command(call: Invocation, folder: Path | None, dry_run: bool, as_json: bool) -> None:
    """Import this project's Backlog.md folder, or the one in DIR. The folder is left as it is."""
    _import(call, read_backlog_md(call.reader.project.root, folder), dry_run=dry_run, as_json=as_json)


@import_command.command("github")
@click.argument("file", metavar="[FILE]", required=False, type=click.Path(allow_dash=True))
@_dry_run_flag
@json_flag
@pass_invocation
def github_command(call: Invocation, file: str | None, dry_run: bool, as_json: bool) -> None:
    """Import GitHub issues from the JSON of `gh issue list`, in FILE or - for input. With no FILE it runs gh."""
    if file is None:
        source = issues_from_gh(call.reader.project.root)
    else:
        source = read_issues(sys.stdin.buffer.read(), "the input") if file == "-" else issues_from_file(Path(file))
    _import(call, source, dry_run=dry_run, as_json=as_json)


def _import(call: Invocation, source: IncomingBacklog, *, dry_run: bool, as_json: bool) -> None:
    asker = TerminalAsker(reserved=True)
    with undoable_if_typed(call.context, f"the import from {source.tracker}"):
        result = preview_import(call.context, source) if dry_run else import_tasks(call.context, asker, source)
    if as_json:
        print_json(_shape(result))
    else:
        last = [muted("Nothing was written.")] if dry_run else import_lines.next_step(result, "`aitboard triage`")
        report = [*import_lines.task_lines(result), *import_lines.gap_lines(result)]
        print_lines([*report, *([BLANK] if report else []), line((import_lines.summary(result), Tone.STRONG)), *last])
    if ids := {each.id for each in result.tasks if each.id}:
        warn_of_cycles(cycle for cycle in find_cycles(call.reader.read_tasks_only().backlog) if ids & {*cycle.ids})
    if asker.warned:
        raise SystemExit(1)


def _shape(result: ImportResult) -> Json:
    return {
        "source": result.plan.tracker,
        "dry_run": result.dry_run,
        "imported": [
            {
                "id": each.id or None,
                "path": each.path or None,
                "title": each.task.title,
                "source_id": each.task.name,
                "origin": each.task.origin,
                "archived": each.task.status is Status.DONE,
            }
            for each in result.tasks
        ],
        "imported_before": result.plan.unchanged,
        "unmapped": [{"what": gap.what, "where": gap.where, "left_out": gap.left_out} for gap in result.plan.gaps],
    }
