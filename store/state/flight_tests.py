"""Keeps the result of the last test run on the base branch merged with the finished work in flight."""

from dataclasses import asdict, dataclass
from pathlib import Path

from ..files import read_state, write_state
from ..project import Project

FORMAT = 1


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


def flight_tests_file(project: Project) -> Path:
    return project.state / "flight-tests.json"


def read_flight_tests(project: Project) -> FlightTests:
    """Return the last result. A file that is missing, damaged or of another format reads as no result."""
    raw = read_state(flight_tests_file(project))
    try:
        rows = raw["failures"] if raw["format"] == FORMAT else None
        failures = (JointFailure(tuple(r["tasks"]), r["base"], r["ending"], tuple(r["lines"])) for r in rows or ())
        found = FlightTests(raw["version"], tuple(raw["tasks"]), tuple(failures), raw["problem"])
    except (KeyError, TypeError):
        return FlightTests()
    return FlightTests() if rows is None else found


def save_flight_tests(project: Project, result: FlightTests) -> None:
    write_state(flight_tests_file(project), {"format": FORMAT, **asdict(result)})
