"""What this checkout pushed for a task that is in review."""

from dataclasses import asdict, dataclass

from ..files import read_state, write_state
from .runs import Runs

_FORMAT = 1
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


def read_pull_request(runs: Runs, task: str) -> PullRequest | None:
    raw = read_state(runs.agent_folder(task) / _NAME)
    try:
        return PullRequest(**raw) if raw.pop("format", None) == _FORMAT else None
    except TypeError:
        return None


def write_pull_request(runs: Runs, task: str, request: PullRequest | None) -> None:
    file = runs.agent_folder(task) / _NAME
    if request:
        write_state(file, {"format": _FORMAT, **asdict(request)})
    else:
        file.unlink(missing_ok=True)
