"""A report on everything that aitboard depends on. It runs none of the project's commands."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from ...store.errors import Refused, explain
from ...store.formats.profiles import profile_names
from ...store.formats.schema import changed_from_defaults
from ...store.formats.settings import commands_in_use, read_profile, settings_in_use
from ...store.layout import TASKS
from ...store.records import unreadable_records
from ...store.snapshot import Snapshot
from ...store.state.trust import is_trusted
from ...store.text import count
from ...store.trackers.import_record import reserved_ids
from ...store.trackers.registry import not_imported_yet
from ...store.vcs.history.dropped_fields import dropped_baselines
from ...store.vcs.merging.saved_work import saved_works
from .. import tmux
from ..agent.choosing import Preset, choose_agent
from ..backlog.dependencies import find_cycles
from ..context import Context
from ..finish.restore import how_much_is_kept
from ..recovery import interrupted
from .setup import missing_commands


class Health(StrEnum):
    OK = "ok"
    NOTE = "note"
    PROBLEM = "problem"


@dataclass(frozen=True, slots=True)
class Diagnosis:
    area: str
    health: Health
    text: str


def examine(context: Context) -> list[Diagnosis]:
    snapshot = context.reader.read_with_origin()
    return [*examine_tools(snapshot), *_settings(snapshot), *_data(context, snapshot), *_saved(snapshot)]


def _version(text: str) -> tuple[int, ...]:
    match = re.search(r"(\d+)\.(\d+)", text)
    return (int(match[1]), int(match[2])) if match else (99, 0)


def examine_tools(snapshot: Snapshot) -> Iterator[Diagnosis]:
    git = snapshot.project.git
    version = git.version()
    if _version(version) < (2, 39):
        yield Diagnosis("git", Health.PROBLEM, f"{version}: aitboard needs 2.39 or later")
    else:
        yield Diagnosis("git", Health.OK, version)
    if not git.knows_committer():
        yield Diagnosis("git", Health.PROBLEM, "it cannot commit: set user.name and user.email with `git config`")
    if (snapshot.project.common / "shallow").exists():
        yield Diagnosis(
            "git", Health.NOTE, "this clone is shallow, so older baselines are skipped: `git fetch --unshallow`"
        )
    found = (tmux.Tmux().attempt("-V") or "").strip()
    if not found:
        yield Diagnosis("tmux", Health.NOTE, "not installed, so one agent runs at a time, in the foreground")
    elif _version(found) < (3, 2):
        yield Diagnosis("tmux", Health.PROBLEM, f"{found}: aitboard needs 3.2 or later")
    else:
        yield Diagnosis("tmux", Health.OK, found)
    installed = ", ".join(preset for preset in Preset if shutil.which(preset)) or "none"
    try:
        agent = choose_agent(snapshot.settings, snapshot.project.root)
        yield Diagnosis("agents", Health.OK, f"a pick starts {agent.name}; presets installed: {installed}")
    except Refused as error:
        yield Diagnosis("agents", Health.NOTE, str(error))


def _settings(snapshot: Snapshot) -> Iterator[Diagnosis]:
    problems = list(snapshot.problems)
    for name in profile_names(snapshot.project):
        try:
            read_profile(snapshot.project, name)
        except (Refused, OSError) as error:
            problems.append(explain(error))
    yield from (Diagnosis("settings", Health.PROBLEM, text) for text in dict.fromkeys(problems))
    settings, profile = snapshot.settings, snapshot.profile
    if not problems:
        yield Diagnosis("settings", Health.OK, ", ".join([f"profile {profile.name}", *changed_from_defaults(profile)]))
    yield from (
        Diagnosis("settings", Health.OK, f"{said} ({place})") for said, place in settings_in_use(settings).items()
    )
    yield from (Diagnosis("settings", Health.NOTE, text) for text in settings.unknown)
    if not settings.test_command and not settings.blocker:
        yield Diagnosis(
            "tests", Health.NOTE, "there is no test_command, so work is not tested, and the queue lands none"
        )
    for key, command in missing_commands(snapshot.project).items():
        yield Diagnosis("tests", Health.NOTE, f"`aitboard init` proposes {key}: {command}")
    for key, command in commands_in_use(settings).items():
        if not is_trusted(snapshot.project, key, command):
            yield Diagnosis("settings", Health.NOTE, f"{key} will be confirmed before its first run: {command}")


def _saved(snapshot: Snapshot) -> Iterator[Diagnosis]:
    if copies := saved_works(snapshot.project):
        kept = how_much_is_kept(snapshot.project, copies)
        yield Diagnosis("saved", Health.OK, f"{kept}: `aitboard restore --forget` offers to clear them")


def _importable(snapshot: Snapshot) -> Iterator[Diagnosis]:
    try:
        yield from (Diagnosis("tasks", Health.NOTE, found.hint) for found in not_imported_yet(snapshot.project.root))
        if reserved_ids(snapshot.project):
            yield Diagnosis("tasks", Health.PROBLEM, "an import was interrupted: run it again to finish it")
    except Refused as error:
        yield Diagnosis("tasks", Health.PROBLEM, str(error))


def _data(context: Context, snapshot: Snapshot) -> Iterator[Diagnosis]:
    if snapshot.project.tasks_folder.is_dir():
        yield Diagnosis("tasks", Health.OK, count(len(snapshot.backlog.tasks), "live task"))
    else:
        yield Diagnosis("tasks", Health.NOTE, f"there is no {TASKS}/ folder: run `aitboard init`")
    yield from _importable(snapshot)
    unwatched = [task for task in snapshot.backlog.tasks.values() if not task.baseline]
    for id in dropped_baselines(snapshot.project, unwatched):
        remedy = f"`aitboard triage --restore {id}` puts it back"
        yield Diagnosis("tasks", Health.NOTE, f"another tool dropped the baseline of t{id}: {remedy}")
    for cycle in find_cycles(snapshot.backlog):
        yield Diagnosis("tasks", Health.PROBLEM, str(cycle))
    for problem in (*snapshot.backlog.problems, *snapshot.conclusions.problems):
        yield Diagnosis("tasks", Health.PROBLEM, str(problem))
    for task in snapshot.backlog.tasks.values():
        yield from (Diagnosis("tasks", Health.NOTE, f"{task.path}: {warning}") for warning in task.warnings)
    for plan in filter(None, map(snapshot.plan, snapshot.plans)):
        if plan.problem:
            yield Diagnosis("plans", Health.PROBLEM, plan.problem)
    unreadable = (text for text in unreadable_records(snapshot.project.common) if text not in snapshot.problems)
    yield from (Diagnosis("records", Health.PROBLEM, text) for text in unreadable)
    locks = snapshot.locks
    if locks.error:
        yield Diagnosis("locks", Health.PROBLEM, f"they could not be confirmed: {locks.error}")
    else:
        where = (
            f"shared on {snapshot.project.git.remote()}"
            if context.locks.branch.last_known().shared
            else "local to this clone"
        )
        yield Diagnosis("locks", Health.OK, f"{len(locks.held)} held, {where}")
    yield from (Diagnosis("locks", Health.PROBLEM, lock.problem) for lock in locks.held.values() if lock.problem)
    for run in interrupted(context):
        yield Diagnosis(
            "claims", Health.PROBLEM, f"the {run.step} of t{run.task} was interrupted: run `aitboard recover`"
        )
