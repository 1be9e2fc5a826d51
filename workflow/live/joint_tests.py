"""Tests the base branch merged with the finished work in flight, and names the tasks that break it together."""

from ...store.snapshot import Snapshot
from ...store.state.flight_tests import JointFailure, read_flight_tests
from ...store.state.runs import Phase


def is_wanted(snapshot: Snapshot) -> bool:
    return snapshot.profile.test_in_flight or snapshot.settings.test_in_flight


def finished_tasks(snapshot: Snapshot) -> list[str]:
    """Return the tasks in flight whose agents have said that they are done."""
    runs = (snapshot.runs[task] for task in snapshot.in_flight if task in snapshot.runs)
    return [run.task for run in runs if run.phase in (Phase.TO_REVIEW, Phase.IN_REVIEW)]


def standing_failures(snapshot: Snapshot) -> list[JointFailure]:
    """Return the failures of the last run whose tasks are all still finished and in flight."""
    failures = read_flight_tests(snapshot.project).failures if is_wanted(snapshot) else ()
    return [failure for failure in failures if set(failure.tasks) <= set(finished_tasks(snapshot))]
