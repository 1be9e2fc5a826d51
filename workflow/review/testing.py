"""The tests that run by themselves once an agent is done."""

from enum import StrEnum

from ...store.snapshot import Snapshot
from ...store.state import trust
from ..background import start_detached


class Testing(StrEnum):
    STARTED = "started"
    NO_COMMAND = "no_command"
    UNTRUSTED = "untrusted"


def start_tests(snapshot: Snapshot, task: str) -> Testing:
    """Test the task's work in a process of its own, if the user has confirmed the command."""
    command = snapshot.settings.test_command
    if not command:
        return Testing.NO_COMMAND
    if not trust.is_trusted(snapshot.project, "test_command", command):
        return Testing.UNTRUSTED
    start_detached(snapshot, ["review", task, "--test"])
    return Testing.STARTED
