"""The commands that list, show, make and change tasks."""

import sys
from pathlib import Path
from typing import Any

import click

from ...store.errors import FormatError
from ...store.files import decode, read_text
from ...store.formats.backlog import Backlog, Entry
from ...store.formats.task import Level, Problem, Status, Task
from ...store.styled_text import BLANK, Line, Tone, heading, line, muted, task_names
from ...store.text import comma_list, fold, visible_lines
from ...workflow.tasks.create import NewTask, create, create_draft, finalize
from ...workflow.tasks.details import details
from ...workflow.tasks.editing import Edit, edit_task
from . import shapes
from .invocation import Invocation, command, flag, json_flag, pass_invocation, task_argument
from .terminal import TerminalAsker, print_json, print_lines, say

_STATUS = click.Choice([status.value for status in Status], case_sensitive=False)
_LEVEL = click.Choice([level.value for level in Level], case_sensitive=False)
_commit_flag = flag("--commit", "Commit the change, and nothing else that is staged.")


def _body(text: str | None, file: str | None) -> str | None:
    if text is not None and file is not None:
        raise click.UsageError("Give the description as text or as a file, not both.")
    if file == "-":
        return decode(sys.stdin.buffer.read())[0]
    try:
        return text if file is None else read_text(Path(file), follow=True)
    except FormatError as error:
        raise error.at(file) from None


def _fail_if_uncommitted(asker: TerminalAsker) -> None:
    """The edit stays and the cause has been given, but a script that asked for a commit must hear that it has none."""
    if asker.warned:
        raise SystemExit(1)


def _row(backlog: Backlog, entry: Entry) -> Line:
    if isinstance(entry, Problem):
        return line((f"{'problem':<9} ", Tone.BAD), str(entry))
    waits = backlog.waits_on(entry)
    return line(
        (f"t{entry.id:<8} " if entry.id else f"{entry.path} ", Tone.ACCENT),
        f"{entry.status:<13}{entry.priority:<7}{entry.title}",
        (f"  waits on {task_names(waits)}" if waits else "", Tone.WARN),
    )


@command("ls")
@click.option("--status", "statuses", multiple=True, metavar="STATUS", help="Only these; repeat it or write a,b.")
@click.option("--label", "--labels", "labels", multiple=True, metavar="LABEL", help="Only tasks with any of these.")
@click.option("--type", "types", multiple=True, metavar="TYPE", help="Only these issue types.")
@flag("--drafts", "List the drafts instead.")
@json_flag
@pass_invocation
def ls_command(call: Invocation, drafts: bool, as_json: bool, **filters: tuple[str, ...]) -> None:
    """List the live tasks in pick order, then any problem files."""
    statuses = {Status(_STATUS.convert(text, None, None)) for text in comma_list(*filters["statuses"])}
    backlog = call.read().backlog
    labels, types = ({fold(text) for text in comma_list(*filters[name])} for name in ("labels", "types"))

    def wanted(task: Task) -> bool:
        labelled = not labels or not labels.isdisjoint(map(fold, task.labels))
        return labelled and (not statuses or task.status in statuses) and (not types or task.issue_type in types)

    entries: list[Entry] = [*filter(wanted, backlog.drafts if drafts else backlog.in_pick_order())]
    if not (drafts or statuses or labels or types):
        entries += backlog.problems
    if as_json:
        print_json([shapes.entry(backlog, entry) for entry in entries])
    elif entries:
        print_lines(_row(backlog, entry) for entry in entries)
    else:
        set_up = (call.reader.project.root / "aitasks").exists()
        first = "" if set_up else "`aitboard init` sets the project up, and "
        print_lines([muted(f"Nothing to list. {first}`aitboard create --name NAME` makes a task.")], err=True)


@command("show")
@task_argument()
@json_flag
@pass_invocation
def show_command(call: Invocation, task_id: str, as_json: bool) -> None:
    """Show a task, its relatives, its conclusions and its plan."""
    snapshot = call.read()
    backlog = snapshot.backlog
    task = backlog.require(task_id)
    found = details(call.context, snapshot, task)
    if as_json:
        more = {
            "assigned_to": task.assigned_to or None,
            "file_references": [reference.typed for reference in task.references],
            "verifies": task.verifies,
            "premise_baseline": task.baseline or None,
            "waits_on": backlog.waits_on(task),
            "waiting_on_it": [other.id for other in backlog.waiting_for(task)],
            "children": [child.id for child in backlog.children(task.id)],
            "description": found.description.replace("\r\n", "\n").strip(),
            "plan": found.plan.path if found.plan else None,
        }
        print_json({**shapes.entry(backlog, task), **more})
        return
    print_lines([line((f"t{task.id} {task.title}", Tone.STRONG)), *found.facts, BLANK])
    print_lines(map(line, visible_lines(found.description.strip())))
    if found.plan:
        print_lines([*heading("Plan"), *found.plan_facts, BLANK, *map(line, visible_lines(found.plan.body.strip()))])


@command("create")
@click.option("--name", help="The title; the file is named after it.")
@click.option("--desc", "--description", help="The description.")
@click.option("--desc-file", type=click.Path(allow_dash=True), help="Read the description from a file, or - for input.")
@click.option("--priority", type=_LEVEL, default="medium")
@click.option("--effort", type=_LEVEL, default="medium")
@click.option("--type", "issue_type", default="", help="One of task_types.txt. Default feature.")
@click.option("--status", type=_STATUS, default="Ready")
@click.option("--labels", multiple=True, metavar="A,B")
@click.option("--deps", multiple=True, metavar="IDS", help="The tasks that it waits on.")
@click.option("--parent", default="", metavar="ID", help="Make it a child of this task.")
@click.option("--file-ref", multiple=True, metavar="PATH[:N-M]", help="A file to watch; repeats. Stamps a baseline.")
@click.option("--verifies", multiple=True, metavar="IDS", help="Watch these tasks' files. Stamps a baseline.")
@click.option("--followup-of", default="", metavar="ID", help="Join that task's topic.")
@flag("--draft", "Make a draft, which has no id yet.")
@click.option("--finalize", "draft_file", type=click.Path(), help="Give this draft its id.")
@flag("--finalize-all", "Give every draft its id.")
@_commit_flag
@flag("--batch", "Without --commit, the same as --draft.")
@pass_invocation
def create_command(call: Invocation, commit: bool, **given: Any) -> None:
    """Make a task or a draft, and print its path."""
    if [given["name"] is not None, given["draft_file"] is not None, given["finalize_all"]].count(True) != 1:
        raise click.UsageError("Give one of --name, --finalize and --finalize-all.")
    if given["draft"] and commit:
        raise click.UsageError("A draft is not committed: give either --draft or --commit.")
    context, asker = call.context, TerminalAsker(reserved=True)
    if given["name"] is None:
        backlog = call.reader.read_tasks_only().backlog
        every = [entry.path for entry in (*backlog.drafts, *backlog.problems) if entry.path.startswith("aitasks/new/")]
        for draft in every if given["finalize_all"] else [given["draft_file"]]:
            say(finalize(context, asker, draft, commit=commit))
        _fail_if_uncommitted(asker)
        return
    new = NewTask(
        name=given["name"],
        description=_body(given["desc"], given["desc_file"]) or "",
        priority=Level(given["priority"]),
        effort=Level(given["effort"]),
        issue_type=given["issue_type"],
        status=Status(given["status"]),
        labels=comma_list(*given["labels"]),
        depends=comma_list(*given["deps"]),
        parent=given["parent"],
        references=given["file_ref"],
        verifies=comma_list(*given["verifies"]),
        followup_of=given["followup_of"],
    )
    as_draft = given["draft"] or (given["batch"] and not commit)
    say(create_draft(context, new) if as_draft else create(context, asker, new, commit=commit))
    _fail_if_uncommitted(asker)


@command("update")
@task_argument()
@click.option("--status", type=_STATUS)
@click.option("--priority", type=_LEVEL)
@click.option("--effort", type=_LEVEL)
@click.option("--type", "issue_type")
@click.option("--deps", metavar="IDS", help="Replace what it waits on.")
@click.option("--labels", metavar="A,B", help="Replace the labels.")
@click.option("--add-label", multiple=True)
@click.option("--remove-label", multiple=True)
@click.option("--description", "--desc", help="Replace the description.")
@click.option("--desc-file", type=click.Path(allow_dash=True), help="Replace it from a file, or - for input.")
@click.option("--assigned-to", metavar="EMAIL")
@click.option("--verifies", metavar="IDS")
@click.option("--file-ref", multiple=True, metavar="PATH[:N-M]", help="Add a file reference; repeats.")
@click.option("--remove-file-ref", multiple=True, metavar="PATH[:N-M]")
@click.option("--premise-baseline", metavar="COMMIT", help='A full commit id, or "" to opt out.')
@click.option("--boardcol", metavar="COLUMN")
@click.option("--boardidx", type=click.IntRange(-(10**17), 10**17), metavar="INTEGER")
@_commit_flag
@click.option("--batch", is_flag=True, expose_value=False, help="Accepted, and changes nothing.")
@pass_invocation
def update_command(call: Invocation, task_id: str, commit: bool, **given: Any) -> None:
    """Change a task's fields, and no other line of its file."""

    def listed(name: str) -> list[str] | None:
        return None if given[name] is None else comma_list(given[name])

    if all(value in (None, ()) for value in given.values()):
        raise click.UsageError("Give at least one field to change.")
    edit = Edit(
        status=given["status"] and Status(given["status"]),
        priority=given["priority"] and Level(given["priority"]),
        effort=given["effort"] and Level(given["effort"]),
        issue_type=given["issue_type"],
        depends=listed("deps"),
        verifies=listed("verifies"),
        labels=listed("labels"),
        add_labels=comma_list(*given["add_label"]),
        remove_labels=comma_list(*given["remove_label"]),
        add_references=given["file_ref"],
        remove_references=given["remove_file_ref"],
        assigned_to=given["assigned_to"],
        baseline=given["premise_baseline"],
        column=given["boardcol"],
        position=given["boardidx"],
        description=_body(given["description"], given["desc_file"]),
    )
    asker = TerminalAsker(reserved=True)
    say(edit_task(call.context, asker, task_id, edit, commit=commit).path)
    _fail_if_uncommitted(asker)
