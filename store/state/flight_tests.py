"""Keeps the result of the last test run on the base branch merged with the finished work in flight."""

from dataclasses import dataclass
from pathlib import Path

from ..project import Project
from ..records import RecordKind


@dataclass(frozen=True, slots=True)
class JointFailure:
    """The tests fail on the base merged with these tasks, and pass if any one of them is left out."""

    tasks: tuple[str, ...]
    base: str
    ending: str  # Such as "exited with 1".
    lines: tuple[str, ...] = ()  # The end of the output.


@dataclass(frozen=True, slots=True)
class FlightTests:
    version: str = ""  # A digest of the command, the base's code and each task's files.
    tasks: tuple[str, ...] = ()
    failures: tuple[JointFailure, ...] = ()
    problem: str = ""  # Why the run could not say which tasks are at fault.


_RESULT = RecordKind(FlightTests, "the result of the joint tests", "aitboard/flight-tests.json")


def flight_tests_file(project: Project) -> Path:
    return project.state / "flight-tests.json"


def read_flight_tests(project: Project) -> FlightTests:
    return _RESULT.read(flight_tests_file(project)) or FlightTests()


def save_flight_tests(project: Project, result: FlightTests) -> None:
    _RESULT.write(flight_tests_file(project), result)
