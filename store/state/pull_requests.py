"""What this checkout pushed for a task that is in review."""

from dataclasses import dataclass

from ..forges.remarks import Remark
from ..records import RecordKind
from .runs import Runs

_NAME = "pull_request.json"


@dataclass(frozen=True, slots=True)
class PullRequest:
    branch: str
    base: str
    commit: str  # The tip that was pushed.
    onto: str  # The commit of the base that it was put on.
    work: str  # The frozen work that it was made from.
    address: str = ""  # The pull request, or else the page on which a person can open it.
    opened: bool = False
    upstream: str = ""  # The remote that has the base. It is empty for the remote that the team shares.
    fork: str = ""  # The remote that has the branch, likewise.
    closed: bool = False  # It takes no more commits.
    waiting: tuple[Remark, ...] = ()  # What the host last showed that the agent has not been given.
    passed_on: tuple[str, ...] = ()  # The ids of the remarks that it has been given.


_REQUEST = RecordKind(
    PullRequest,
    "the record of a pull request",
    f"aitboard/agents/*/{_NAME}",
    "Move that file away, then land the task again to find its pull request",
)


def read_pull_request(runs: Runs, task: str) -> PullRequest | None:
    return _REQUEST.read(runs.agent_folder(task) / _NAME)


def write_pull_request(runs: Runs, task: str, request: PullRequest | None) -> None:
    file = runs.agent_folder(task) / _NAME
    if request:
        _REQUEST.write(file, request)
    else:
        file.unlink(missing_ok=True)
