"""What all commands share: the global options, the project that they name, and common parameters."""

import contextlib
import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
from click.shell_completion import CompletionItem

from ...store.errors import Refused
from ...store.formats.ids import read_id
from ...store.project import Project
from ...store.snapshot import Snapshot, SnapshotReader
from ...store.text import visible

if TYPE_CHECKING:
    from ...workflow.context import Context

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Invocation:
    def __init__(self) -> None:
        self.repo = "."
        self.profile: str | None = None

    @cached_property
    def project(self) -> Project:
        """The project alone, for a command that must work before the profiles are there."""
        project = Project.find(Path(self.repo))
        if note := project.which_tasks:
            click.echo(f"aitboard: note: {visible(note)}", err=True)
        return project

    @cached_property
    def reader(self) -> SnapshotReader:
        reader = SnapshotReader(self.project, self.profile)
        if self.profile:
            reader.require_profile(self.profile)
        return reader

    @cached_property
    def context(self) -> "Context":
        from ...workflow.context import Context  # The board's first frame does not wait for the checks to load.

        return Context(self.reader)

    def read(self, *, ask_origin: bool = False) -> Snapshot:
        """The project, for a command that only looks. Broken settings are reported, and do not stop it."""
        snapshot = self.reader.read_with_origin() if ask_origin else self.reader.read()
        for problem in snapshot.problems:
            click.echo(f"aitboard: warning: {visible(problem)}", err=True)
        return snapshot

    def open_board(self) -> None:
        require_terminal()
        from ..board import open_board  # No other command imports Textual.

        open_board(self.repo, self.profile)


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def require_terminal() -> None:
    if not has_terminal():
        raise Refused("the board needs a terminal: in a script, use a command from `aitboard --help`")


pass_invocation = click.make_pass_decorator(Invocation, ensure=True)


def global_options(*, hidden: bool) -> list[click.Parameter]:
    def keep(ctx: click.Context, option: click.Parameter, value: str | None) -> None:
        if value is not None:
            setattr(ctx.find_root().ensure_object(Invocation), option.name or "", value)

    shared: dict[str, Any] = {"callback": keep, "expose_value": False, "hidden": hidden}
    variable = None if hidden else "AITBOARD_PROFILE"
    return [
        click.Option(["--repo"], type=click.Path(), metavar="DIR", help="The project; else the current one.", **shared),
        click.Option(["--profile"], metavar="NAME", envvar=variable, help="The profile; else the project's.", **shared),
    ]


class Subcommand(click.Command):
    """Takes the global options after its own name too."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params += global_options(hidden=True)


class Group(click.Group):
    command_class = Subcommand


# For a command whose argument is free text, which may start with a dash.
TAKES_TEXT: dict[str, Any] = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def command(name: str, settings: dict[str, Any] | None = None) -> Callable[[Callable[..., Any]], click.Command]:
    return click.command(name, cls=Subcommand, context_settings=settings)


def flag(name: str, help: str, variable: str = "") -> Callable[[_Function], _Function]:
    return click.option(name, *filter(None, [variable]), is_flag=True, help=help)


json_flag = flag("--json", "Print JSON, and nothing else.", "as_json")
trust_flag = flag("--trust", "Run the project's own commands without being asked.")
force_flag = flag("--force", "Go ahead although someone else holds the lock.")


def _task_id(ctx: click.Context, parameter: click.Parameter, text: str | None) -> str | None:
    if text is not None and not ctx.resilient_parsing and read_id(text) is None:
        raise click.BadParameter(f"{text!r} is not a task id: write 42, t42 or 42_3")
    return text and read_id(text)


def _complete_id(ctx: click.Context, parameter: click.Parameter, start: str) -> list[CompletionItem]:
    prefix = "t" if start.startswith("t") else ""
    with contextlib.suppress(Refused, OSError):
        tasks = ctx.find_root().ensure_object(Invocation).reader.read_tasks_only().backlog.in_pick_order()
        return [
            CompletionItem(prefix + t.id, help=visible(t.title)) for t in tasks if (prefix + t.id).startswith(start)
        ]
    return []


def task_argument(*, required: bool = True) -> Callable[[_Function], _Function]:
    name = "ID" if required else "[ID]"
    return click.argument("task_id", metavar=name, required=required, callback=_task_id, shell_complete=_complete_id)


def read_task_ids(ctx: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(filter(None, (_task_id(ctx, parameter, text) for text in texts))))


def tasks_argument(variable: str = "task_ids", *, required: bool = False) -> Callable[[_Function], _Function]:
    """Declare an argument of several task ids, which the command gets with no `t` and no repeats."""
    name = "ID..." if required else "[ID]..."
    return click.argument(
        variable, metavar=name, nargs=-1, required=required, callback=read_task_ids, shell_complete=_complete_id
    )
