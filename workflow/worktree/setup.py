"""Making a task's new worktree fit to work in. Whatever fails here is shown, and never undoes the claim."""

import contextlib
import re
from dataclasses import replace
from pathlib import Path

from ...store.editable_installs import EditableInstall, find_editable_installs
from ...store.errors import Declined, Refused, explain
from ...store.formats.task import Task
from ...store.snapshot import Snapshot, base_branch
from ...store.state import trust
from ...store.styled_text import Tone, line
from ...store.vcs.worktree.lending import copy_included, last_change
from ...store.vcs.worktree.marks import WorktreeMark, read_mark, write_mark
from ...store.vcs.worktree.submodules import fill_submodules
from ...store.vcs.worktree.working_tree import ignored_entries
from ...store.vcs.worktree.worktrees import run_checkout_hook
from ..asking import Asker
from ..commands import require_consent, run_command
from ..context import Context
from .worktrees import working_folder

SETUP_SECONDS = 1800


def agree_to_setup(snapshot: Snapshot, asker: Asker) -> None:
    """Ask before the claim whether `setup_command` may run. If the user says no, the pick goes on without it."""
    if snapshot.settings.setup_command and snapshot.profile.create_worktree:
        with contextlib.suppress(Declined):
            require_consent(snapshot.project, asker, "setup_command", snapshot.settings.setup_command)


def may_set_up(snapshot: Snapshot) -> bool:
    command = snapshot.settings.setup_command
    return bool(command) and trust.is_trusted(snapshot.project, "setup_command", command)


def setup_variables(snapshot: Snapshot) -> dict[str, str]:
    return {"AITBOARD_ROOT": str(snapshot.project.root)}


def prepare_worktree(context: Context, asker: Asker, task: Task, snapshot: Snapshot | None = None) -> Path:
    """Return the folder in which the task's agent works. A worktree is made and set up, unless that was done."""
    snapshot = snapshot or context.reader.read()
    folder = working_folder(snapshot, task, asker.note)
    if folder != context.project.root:
        set_up_once(context, asker, snapshot, folder, WorktreeMark(task.id, base_branch(snapshot, task.id)))
    return folder


def set_up_once(context: Context, asker: Asker, snapshot: Snapshot, folder: Path, owner: WorktreeMark) -> None:
    """Mark the worktree with its task and base, and set it up unless that has been done."""
    mark = replace(read_mark(folder) or owner, base=owner.base)
    try:
        write_mark(folder, mark if mark.prepared else _prepare(context, asker, snapshot, folder, mark))
    except (Refused, OSError) as error:
        asker.note(f"The worktree of t{mark.task} is not set up: {explain(error)}", Tone.WARN)


def _prepare(context: Context, asker: Asker, snapshot: Snapshot, folder: Path, mark: WorktreeMark) -> WorktreeMark:
    root, before = context.project.root, set(ignored_entries(folder))
    asker.progress("Preparing the worktree")
    failures = [*copy_included(root, folder), *fill_submodules(folder, [root])]
    failures += _run_setup(context, asker, snapshot, folder, mark.task)
    try:
        run_checkout_hook(folder)
    except Refused as error:
        asker.note(f"The worktree of t{mark.task} is made, but {error}", Tone.WARN)
    for failure in failures:
        asker.note(failure, Tone.WARN)
    made = {path: last_change(folder / path) for path in ignored_entries(folder) if path not in before}
    return replace(mark, prepared=not failures, provided={**mark.provided, **made})


def _run_setup(context: Context, asker: Asker, snapshot: Snapshot, folder: Path, task: str) -> list[str]:
    command, log = snapshot.settings.setup_command, context.runs.agent_folder(task) / "setup.log"
    if not may_set_up(snapshot):
        return [f"setup_command was not confirmed, so it did not run in {folder}."] if command else []
    asker.progress("Running setup_command")
    ran = run_command(
        command,
        folder,
        setup_variables(snapshot),
        SETUP_SECONDS,
        log=log,
        progress=lambda text: asker.progress(f"Running setup_command: {text[:80]}"),
    )
    if ran.code == 0:
        return []
    asker.show(f"setup_command failed in the worktree of t{task}", [line(text) for text in ran.lines[-20:]])
    return [f"setup_command {ran.ending}, so the worktree of t{task} may lack dependencies. Its log is {log}"]


def editable_install_warnings(snapshot: Snapshot) -> list[str]:
    """Return a warning for each editable install through which tests in a worktree would import the main checkout."""
    settings = snapshot.settings
    installs = find_editable_installs(snapshot.project) if snapshot.profile.create_worktree else []
    # A set-up gives each worktree an environment of its own, unless the tests reach past it.
    in_use = (each for each in installs if not settings.setup_command or _is_reached(each, settings.test_command))
    return [
        f"{each.environment} has an editable install of the main checkout ({each.pointer.name}), so tests in a task's "
        "worktree may import the main checkout's code: give each worktree its own environment with setup_command, "
        "and name that one in test_command"
        for each in in_use
    ]


def _is_reached(install: EditableInstall, test_command: str) -> bool:
    own_environment = re.search(
        r"(?<![\w/.])(\./)?\.?v?env/bin/|\b(uv|poetry|pdm|hatch|pipenv) run\b|\b[tn]ox\b", test_command
    )
    return str(install.environment) in test_command or (install.on_path and not own_environment)
