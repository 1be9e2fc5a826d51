"""A report on everything that aitboard depends on. It runs none of the project's commands."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from ...store.errors import Refused, explain
from ...store.formats.profiles import profile_names, read_profile
from ...store.snapshot import Snapshot
from ...store.state.trust import is_trusted
from ...store.text import count
from ..agent import tmux
from ..agent.choosing import Preset, choose_agent
from ..context import Context
from ..lifecycle.recovery import interrupted


class Health(StrEnum):
    OK = "ok"
    NOTE = "note"
    PROBLEM = "problem"


@dataclass(frozen=True, slots=True)
class Finding:
    area: str
    health: Health
    text: str


def examine(context: Context) -> list[Finding]:
    snapshot = context.reader.read_with_origin()
    return [*_tools(snapshot), *_settings(snapshot), *_data(context, snapshot)]


def _version(text: str) -> tuple[int, ...]:
    match = re.search(r"(\d+)\.(\d+)", text)
    return (int(match[1]), int(match[2])) if match else (99, 0)


def _tools(snapshot: Snapshot) -> Iterator[Finding]:
    git = snapshot.project.git
    version = git.text("version")
    if _version(version) < (2, 30):
        yield Finding("git", Health.PROBLEM, f"{version}: aitboard needs 2.30 or later")
    elif _version(version) < (2, 38):
        yield Finding("git", Health.NOTE, f"{version}: the radar's trial merges need 2.38 or later")
    else:
        yield Finding("git", Health.OK, version)
    if not git.succeeds("var", "GIT_COMMITTER_IDENT"):
        yield Finding("git", Health.PROBLEM, "it cannot commit: set user.name and user.email with `git config`")
    if (snapshot.project.common / "shallow").exists():
        yield Finding(
            "git", Health.NOTE, "this clone is shallow, so older baselines are skipped: `git fetch --unshallow`"
        )
    found = (tmux.Tmux().attempt("-V") or "").strip()
    if not found:
        yield Finding("tmux", Health.NOTE, "not installed, so one agent runs at a time, in the foreground")
    elif _version(found) < (3, 2):
        yield Finding("tmux", Health.PROBLEM, f"{found}: aitboard needs 3.2 or later")
    else:
        yield Finding("tmux", Health.OK, found)
    installed = ", ".join(preset for preset in Preset if shutil.which(preset)) or "none"
    try:
        agent = choose_agent(snapshot.settings, snapshot.project.root)
        yield Finding("agents", Health.OK, f"a pick starts {agent.name}; presets installed: {installed}")
    except Refused as error:
        yield Finding("agents", Health.NOTE, str(error))


def _settings(snapshot: Snapshot) -> Iterator[Finding]:
    problems = list(snapshot.problems)
    for name in profile_names(snapshot.project):
        try:
            read_profile(snapshot.project, name)
        except (Refused, OSError) as error:
            problems.append(explain(error))
    yield from (Finding("settings", Health.PROBLEM, text) for text in dict.fromkeys(problems))
    if not problems:
        yield Finding("settings", Health.OK, f"profile {snapshot.profile.name}")
    settings = snapshot.settings
    for key, command in (
        ("test_command", settings.test_command),
        ("resource_admission_command", settings.resource_command),
    ):
        if command and not is_trusted(snapshot.project, key, command):
            yield Finding("settings", Health.NOTE, f"{key} will be confirmed before its first run: {command}")


def _data(context: Context, snapshot: Snapshot) -> Iterator[Finding]:
    if (snapshot.project.root / "aitasks").is_dir():
        yield Finding("tasks", Health.OK, count(len(snapshot.backlog.tasks), "live task"))
    else:
        yield Finding("tasks", Health.NOTE, "there is no aitasks/ folder: run `aitboard init`")
    for problem in (*snapshot.backlog.problems, *snapshot.conclusions.problems):
        yield Finding("tasks", Health.PROBLEM, str(problem))
    for task in snapshot.backlog.tasks.values():
        yield from (Finding("tasks", Health.NOTE, f"{task.path}: {warning}") for warning in task.warnings)
    for plan in filter(None, map(snapshot.plan, snapshot.plans)):
        if plan.problem:
            yield Finding("plans", Health.PROBLEM, plan.problem)
    locks = snapshot.locks
    if locks.error:
        yield Finding("locks", Health.PROBLEM, f"they could not be confirmed: {locks.error}")
    else:
        where = "shared on origin" if context.locks.branch.last_known().shared else "local to this clone"
        yield Finding("locks", Health.OK, f"{len(locks.held)} held, {where}")
    yield from (Finding("locks", Health.PROBLEM, lock.problem) for lock in locks.held.values() if lock.problem)
    for run in interrupted(context):
        yield Finding(
            "claims", Health.PROBLEM, f"the {run.step} of t{run.task} was interrupted: run `aitboard recover`"
        )
