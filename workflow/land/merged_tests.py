"""Running `test_command` on the code as it would be after a landing, in a scratch worktree."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from ...store.errors import Refused
from ...store.files import write_text
from ...store.snapshot import Snapshot
from ...store.state import trust
from ...store.state.suite_results import SuiteRecord
from ...store.task_work import landing_branch, read_work
from ...store.vcs.history.diffs import tree_of_code
from ...store.vcs.merging import merges
from ...store.vcs.merging.merged_work import holds_work
from ...store.vcs.worktree.ignored_files import borrow_for_tests, copy_included
from ...store.vcs.worktree.scratch import checked_out, scratch_place
from ...store.vcs.worktree.submodules import fill_submodules
from ..commands import run_command
from ..context import Context
from ..worktree.diffs import task_changes
from ..worktree.setup import SETUP_SECONDS, may_set_up, setup_variables

_TEST_SECONDS = 3600
Progress = Callable[[str], None]


class SuiteOutcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    CONFLICT = "conflict"  # The work does not merge, so there was nothing to test.
    NO_COMMAND = "no_command"
    UNTRUSTED = "untrusted"  # Nobody has agreed to run test_command in this clone.


@dataclass(frozen=True, slots=True)
class SuiteResult:
    outcome: SuiteOutcome
    trees: Mapping[str, str] = field(default_factory=dict[str, str])  # The tree of each task that was tested.
    lines: Sequence[str] = ()  # The end of the output.
    log: Path | None = None
    conflicts: tuple[str, ...] = ()
    ending: str = ""  # Such as "exited with 1".
    seconds: float = 0
    remembered: bool = False  # The same code had already passed, so nothing ran.


def run_merged_tests(
    context: Context, task_ids: Sequence[str], *, low_priority: bool = False, progress: Progress | None = None
) -> SuiteResult:
    """Test the first task's landing branch merged with the work of all these tasks. It asks nothing."""
    snapshot, git = context.reader.read(), context.project.git
    works = [work for task in task_ids if (work := read_work(snapshot, task))]
    if task_ids and not works:
        trees = {task: task_changes(context, snapshot, task).tree for task in task_ids}
        return replace(run_tests_in_checkout(snapshot, progress=progress), trees=trees)
    trees = {work.task: work.tree for work in works}
    branch = landing_branch(snapshot, works[0].task, works[0].workspace) if works else landing_branch(snapshot, "")
    base = git.branch_tip(branch) if branch else snapshot.head
    if base is None:
        raise Refused(f"there is no base branch {branch!r} to test against")
    try:
        unmerged = [work.commit for work in works if not holds_work(git, base, work.commit)]
        commit = merges.merged_privately(git, base, unmerged)
    except merges.MergeConflict as conflict:
        return SuiteResult(SuiteOutcome.CONFLICT, trees, conflicts=tuple(conflict.paths))
    worktrees = [work.workspace.folder for work in works if work.workspace.folder]
    result = run_tests_on_commit(snapshot, commit, worktrees, low_priority=low_priority, progress=progress)
    return replace(result, trees=trees)


def _why_not_run(snapshot: Snapshot) -> SuiteResult | None:
    snapshot.settings.require_sound()
    if not snapshot.settings.test_command:
        return SuiteResult(SuiteOutcome.NO_COMMAND)
    if not trust.is_trusted(snapshot.project, "test_command", snapshot.settings.test_command):
        return SuiteResult(SuiteOutcome.UNTRUSTED)
    return None


def run_tests_in_checkout(snapshot: Snapshot, *, progress: Progress | None = None) -> SuiteResult:
    """Test the main checkout as it is, for a task that worked there. No pass is remembered, since anyone edits it."""
    if result := _why_not_run(snapshot):
        return result
    record = SuiteRecord(snapshot.project, "the main checkout")
    with record.running(2 * _TEST_SECONDS):
        record.start()
        return _run(snapshot, snapshot.project.root, record.log, low_priority=False, progress=progress)


def run_tests_on_commit(
    snapshot: Snapshot,
    commit: str,
    worktrees: Sequence[Path] = (),
    *,
    low_priority: bool = False,
    progress: Progress | None = None,
) -> SuiteResult:
    """Test one commit. The `worktrees` lend their ignored files, such as installed dependencies."""
    if result := _why_not_run(snapshot):
        return result
    project, settings = snapshot.project, snapshot.settings
    code = tree_of_code(project.git, commit)
    record = SuiteRecord(project, code, settings.test_command, settings.setup_command)
    with record.running(2 * (SETUP_SECONDS + _TEST_SECONDS)):
        if (seconds := record.seconds_of_pass()) is not None:
            return SuiteResult(SuiteOutcome.PASSED, log=record.log, seconds=seconds, remembered=True)
        record.start()
        with (
            scratch_place(project, settings.worktree_dir) as folder,
            checked_out(project.git, folder, commit, whole=True),
        ):
            warnings = _prepare(snapshot, folder, worktrees, record.log, low_priority, progress)
            result = _run(snapshot, folder, record.log, low_priority=low_priority, progress=progress)
        if result.outcome is SuiteOutcome.PASSED:
            record.note_pass(result.seconds)
    return replace(result, lines=[*result.lines, *warnings])


def _prepare(
    snapshot: Snapshot, folder: Path, worktrees: Sequence[Path], log: Path, low: bool, progress: Progress | None
) -> list[str]:
    """Give the scratch worktree what the tests need. Return what went wrong, which may explain a failure."""
    root = snapshot.project.root
    warnings = [failure for source in (*worktrees, root) for failure in copy_included(source, folder)]
    warnings += fill_submodules(folder, [*worktrees, root])
    # It runs again here, since the merged code may need dependencies that neither side had installed.
    if may_set_up(snapshot):
        write_text(log, f"$ {snapshot.settings.setup_command}\n")
        report = _with_title("Setting up for the tests", progress)
        command, env = snapshot.settings.setup_command, setup_variables(snapshot)
        ran = run_command(command, folder, env, SETUP_SECONDS, log=log, progress=report, low_priority=low)
        warnings += [f"setup_command {ran.ending} before the tests"] if ran.code != 0 else []
    for worktree in worktrees:
        warnings += borrow_for_tests(worktree, folder, main=root)
    warnings += borrow_for_tests(root, folder)
    return [f"aitboard: {text}" for text in warnings]


def _with_title(title: str, progress: Progress | None) -> Progress | None:
    if progress is None:
        return None
    progress(title)
    return lambda text: progress(f"{title}: {text[:80]}")


def _run(snapshot: Snapshot, folder: Path, log: Path, *, low_priority: bool, progress: Progress | None) -> SuiteResult:
    started = time.monotonic()
    ran = run_command(
        snapshot.settings.test_command,
        folder,
        {},
        _TEST_SECONDS,
        log=log,
        progress=_with_title("Running the tests", progress),
        low_priority=low_priority,
        end_leftovers=folder != snapshot.project.root,
    )
    outcome = SuiteOutcome.PASSED if ran.code == 0 else SuiteOutcome.FAILED
    return SuiteResult(outcome, lines=ran.lines[-200:], log=log, ending=ran.ending, seconds=time.monotonic() - started)
