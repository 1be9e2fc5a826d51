"""Making a task's new worktree fit to work in. Whatever fails here is shown, and never undoes the claim."""

import contextlib
import os
from dataclasses import replace
from pathlib import Path

from ...store.errors import Declined, Refused, explain
from ...store.formats.task import Task
from ...store.git import Git
from ...store.project import Project
from ...store.snapshot import Snapshot, base_branch
from ...store.styled_text import Tone, line
from ...store.vcs.worktree.copies import Copier, delete
from ...store.vcs.worktree.ignored_files import (
    INCLUDE_FILE,
    active_environment,
    dependencies,
    fingerprint,
    ignored_in,
    included,
)
from ...store.vcs.worktree.marks import WorktreeMark, read_mark, write_mark
from ...store.vcs.worktree.submodules import fill_submodules
from ...store.vcs.worktree.trial_checkout import point_here
from ...store.vcs.worktree.worktrees import run_checkout_hook
from ..asking import Asker
from ..commands import require_consent
from ..context import Context
from .stages import Stage, StageRunner
from .worktrees import working_folder


def agree_to_setup(snapshot: Snapshot, asker: Asker) -> None:
    """Ask before the claim whether the set-up and the teardown may run. After a no, the pick goes on without them."""
    with contextlib.suppress(Declined):
        for stage in (Stage.SETUP, Stage.TEARDOWN) if snapshot.profile.create_worktree else ():
            if command := stage.command(snapshot):
                require_consent(snapshot.project, asker, stage, command)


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
    project, root = context.project, context.project.root
    # Node looks for packages in the folders above, so a worktree with none would use the user's, and could write there.
    lies_under_packages = root in folder.parents and (root / "node_modules").is_dir()
    has_files = any(map(Path.exists, (root / INCLUDE_FILE, folder / INCLUDE_FILE, folder / ".gitmodules")))
    has_commands = Stage.SETUP.command(snapshot) or project.git.may_have_hook("post-checkout")
    active = active_environment(root)  # Without a copy of it, whatever is installed would go into the user's own.
    if not (lies_under_packages or has_files or has_commands or active):
        return replace(mark, prepared=True)
    before = set(ignored_in(folder))
    asker.progress("Preparing the worktree")
    failures = [*fill_submodules(folder, [root]).values(), *_copy(project, folder, {*included(root, folder), *active})]
    failures += _run_setup(context, asker, snapshot, folder, mark.task)
    if lies_under_packages and not os.path.lexists(folder / "node_modules"):
        packages = [f"{path}/" for path in dependencies(root) if Path(path).name == "node_modules"]
        failures += _copy(project, folder, {path.rstrip("/") for path in Git(folder).ignored(packages)})
    try:
        run_checkout_hook(folder)
    except Refused as error:
        asker.note(f"The worktree of t{mark.task} is made, but {error}", Tone.WARN)
    for failure in failures:
        asker.note(failure, Tone.WARN)
    made = {path: fingerprint(folder / path) for path in ignored_in(folder) if path not in before}
    return replace(mark, prepared=not failures, provided={**mark.provided, **made})


def _copy(project: Project, folder: Path, wanted: set[str]) -> list[str]:
    """Copy those of the main checkout's entries that the worktree lacks. Return a sentence for each failure."""
    paths, failures = [path for path in wanted if not os.path.lexists(folder / path)], list[str]()
    for path in sorted(paths):
        try:
            Copier(project.root, folder).copy(path)
        except OSError as error:
            delete(folder / path)  # Half a copy would pass for a whole one at the next pick.
            failures.append(f"{path} was not copied: {error.strerror or error}")
    point_here(project, folder, paths)
    return failures


def _run_setup(context: Context, asker: Asker, snapshot: Snapshot, folder: Path, task: str) -> list[str]:
    if not Stage.SETUP.command(snapshot):
        return []
    if not Stage.SETUP.may_run(snapshot):
        return [f"setup_command was not confirmed, so it did not run in {folder}."]
    log = context.runs.agent_folder(task) / "setup.log"
    ran = StageRunner(snapshot, folder, task, log, asker.progress).run(Stage.SETUP)
    point_here(context.project, folder, ())  # It may have copied the user's environment.
    if ran.code == 0:
        return []
    asker.show(f"What the set-up of t{task} printed", [line(text) for text in ran.lines[-20:]])
    return [f"setup_command {ran.ending}, so the worktree of t{task} may lack dependencies. Its log is {log}"]
