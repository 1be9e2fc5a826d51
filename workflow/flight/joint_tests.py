"""Tests the base branch merged with the finished work in flight, and names the tasks that break it together."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from ...store.errors import Refused
from ...store.files import exclusive
from ...store.snapshot import Snapshot
from ...store.state.flight_tests import FlightTests, JointFailure, read_flight_tests, save_flight_tests
from ...store.state.runs import Phase
from ...store.state.test_runs import RunOutcome, TestRun
from ...store.task_work import TaskWork, landing_branch, read_work
from ...store.text import listed
from ...store.vcs.history.diffs import tree_of_code
from ...store.vcs.overrides import scratch_objects
from ..asking import Asker
from ..background import start_detached
from ..context import Context
from ..worktree import trial

_KEPT_LINES = 30
_MOST_ROUNDS = 3
_TURN_SECONDS = 4 * 3600
# It runs the tests on the base merged with these tasks.
_Suite = Callable[[tuple[str, ...]], TestRun]


def is_wanted(snapshot: Snapshot) -> bool:
    return snapshot.profile.test_in_flight or snapshot.settings.test_in_flight


def finished_tasks(snapshot: Snapshot) -> list[str]:
    """Return the tasks in flight whose agents have said that they are done."""
    runs = (snapshot.runs[task] for task in snapshot.in_flight if task in snapshot.runs)
    return [run.task for run in runs if run.phase in (Phase.TO_REVIEW, Phase.IN_REVIEW) and not run.step]


def standing_failures(snapshot: Snapshot) -> list[JointFailure]:
    """Return the failures of the last run whose tasks are all still finished and in flight."""
    finished = set(finished_tasks(snapshot))
    failures = read_flight_tests(snapshot.project).failures if finished else ()
    return [failure for failure in failures if finished.issuperset(failure.tasks)]


def why_untested(snapshot: Snapshot) -> str:
    """Return why `test_in_flight` is set and has no answer for the finished work, or nothing."""
    if not (is_wanted(snapshot) and finished_tasks(snapshot)):
        return ""
    last = read_flight_tests(snapshot.project)
    return _why_not_run(snapshot) or (last.problem if set(finished_tasks(snapshot)).issuperset(last.tasks) else "")


def _why_not_run(snapshot: Snapshot) -> str:
    untested = trial.why_untested(snapshot)
    remedy = "; run `aitboard test-in-flight` once" if untested and untested.outcome is RunOutcome.UNTRUSTED else ""
    return untested.cause + remedy if untested else ""


def start_if_due(snapshot: Snapshot) -> bool:
    """Start the tests in a process of their own, if they are wanted and trusted and their last result is outdated."""
    if not (is_wanted(snapshot) and finished_tasks(snapshot)) or _why_not_run(snapshot):
        return False
    with scratch_objects(snapshot.project) as env:
        version = _version(snapshot, _finished_work(snapshot, env))
    if version == read_flight_tests(snapshot.project).version:
        return False
    try:
        with exclusive(snapshot.project.state / "flight-tests.lock", timeout=0):
            start_detached(snapshot, ["test-in-flight"])
    except Refused:
        return False  # The run that is under way looks again when it ends.
    return True


def run_joint_tests(context: Context, asker: Asker) -> FlightTests:
    """Run the tests at low priority and store the result. Runs take turns, and work that changes is tested again."""
    snapshot = context.reader.read()
    snapshot.settings.require_sound()
    if not snapshot.settings.test_command:
        raise Refused("there is nothing to run: set test_command in the project's settings")
    trial.confirm_commands(snapshot, asker)
    known = read_flight_tests(context.project)
    with exclusive(context.project.state / "flight-tests.lock", timeout=_TURN_SECONDS):
        # A result that was there before the call is made anew. One that came while it waited will do.
        result = last if (last := read_flight_tests(context.project)) != known else FlightTests()
        for _ in range(_MOST_ROUNDS):
            snapshot = context.reader.read()
            works = _finished_work(snapshot)
            if (version := _version(snapshot, works)) == result.version:
                break
            result = _test(snapshot, asker, works, version)
            save_flight_tests(context.project, result)
    return result


def _finished_work(snapshot: Snapshot, env: dict[str, str] | None = None) -> dict[str, list[TaskWork]]:
    """Return the finished work by the branch that it will land on. Work in the shared checkout has none of its own."""
    found: dict[str, list[TaskWork]] = {}
    for work in filter(None, (read_work(snapshot, task, env) for task in finished_tasks(snapshot))):
        found.setdefault(landing_branch(snapshot, work.task, work.workspace), []).append(work)
    return found


def _version(snapshot: Snapshot, works: dict[str, list[TaskWork]]) -> str:
    git = snapshot.project.git
    bases = [(tip := git.branch_tip(base)) and tree_of_code(git, tip) for base in works]
    trees = [(work.task, work.tree) for group in works.values() for work in group]
    return hashlib.sha256(ascii((snapshot.settings.test_command, bases, trees)).encode()).hexdigest()


def _test(snapshot: Snapshot, asker: Asker, works: dict[str, list[TaskWork]], version: str) -> FlightTests:
    failures: list[JointFailure] = []
    problems: list[str] = []
    for base, group in works.items():
        suite, tasks = cache(partial(_run, snapshot, asker, base, group)), tuple(work.task for work in group)
        try:
            if suite(tasks).outcome is RunOutcome.PASSED:
                continue
            if suite(()).outcome is RunOutcome.FAILED:
                raise Refused(f"the tests fail on {base} by itself")
            for culprits in _breaking_sets(suite, tasks):
                ran = suite(culprits)
                if ran.outcome is RunOutcome.FAILED:
                    failures.append(
                        JointFailure(
                            culprits, base, ran.cause.removeprefix("test_command "), tuple(ran.lines[-_KEPT_LINES:])
                        )
                    )
                else:
                    problems.append(f"t{culprits[-1]} does not merge with the rest, in {listed(ran.conflicts)}")
        except Refused as error:
            problems.append(str(error))
    tested = tuple(work.task for group in works.values() for work in group)
    return FlightTests(version, tested, tuple(failures), "; ".join(problems))


def _breaking_sets(suite: _Suite, tasks: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Add the tasks one by one. For each that breaks the rest, yield the fewest tasks with which it does so."""
    sound: tuple[str, ...] = ()
    for task in tasks:
        outcome = suite((*sound, task)).outcome
        if outcome is RunOutcome.PASSED:
            sound += (task,)
            continue
        needed = () if suite((task,)).outcome is outcome else sound
        for other in needed:
            rest = tuple(each for each in needed if each != other)
            needed = rest if suite((*rest, task)).outcome is outcome else needed
        yield (*needed, task)


def _run(snapshot: Snapshot, asker: Asker, base: str, works: list[TaskWork], tasks: tuple[str, ...]) -> TestRun:
    asker.progress(f"Testing {' + '.join([base, *(f't{task}' for task in tasks)])}")
    _, run = trial.run_tests_on_merge(snapshot, base, [w for w in works if w.task in tasks], low_priority=True)
    if run.outcome not in (RunOutcome.PASSED, RunOutcome.FAILED, RunOutcome.CONFLICT):
        raise Refused(run.cause)
    return run
