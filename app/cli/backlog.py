"""These commands draw dependencies, bring finished tasks back, and undo edits."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext

from ...store.formats.task import Task
from ...store.styled_text import Tone, line, muted
from ...workflow.backlog.dependencies import Cycle, dependency_tree, find_cycles, tree_lines
from ...workflow.backlog.details import task_line
from ...workflow.backlog.unarchive import live_or_finished, unarchive
from ...workflow.backlog.undo import undo_last, undoable
from ...workflow.context import Context
from . import task_shapes
from .invocation import Invocation, command, json_flag, pass_invocation, task_argument
from .terminal import TerminalAsker, is_attended, print_json, print_lines, say


def undoable_if_typed(context: Context, label: str) -> AbstractContextManager[None]:
    """Record an edit for undo only if a person typed it, so that their undo never takes back a script's edit."""
    return undoable(context, label) if is_attended() else nullcontext()


def warn_of_cycles(cycles: Iterable[Cycle]) -> None:
    remedy = "Each of them waits on the next: remove one dependency with `aitboard update ID --deps`"
    print_lines((line((f"aitboard: warning: {cycle}. {remedy}", Tone.WARN)) for cycle in cycles), err=True)


@command("deps")
@task_argument(required=False)
@json_flag
@pass_invocation
def deps_command(call: Invocation, task_id: str | None, as_json: bool) -> None:
    """Draw all that a task waits on, and all that waits on it. With no ID, name the cycles in the backlog."""
    snapshot = call.read()
    if task_id is None:
        cycles = find_cycles(snapshot.backlog)
        if as_json:
            print_json({"cycles": [cycle.ids for cycle in cycles]})
        else:
            print_lines([line((str(cycle), Tone.BAD)) for cycle in cycles] or [muted("There is no dependency cycle.")])
        return
    found = live_or_finished(snapshot, task_id)
    tree = dependency_tree(snapshot, found if isinstance(found, Task) else found.task)
    if as_json:
        print_json(task_shapes.dependency_tree(tree))
    else:
        alone = [muted("It waits on nothing, and nothing waits on it.")]
        print_lines([task_line(tree.task, 0), *(tree_lines(tree) or alone)])


@command("unarchive")
@task_argument()
@json_flag
@pass_invocation
def unarchive_command(call: Invocation, task_id: str, as_json: bool) -> None:
    """Bring a finished task back as Ready, with its plan."""
    with undoable_if_typed(call.context, f"bringing t{task_id} back"):
        back = unarchive(call.context, TerminalAsker(reserved=as_json), task_id)
    if as_json:
        print_json({"task": back.task, "path": back.path, "parent": back.parent or None})
    else:
        say(str(back))


@command("undo")
@pass_invocation
def undo_command(call: Invocation) -> None:
    """Take back your last edit from the board or a terminal. A later edit is never overwritten."""
    undone = undo_last(call.context, TerminalAsker())
    say(str(undone))
    if undone.left or not undone.restored:
        raise SystemExit(1)
