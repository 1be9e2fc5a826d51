"""A project's first five minutes: what can be set up and brought in, and doing all of that in one go."""

import shutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from ...checks.redundancy.gather import cached_redundancy
from ...store.errors import Refused, explain
from ...store.formats.first_files import PROJECT_CONFIG
from ...store.formats.task import Status
from ...store.layout import METADATA
from ...store.snapshot import Snapshot
from ...store.state.trust import trust
from ...store.trackers import github
from ...store.trackers.checklist import TRACKER as CHECKLISTS
from ...store.trackers.import_record import has_unfinished_import
from ...store.trackers.incoming import IncomingBacklog
from ...store.trackers.registry import FoundBacklog, not_imported_yet
from ...store.vcs.shared.data_branch import has_data_branch
from ..asking import Asker
from ..backlog import import_lines
from ..backlog.importing import import_tasks
from ..backlog.undo import undoable
from ..context import Context
from ..triage.rulings import awaits_triage
from ..triage.worklist import read_worklist
from .doctor import Health, examine_tools
from .setup import SetupKind, init, missing_commands


@dataclass(frozen=True, slots=True)
class OfferedImport:
    found: FoundBacklog
    backlog: IncomingBacklog | None = None  # GitHub is not asked, and a broken file gives a `problem`.
    problem: str = ""

    @property
    def open_tasks(self) -> int:
        return sum(task.status is not Status.DONE for task in self.backlog.tasks) if self.backlog else 0


@dataclass(frozen=True, slots=True)
class Wishes:
    """What the user has ticked."""

    imports: frozenset[str] = frozenset()  # The trackers, by their commands.
    commands: Mapping[str, str] = field(default_factory=dict[str, str])  # By their keys in the settings.
    data_branch: bool = False
    shared: bool = False
    worktree_dir: str = ""


@dataclass(frozen=True, slots=True)
class Offer:
    """What a look at the project has found. Nothing has been written."""

    is_new: bool  # It has no tasks yet, not even on a branch, so it can still choose where they live.
    joins: bool  # Its tasks are on their own branch, which this clone has not checked out.
    remote: str
    imports: tuple[OfferedImport, ...]
    commands: Mapping[str, str]
    lacks_tests: bool
    warnings: tuple[str, ...]  # What will stand in the way of an agent or of the tests.

    @property
    def recommended(self) -> Wishes:
        """Checklists beside a real tracker mostly repeat it, so they are then left unticked."""
        readable = {each.found.tracker.command for each in self.imports if each.open_tasks}
        imports = frozenset(readable - {CHECKLISTS.command} or readable)
        return Wishes(imports, self.commands, data_branch=self.is_new and bool(self.remote))


def look_at_project(context: Context) -> Offer:
    project, snapshot = context.project, context.reader.read_tasks_only()
    is_absent = not project.tasks_folder.exists()
    joins, remote = is_absent and has_data_branch(project), project.git.remote()
    imports = [] if joins else [_offered(context, found) for found in not_imported_yet(project.root)]
    if not joins and "github" in project.git.config(f"remote.{remote}.url") and shutil.which("gh"):
        imports.append(OfferedImport(FoundBacklog(github.TRACKER, ())))
    commands = {} if joins else missing_commands(project)
    warnings = [
        each.text if each.area == "agents" else f"{each.area}: {each.text}"
        for each in examine_tools(snapshot)
        if each.health is not Health.OK
    ]
    if absent := _not_installed(commands.values()):
        warnings.append(f"the tests need {', '.join(absent)}, which this machine lacks")
    if has_unfinished_import(project):
        warnings.append("an import was interrupted: importing the same backlog again finishes it")
    return Offer(
        is_new=is_absent and not joins,
        joins=joins,
        remote=remote,
        imports=tuple(imports),
        commands=commands,
        lacks_tests=not joins and not snapshot.settings.test_command,
        warnings=tuple(warnings),
    )


def _not_installed(commands: Iterable[str]) -> list[str]:
    programs = (step.split()[0] for command in commands for step in command.split(" && "))
    return [name for name in dict.fromkeys(programs) if name.isalnum() and not shutil.which(name)]


def _offered(context: Context, found: FoundBacklog) -> OfferedImport:
    try:
        return OfferedImport(found, found.read(context.project.root))
    except (Refused, OSError) as error:
        return OfferedImport(found, problem=explain(error).removeprefix(f"{context.project.root}/"))


def set_up(context: Context, asker: Asker, offer: Offer, wishes: Wishes, did: Callable[[str], None]) -> None:
    """Write the settings, commit them, and import the backlogs. `did` is told of each step as it ends."""
    project = context.project
    chosen = [each for each in offer.imports if each.found.tracker.command in wishes.imports]
    asker.progress("Reading the backlog")
    backlogs = [each.backlog or each.found.read(project.root) for each in chosen]  # A failure here writes nothing.
    asker.progress("Writing the settings")
    steps = init(
        project,
        shared=wishes.shared,
        data_branch=wishes.data_branch,
        worktree_dir=wishes.worktree_dir,
        commands=wishes.commands,
    )
    # The screen has shown these commands, and the user has said yes to them.
    for key, command in wishes.commands.items():
        trust(project, key, command)
    written = [step.name for step in steps if step.kind is SetupKind.WROTE]
    if paths := written + [PROJECT_CONFIG] * bool(wishes.commands):
        context.commit(asker, paths, "Set aitboard up")
        did(f"Wrote the settings in {METADATA}/.")
    for step in steps:
        if step.kind in (SetupKind.LINKED, SetupKind.PUBLISHED):
            did(f"{str(step)[0].upper()}{str(step)[1:]}.")
    for backlog in backlogs:
        with undoable(context, f"the import from {backlog.tracker}"):
            did(import_lines.summary(import_tasks(context, asker, backlog)))


def has_tasks_to_triage(context: Context, snapshot: Snapshot) -> bool | None:
    """Say whether a graded task is stale or looks done. It is None while the search for done ones is under way."""
    if any(item.is_doubtful for item in read_worklist(context, snapshot, {}, {}).values()):
        return True
    found = cached_redundancy(context.code, snapshot) if snapshot.code_head and awaits_triage(snapshot) else {}
    return None if found is None else any(each.is_redundant for each in found.values())
