"""These commands import the tasks of another tracker."""

import sys
from pathlib import Path

import click

from ...store.formats.task import Status
from ...store.styled_text import BLANK, Tone, line, muted
from ...store.trackers import backlog_md, beads, checklist, github, task_master
from ...store.trackers.exports import MAX_EXPORT, export_text
from ...store.trackers.incoming import IncomingBacklog, Tracker, joined
from ...workflow.backlog import import_lines
from ...workflow.backlog.dependencies import find_cycles
from ...workflow.backlog.importing import ImportResult, import_tasks, preview_import
from .backlog import undoable_if_typed, warn_of_cycles
from .invocation import Group, Invocation, flag, json_flag, pass_invocation
from .shapes import Json
from .terminal import TerminalAsker, print_json, print_lines


@click.group("import", cls=Group)
def import_command() -> None:
    """Bring in the tasks of another tracker. A second run adds only what is new."""


def _add_command(tracker: Tracker, metavar: str, help: str) -> None:
    @import_command.command(tracker.command, help=help)
    @click.argument("paths", metavar=metavar, nargs=-1, type=click.Path(path_type=Path, allow_dash=True))
    @flag("--dry-run", "Show what would be imported, and write nothing.")
    @json_flag
    @pass_invocation
    def _(call: Invocation, paths: tuple[Path, ...], dry_run: bool, as_json: bool) -> None:
        root = call.reader.project.root
        if tracker is github.TRACKER and paths == (Path("-"),):
            source = github.parse_issues(export_text(sys.stdin.buffer.read(MAX_EXPORT + 1), "the input"), "the input")
        else:
            # A path counts from where the command is typed, or else from the top of the project.
            places = [path if path.exists() else root / path for path in paths]
            source = joined([tracker.read(root, place) for place in places or [None]])
        _import(call, source, dry_run=dry_run, as_json=as_json)


_add_command(backlog_md.TRACKER, "[DIR]", "Import this project's Backlog.md folder, or the one in DIR.")
_add_command(beads.TRACKER, "[FILE]", "Import the issues of beads, from .beads/issues.jsonl or FILE.")
_add_command(task_master.TRACKER, "[FILE]", "Import every tag of task-master, from its tasks.json or FILE.")
_add_command(
    checklist.TRACKER,
    "[FILE]...",
    "Import Markdown checklists. With no FILE: TODO.md, and the task lists of spec-kit, OpenSpec and Kiro.",
)
_add_command(
    github.TRACKER,
    "[FILE]",
    "Import GitHub issues. It runs gh, or reads the JSON of `gh issue list` from FILE, or from the input if FILE is -.",
)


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
