"""Stopping a task's agent, and finding out what is still running afterwards."""

from dataclasses import dataclass

from ...store.processes import LeftRunning, Liveness, left_running
from ...store.snapshot import Snapshot
from ...store.styled_text import Line, Tone, line
from ...store.text import count, listed
from ...store.vcs.worktree.work import Workspace, find_workspaces
from .. import locking
from ..agent.pane_input import at_a_shell, close_agent
from ..agent.panes import find_panes, is_ours
from ..asking import Asker
from ..context import Context
from ..tmux import Pane


@dataclass(frozen=True, slots=True)
class Stopped:
    unreached: int | None = None  # The process of an agent that aitboard did not start, and that still runs.
    left_running: tuple[LeftRunning, ...] = ()
    in_worktree: bool = False  # Some process that still runs is inside the task's worktree, or was started there.


def _live_holder(snapshot: Snapshot, task: str, pane: Pane | None) -> int | None:
    """Return the process that holds the lock here, unless it has ended, is the caller, or is a person's shell."""
    lock = snapshot.locks.held.get(task)
    if lock is None or not lock.here or lock.process.pid in (None, locking.caller_process().pid):
        return None
    is_a_shell = pane is not None and pane.pid == lock.process.pid and at_a_shell(pane)
    return None if is_a_shell or lock.liveness() is Liveness.DEAD else lock.process.pid


def agent_warning(snapshot: Snapshot, task: str) -> list[Line]:
    """Return a warning if ending the claim would not stop its agent."""
    pane = find_panes(snapshot).get(task)
    pid = _live_holder(snapshot, task, pane)
    if pid is None or (pane and is_ours(snapshot, pane)):
        return locking.held_elsewhere(snapshot, task)
    text = f"Its agent (process {pid}) was not started here, so it is not stopped."
    return [line((text, Tone.WARN))]


def stop_agent(context: Context, asker: Asker, task: str, workspace: Workspace | None = None) -> Stopped:
    """Close the agent's window, and report whatever goes on running. No other process is ended."""
    snapshot = context.reader.read()
    pane = find_panes(snapshot).get(task)
    close_agent(snapshot, task)
    pid = _live_holder(snapshot, task, pane)
    if pid is not None:
        why = "did not end when its window was closed" if pane and is_ours(snapshot, pane) else "was not started here"
        asker.note(f"The agent of t{task} {why}, and still runs as process {pid}: stop it yourself.", Tone.WARN)
    workspace = workspace or find_workspaces(context.project).get(task)
    folder = workspace.folder if workspace and workspace.folder != context.project.root else None
    brief = str(context.runs.agent_folder(task) / "brief.md")
    running = left_running(folder, "AITBOARD_BRIEF", brief)
    if left := tuple(each for each in running if each.pid != pid):
        names = listed([f"{each.pid} ({each.command[:60]})" for each in left], 5)
        asker.note(f"t{task} leaves {count(len(left), 'program')} running: {names}.", Tone.WARN)
    return Stopped(pid, left, in_worktree=bool(running))
