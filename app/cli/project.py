"""The commands about the project as a whole."""

from pathlib import Path

import click
from click.shell_completion import get_completion_class

from ...store.styled_text import Tone, line, muted
from ...store.trackers.registry import not_imported_yet
from ...workflow.asking import YES, Topic
from ...workflow.project.doctor import Health, examine
from ...workflow.project.setup import init, offer_and_init
from ...workflow.project.sync import sync
from .invocation import Invocation, command, flag, has_terminal, json_flag, pass_invocation
from .terminal import TerminalAsker, print_json, print_lines, say

_TONES = {Health.OK: Tone.GOOD, Health.NOTE: Tone.WARN, Health.PROBLEM: Tone.BAD}


@command("demo")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
def demo_command(folder: Path | None) -> None:
    """Build a small project, and open the board on it.

    Without DIR it is built in a temporary folder, which is removed afterwards.
    """
    from ..demo.run import run_demo

    run_demo(folder)


@command("init")
@flag("--shared", "Also publish the lock and id branches on the remote, for a team.")
@flag("--data-branch", "Keep tasks on a branch of their own, off a protected main branch.")
@click.option("--worktree-dir", default="", metavar="DIR", help="Put the agents' worktrees there.")
@pass_invocation
def init_command(call: Invocation, shared: bool, data_branch: bool = False, worktree_dir: str = "") -> None:
    """Set a repository up. Nothing that is there is changed."""
    project = call.project
    if has_terminal():
        done = offer_and_init(
            project, TerminalAsker(), shared=shared, data_branch=data_branch, worktree_dir=worktree_dir
        )
    else:
        done = init(project, shared=shared, data_branch=data_branch, worktree_dir=worktree_dir)
    print_lines(line(str(step)) for step in done or ["Everything was already set up."])
    print_lines((muted(f"{found.hint}.") for found in not_imported_yet(project.root)), err=True)


@command("doctor")
@json_flag
@pass_invocation
def doctor_command(call: Invocation, as_json: bool) -> None:
    """Report on git, tmux, agents, settings and problem files."""
    findings = examine(call.context)
    if as_json:
        print_json([{"area": each.area, "health": each.health, "text": each.text} for each in findings])
    else:
        print_lines(line((f"{f.health:<8}", _TONES[f.health]), (f"{f.area:<9}", Tone.STRONG), f.text) for f in findings)


@command("sync")
@flag("--yes", "Push even if the branch also has unpushed code.")
@pass_invocation
def sync_command(call: Invocation, yes: bool) -> None:
    """Exchange task data with the remote."""
    say(sync(call.context, TerminalAsker({Topic.PUSH: YES if yes else None})))


@command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion_command(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands, flags and ids."""
    if completion := get_completion_class(shell):
        click.echo(completion(ctx.find_root().command, {}, "aitboard", "_AITBOARD_COMPLETE").source())
