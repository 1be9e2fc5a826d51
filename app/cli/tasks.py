"""These commands list, show, make and change tasks."""

import sys
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from ...store.errors import FormatError
from ...store.files import decode, read_text
from ...store.formats.backlog import Backlog, Entry, read_entry
from ...store.formats.descriptions import DescriptionReader
from ...store.formats.task import Level, Problem, Status, Task
from ...store.layout import DRAFTS
from ...store.styled_text import BLANK, Line, Tone, heading, line, muted, task_names
from ...store.text import comma_list, fold, visible_lines
from ...workflow.backlog.create import NewTask, create, create_draft, finalize
from ...workflow.backlog.dependencies import cycle_through
from ...workflow.backlog.details import details, finished_details
from ...workflow.backlog.editing import Edit, edit_tasks
from ...workflow.backlog.unarchive import live_or_finished
from ...workflow.kanban.filtering import Filter
from ...workflow.kanban.finished_search import FinishedSearch, finished_line
from ...workflow.live.state import LiveState
from . import shapes, task_shapes
from .backlog import undoable_if_typed, warn_of_cycles
from .invocation import Invocation, command, flag, json_flag, pass_invocation, task_argument, tasks_argument
from .terminal import TerminalAsker, print_json, print_lines, say

_STATUS = click.Choice([status.value for status in Status], case_sensitive=False)
_LEVEL = click.Choice([level.value for level in Level], case_sensitive=False)
_commit_flag = flag("--commit", "Commit the change, and nothing else that is staged.")
_silent_flag = click.option("--silent", is_flag=True, expose_value=False, help="Accepted, as only the path is printed.")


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
    """Exit with 1 after a failed commit. The edit stays, but a script that asked for a commit must hear of it."""
    if asker.warned:
        raise SystemExit(1)


def _report(call: Invocation, paths: Iterable[str], *, as_json: bool, as_list: bool, may_cycle: bool = False) -> None:
    """Print the path of each task as it is written, or all of them as JSON, and name any cycle that they are in."""
    written: list[str] = []
    for path in paths:
        written.append(path)
        if not as_json:
            say(path)
    if not as_json and not may_cycle:
        return
    backlog = call.reader.read_tasks_only().backlog
    entries = [read_entry(call.reader.project, path) for path in written]
    cycles = [cycle_through(backlog, entry.id) for entry in entries]
    warn_of_cycles(dict.fromkeys(filter(None, cycles)))
    if as_json:
        rows = [task_shapes.written_entry(backlog, *each) for each in zip(entries, cycles, strict=True)]
        print_json(rows if as_list else rows[0])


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
@click.argument("words", metavar="[WORD]...", nargs=-1)
@click.option("--search", multiple=True, metavar="TEXT", help="The same as giving words. It may start with a dash.")
@click.option("--status", "statuses", multiple=True, metavar="STATUS", help="Only these; repeat it or write a,b.")
@click.option("--label", "--labels", "labels", multiple=True, metavar="LABEL", help="Only tasks with any of these.")
@click.option("--type", "types", multiple=True, metavar="TYPE", help="Only these issue types.")
@flag("--drafts", "List the drafts instead.")
@flag("--archived", "List the finished tasks instead, newest first.")
@json_flag
@pass_invocation
def ls_command(call: Invocation, drafts: bool, archived: bool, as_json: bool, **filters: tuple[str, ...]) -> None:
    """List the live tasks in pick order, then any problem files.

    Words are searched for in ids, titles, labels and descriptions, as the board's filter does.
    """
    if drafts and archived:
        raise click.UsageError("Give either --drafts or --archived.")
    statuses = {Status(_STATUS.convert(text, None, None)) for text in comma_list(*filters["statuses"])}
    labels, types = ({fold(text) for text in comma_list(*filters[name])} for name in ("labels", "types"))
    query = _query(*filters["words"], *filters["search"])
    snapshot, by_field = call.read(), bool(statuses or labels or types)
    backlog = snapshot.backlog

    def wanted(task: Task) -> bool:
        labelled = not labels or not labels.isdisjoint(map(fold, task.labels))
        return labelled and (not statuses or task.status in statuses) and (not types or task.issue_type in types)

    if archived:
        search = FinishedSearch(snapshot.project)
        finished = [each for each in search.matching(snapshot, query.text) if wanted(each.task)]
        print_lines((line((f"aitboard: warning: {each}", Tone.WARN)) for each in search.work.problems), err=True)
        rows = [task_shapes.finished_entry(backlog, each) for each in finished]
        lines = map(finished_line, finished)
    else:
        entries: list[Entry] = [*filter(wanted, backlog.drafts if drafts else backlog.in_pick_order())]
        entries += () if drafts or by_field else backlog.problems
        if query.reads_descriptions:
            query = Filter(query.text, DescriptionReader(snapshot.project).read(backlog))
        entries = list(filter(partial(query.keeps, LiveState(snapshot)), entries))
        rows = [shapes.entry(backlog, entry) for entry in entries]
        lines = (_row(backlog, entry) for entry in entries)
    if as_json:
        print_json(rows)
    elif rows:
        print_lines(lines)
    elif archived or query.text:
        print_lines([muted("No task matches." if query.text or by_field else "Nothing is finished yet.")], err=True)
    else:
        first = "" if snapshot.project.tasks_folder.exists() else "`aitboard init` sets the project up, and "
        print_lines([muted(f"Nothing to list. {first}`aitboard create --name NAME` makes a task.")], err=True)


def _query(*words: str) -> Filter:
    query = Filter(" ".join(words))
    if query.mistake:
        raise click.UsageError(query.mistake)
    if query.needs_verdicts:
        raise click.UsageError("`ls` runs no checks: use `aitboard premise --all` or `aitboard admission --all`.")
    return query


@command("show")
@task_argument()
@json_flag
@pass_invocation
def show_command(call: Invocation, task_id: str, as_json: bool) -> None:
    """Show a live or finished task, with its relatives, its conclusions and its plan."""
    snapshot = call.read()
    shown = live_or_finished(snapshot, task_id)
    if isinstance(shown, Task):
        task, found = shown, details(call.context, snapshot, shown)
    else:
        task, found = shown.task, finished_details(snapshot, shown)
    if as_json:
        print_json(task_shapes.whole_task(snapshot.backlog, shown, found))
        return
    print_lines([line((f"t{task.id} {task.title}", Tone.STRONG)), *found.facts, BLANK])
    if not isinstance(shown, Task) and shown.record:
        print_lines([line(("Description", Tone.STRONG))])
    print_lines(map(line, visible_lines(found.description.strip())))
    if found.plan:
        print_lines([*heading("Plan"), *found.plan_facts, BLANK, *map(line, visible_lines(found.plan.body.strip()))])


@command("create")
@click.option("--name", "--title", "-n", help="The title, which is kept as typed. The file is named after it.")
@click.option("--desc", "--description", "-d", help="The description.")
@click.option("--desc-file", type=click.Path(allow_dash=True), help="Read the description from a file, or - for input.")
@click.option("--priority", "-p", type=_LEVEL, default="medium")
@click.option("--effort", "-e", type=_LEVEL, default="medium")
@click.option("--type", "-t", "issue_type", default="", help="One of task_types.txt. Default feature.")
@click.option("--status", "-s", type=_STATUS, default="Ready")
@click.option("--labels", "-l", multiple=True, metavar="A,B")
@click.option("--deps", multiple=True, metavar="IDS", help="The tasks that it waits on.")
@click.option("--parent", "-P", default="", metavar="ID", help="Make it a child of this task.")
@click.option(
    "--sibling-dep/--no-sibling-dep",
    default=None,
    help="Let a child wait on its parent's last child. As in ait, --batch --commit does so by default.",
)
@click.option("--assigned-to", "-a", default="", metavar="EMAIL")
@click.option("--file-ref", multiple=True, metavar="PATH[:N-M]", help="A file to watch; repeats. Stamps a baseline.")
@click.option("--verifies", multiple=True, metavar="IDS", help="Watch these tasks' files. Stamps a baseline.")
@click.option("--followup-of", default="", metavar="ID", help="Join that task's topic.")
@flag("--draft", "Make a draft, which has no id yet.")
@click.option("--finalize", "draft_file", type=click.Path(), help="Give this draft its id.")
@flag("--finalize-all", "Give every draft its id.")
@_commit_flag
@flag("--batch", "Without --commit, the same as --draft.")
@_silent_flag
@json_flag
@pass_invocation
def create_command(call: Invocation, commit: bool, as_json: bool, **given: Any) -> None:
    """Make a task or a draft, and print its path."""
    if [given["name"] is not None, given["draft_file"] is not None, given["finalize_all"]].count(True) != 1:
        raise click.UsageError("Give one of --name, --finalize and --finalize-all.")
    if given["draft"] and commit:
        raise click.UsageError("A draft is not committed: give either --draft or --commit.")
    context, asker = call.context, TerminalAsker(reserved=True)
    if given["name"] is None:
        backlog = call.reader.read_tasks_only().backlog
        every = [entry.path for entry in (*backlog.drafts, *backlog.problems) if entry.path.startswith(DRAFTS)]
        drafts = every if given["finalize_all"] else [given["draft_file"]]
        paths = (finalize(context, asker, draft, commit=commit) for draft in drafts)
        _report(call, paths, as_json=as_json, as_list=given["finalize_all"])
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
        after_sibling=given["batch"] and commit if given["sibling_dep"] is None else given["sibling_dep"],
        assigned_to=given["assigned_to"],
    )
    as_draft = given["draft"] or (given["batch"] and not commit)
    path = create_draft(context, new) if as_draft else create(context, asker, new, commit=commit)
    _report(call, [path], as_json=as_json, as_list=False, may_cycle=bool(new.depends))
    _fail_if_uncommitted(asker)


@command("update")
@task_argument()
@tasks_argument("more_ids")
@click.option("--title", "--name", "-n", help="Replace the title. The file keeps its name.")
@click.option("--status", "-s", type=_STATUS)
@click.option("--priority", "-p", type=_LEVEL)
@click.option("--effort", "-e", type=_LEVEL)
@click.option("--type", "issue_type")
@click.option("--deps", metavar="IDS", help="Replace what it waits on.")
@click.option("--labels", "-l", metavar="A,B", help="Replace the labels.")
@click.option("--add-label", multiple=True)
@click.option("--remove-label", multiple=True)
@click.option("--description", "--desc", "-d", help="Replace the description.")
@click.option("--desc-file", type=click.Path(allow_dash=True), help="Replace it from a file, or - for input.")
@click.option("--assigned-to", "-a", metavar="EMAIL")
@click.option("--verifies", metavar="IDS")
@click.option("--file-ref", multiple=True, metavar="PATH[:N-M]", help="Add a file reference; repeats.")
@click.option("--remove-file-ref", multiple=True, metavar="PATH[:N-M]")
@click.option("--premise-baseline", metavar="COMMIT", help='A full commit id, or "" to opt out.')
@click.option("--boardcol", metavar="COLUMN")
@click.option("--boardidx", type=click.IntRange(-(10**17), 10**17), metavar="INTEGER")
@_commit_flag
@click.option("--batch", is_flag=True, expose_value=False, help="Accepted, and changes nothing.")
@_silent_flag
@json_flag
@pass_invocation
def update_command(
    call: Invocation, task_id: str, more_ids: Sequence[str], commit: bool, as_json: bool, **given: Any
) -> None:
    """Change the fields of one task or several, and no other line. If one cannot be changed, none is."""
    if more_ids and given["title"] is not None:
        raise click.UsageError("A title is given to one task at a time.")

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
        title=given["title"],
    )
    asker, ids = TerminalAsker(reserved=True), [task_id, *more_ids]
    with undoable_if_typed(call.context, f"the update of {task_names(ids)}"):
        edited = edit_tasks(call.context, asker, ids, edit, commit=commit)
    _report(
        call,
        [task.path for task in edited.before],
        as_json=as_json,
        as_list=bool(more_ids),
        may_cycle=bool(edit.depends),
    )
    _fail_if_uncommitted(asker)
