"""Testing a commit in the trial checkout.

Each trial starts from the commit's files and a copy of the user's own dependencies, and from nothing else. So neither
an agent's ignored files nor what an earlier trial left can help it to pass.
"""

import contextlib
import os
import signal
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...store.errors import Refused
from ...store.files import write_text
from ...store.processes import left_running
from ...store.records import RecordKind
from ...store.snapshot import Snapshot
from ...store.state.test_runs import RunOutcome, RunsOnCode, TestRun
from ...store.task_work import TaskWork
from ...store.text import listed
from ...store.vcs.history.diffs import tree_of_code
from ...store.vcs.merging.merged_work import holds_work
from ...store.vcs.merging.merges import MergeConflict, merged_privately
from ...store.vcs.worktree.copies import replace_built_copies
from ...store.vcs.worktree.ignored_files import dependencies, included, irreplaceable
from ...store.vcs.worktree.marks import all_marks
from ...store.vcs.worktree.submodules import fill_submodules
from ...store.vcs.worktree.trial_checkout import TrialCheckout, idle_trials, point_here, reserve_trial
from ..asking import Asker
from ..commands import Ran, require_consent
from .stages import Progress, Stage, StageRunner

_KEPT_LINES = 200
_TURN_SECONDS = 4 * 3600
_WITNESS = ".aitboard-copy"
_IN_TRIAL = "AITBOARD_TRIAL"


@dataclass(frozen=True, slots=True)
class _Notes:
    """What a trial checkout keeps between two trials."""

    under_way: bool = False  # Its last trial has not been torn down.
    task: str = ""
    setup: str = ""
    remade: tuple[str, ...] = ()  # The dependencies that this set-up makes afresh, so that a copy is of no use to it.


_NOTES = RecordKind(_Notes, "the notes of a trial checkout", is_cache=True)


def confirm_commands(snapshot: Snapshot, asker: Asker) -> None:
    """Have the user agree to each command that a trial runs. With no test command, there is no trial."""
    for stage in Stage if snapshot.settings.test_command else ():
        if command := stage.command(snapshot):
            require_consent(snapshot.project, asker, stage, command)


def why_untested(snapshot: Snapshot) -> TestRun | None:
    """Return the result that stands for a run which cannot start, or None if the tests may run with nobody asked."""
    if blocker := snapshot.settings.blocker:
        return TestRun(RunOutcome.UNTRUSTED, f"the settings have a mistake ({blocker})")
    if not snapshot.settings.test_command:
        return TestRun(RunOutcome.NO_COMMAND, "the project sets no test_command")
    for stage in (Stage.TEST, Stage.SETUP, Stage.TEARDOWN):
        if stage.command(snapshot) and not stage.may_run(snapshot):
            return TestRun(RunOutcome.UNTRUSTED, f"{stage} is not confirmed in this clone")
    return None


def run_tests(
    snapshot: Snapshot,
    commit: str,
    tasks: Sequence[str] = (),
    *,
    fresh: bool = False,
    low_priority: bool = False,
    progress: Progress | None = None,
) -> TestRun:
    """Test one commit, which holds the work of these tasks. It asks nothing, and any number may run at once.

    Code that has recently passed is not tested again, unless the run is wanted `fresh`.
    """
    snapshot.settings.require_sound()
    if untested := why_untested(snapshot):
        return untested
    project, settings = snapshot.project, snapshot.settings
    runs = RunsOnCode(project, tree_of_code(project.git, commit), settings.test_command, settings.setup_command)
    with runs.taking_turns(_TURN_SECONDS):
        if not fresh and (earlier := runs.recent_pass()):
            return replace(earlier, remembered=True)
        with reserve_trial(project) as checkout:
            _tear_down(snapshot, checkout)
            task, variables = next(iter(tasks), ""), {_IN_TRIAL: str(checkout.folder)}
            runner = StageRunner(snapshot, checkout.folder, task, runs.start(), progress, low_priority, variables)
            try:
                run = _Trial(checkout, commit, tasks, runner).run()
            finally:
                failure = _tear_down(snapshot, checkout, runner)
        run = replace(run, lines=(*run.lines, f"aitboard: {failure}")) if failure else run
        if "AITBOARD_BRIEF" not in os.environ:  # An agent's own variables may have left some tests out.
            runs.note(run)
    return run


def run_tests_on_merge(
    snapshot: Snapshot, base: str, works: Sequence[TaskWork], *, low_priority: bool = False
) -> tuple[str, TestRun]:
    """Test a branch merged with these works. Return that merge too, or nothing for it if they conflict."""
    git = snapshot.project.git
    if (tip := git.branch_tip(base) if base else snapshot.head) is None:
        raise Refused(f"there is no base branch {base!r} to test against")
    try:
        commit = merged_privately(git, tip, [work.commit for work in works if not holds_work(git, tip, work.commit)])
    except MergeConflict as conflict:
        cause = f"it conflicts with {base} in {listed(conflict.paths, 5)}"
        return "", TestRun(RunOutcome.CONFLICT, cause, conflicts=tuple(conflict.paths))
    return commit, run_tests(snapshot, commit, [work.task for work in works], low_priority=low_priority)


def run_tests_in_checkout(snapshot: Snapshot, task: str, *, progress: Progress | None = None) -> TestRun:
    """Test the main checkout as it is, for a task that worked there. No pass is remembered, since anyone edits it."""
    snapshot.settings.require_sound()
    if untested := why_untested(snapshot):
        return untested
    runs = RunsOnCode(snapshot.project, "the main checkout")
    with runs.taking_turns(_TURN_SECONDS):
        runner, started = StageRunner(snapshot, snapshot.project.root, task, runs.start(), progress), time.monotonic()
        return _result(runner, Stage.TEST, runner.run(Stage.TEST), started)


def _result(runner: StageRunner, stage: Stage, ran: Ran, started: float, notes: Sequence[str] = ()) -> TestRun:
    lines = (*ran.lines[-_KEPT_LINES:], *(f"aitboard: {text}" for text in notes))
    outcome, cause = (RunOutcome.PASSED, "") if ran.code == 0 else (RunOutcome.FAILED, f"{stage} {ran.ending}")
    return TestRun(outcome, cause, lines, str(runner.log), time.monotonic() - started)


class _Trial:
    def __init__(self, checkout: TrialCheckout, commit: str, tasks: Sequence[str], runner: StageRunner) -> None:
        self._checkout, self._commit, self._runner = checkout, commit, runner
        self._project, self._folder = checkout.project, checkout.folder
        self._worktrees = [folder for folder, mark in all_marks(self._project).items() if mark.task in tasks]
        self._installed = dependencies(self._project.root)
        self._unfilled: dict[str, str] = {}
        self._withheld: Sequence[str] = ()  # The dependencies that were taken away for a second try at the set-up.

    def run(self) -> TestRun:
        started, setup = time.monotonic(), Stage.SETUP.command(self._runner.snapshot)
        earlier = _read_notes(self._checkout)
        remade = earlier.remade if earlier.setup == setup else ()
        self._lay_out(without=remade)
        # A submodule that the user has not filled either may be private or optional.
        if needed := [path for path in self._unfilled if (self._project.root / path / ".git").exists()]:
            write_text(self._runner.log, "\n".join(lines := tuple(self._unfilled.values())))
            return TestRun(
                RunOutcome.FAILED, f"the submodule {needed[0]} cannot be filled", lines, str(self._runner.log)
            )
        if setup:
            ran, remade = self._set_up(remade)
            _write_notes(self._checkout, _Notes(True, self._runner.task, setup, remade))
            if ran.code != 0:
                return _result(self._runner, Stage.SETUP, ran, started)
            self._undo_shortcuts(remade)
        else:
            replace_built_copies(self._folder, self._installed)
        ran = self._runner.run(Stage.TEST)
        notes = [*self._unfilled.values(), *(self._hint() if ran.code else ())]
        return _result(self._runner, Stage.TEST, ran, started, notes)

    def _hint(self) -> list[str]:
        """Name what the agents had and the trial lacked, since that may be why the tests pass for them."""
        own = [path for folder in self._worktrees if folder.exists() for path in irreplaceable(folder)]
        lacked = listed([path for path in own if not (self._folder / path).exists()], 10)
        hint = (
            f"the tests ran without the worktree's {lacked}, which git ignores and so would not land. If they need "
            "such a file, commit it with `git add -f`, make it in setup_command, or name yours in .worktreeinclude"
        )
        return [hint] if lacked else []

    def _lay_out(self, without: Sequence[str]) -> None:
        checkout, root = self._checkout, self._project.root
        self._runner.say("Preparing the trial checkout")
        checkout.check_out(self._commit)
        checkout.clean(keep=[path for path in self._installed if path not in without])
        self._unfilled = fill_submodules(self._folder, [*self._worktrees, root])
        wanted = dict.fromkeys([*self._wanted(), *included(root, self._folder)])
        if paths := [path for path in wanted if path not in without]:
            checkout.copy_in(paths)
            checkout.restore_tracked(self._commit)  # The commit may track a file that the main checkout ignores.
        _write_notes(checkout, replace(_read_notes(checkout), under_way=True, task=self._runner.task))

    def _wanted(self) -> list[str]:
        """The dependencies of a package that the commit lacks are left out."""
        return [path for path in self._installed if (self._folder / path).parent.is_dir()]

    def _set_up(self, remade: tuple[str, ...]) -> tuple[Ran, tuple[str, ...]]:
        """Return how the set-up went, and the dependencies that it is best not given the next time."""
        copies = [path for path in self._installed if _is_folder(self._folder / path)]
        for path in copies:
            (self._folder / path / _WITNESS).touch()
        ran = self._runner.run(Stage.SETUP)
        if ran.code and copies:
            # A command such as `uv venv` or `ln -s` refuses a folder that is already there.
            _tear_down(self._runner.snapshot, self._checkout, self._runner)
            self._lay_out(without=[*remade, *copies])
            self._withheld = copies
            ran = self._runner.run(Stage.SETUP)
        made = [path for path in copies if os.path.lexists(self._folder / path)]
        for path in made:
            with contextlib.suppress(OSError):
                (self._folder / path / _WITNESS).unlink()
                continue
            remade += (path,)
        return ran, remade if ran.code == 0 else ()

    def _undo_shortcuts(self, remade: Sequence[str]) -> None:
        """The set-up may have linked or copied the user's dependencies, or have changed the code that is to land."""
        folder = self._folder
        linked = [path for path in self._installed if (folder / path).is_symlink()]
        if wanted := [*linked, *(path for path in self._withheld if path not in remade)]:
            self._checkout.copy_in(wanted, again=True)
        point_here(self._project, folder, self._installed)
        self._checkout.restore_tracked(self._commit)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _read_notes(checkout: TrialCheckout) -> _Notes:
    return _NOTES.read(checkout.state / "notes.json") or _Notes()


def _write_notes(checkout: TrialCheckout, notes: _Notes) -> None:
    _NOTES.write(checkout.state / "notes.json", notes)


def _tear_down(snapshot: Snapshot, checkout: TrialCheckout, runner: StageRunner | None = None) -> str:
    """End the checkout's last trial, even one whose process was killed. Return why the teardown failed, if it did."""
    notes, variables = _read_notes(checkout), {_IN_TRIAL: str(checkout.folder)}
    if not notes.under_way:
        return ""
    runner = runner or StageRunner(snapshot, checkout.folder, notes.task, checkout.state / "log", variables=variables)
    failure = runner.tear_down() if checkout.git_dir.exists() and checkout.folder.exists() else ""
    # A server that outlived its trial would answer the next one's tests with the old code.
    for number in (signal.SIGTERM, signal.SIGKILL):
        leftovers = left_running(None, _IN_TRIAL, str(checkout.folder))
        for process in leftovers:
            with contextlib.suppress(OSError):
                os.kill(process.pid, number)
        if not leftovers:
            break
    _write_notes(checkout, replace(notes, under_way=False))
    return failure


def end_killed_trials(snapshot: Snapshot) -> None:
    for checkout in idle_trials(snapshot.project):
        _tear_down(snapshot, checkout)
