"""What this checkout knows about a claim that it made: the agent, its phase, and any step left unfinished."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from ..errors import explain
from ..files import exclusive
from ..formats.ids import read_id
from ..processes import Process
from ..project import Project
from ..records import RecordKind, UnreadableRecord

_Detail = TypeVar("_Detail", bound=Mapping[str, Any])


class Phase(StrEnum):
    PLANNING = "planning"
    SUBMITTED = "plan to approve"
    IMPLEMENTING = "implementing"
    TO_REVIEW = "to review"  # The agent has said that it is done.
    IN_REVIEW = "in review"  # A pull request is open.


class Step(StrEnum):
    """A change in several parts. It is recorded before the first, and cleared after the last."""

    NONE = ""
    CLAIM = "claim"
    APPROVE = "approve"
    LAND = "land"
    ARCHIVE = "archive"
    ABORT = "release"


@dataclass(frozen=True, slots=True)
class Run:
    task: str
    phase: Phase = Phase.PLANNING
    step: Step = Step.NONE
    # Every process that this checkout has put in the task's lock, newest last.
    holders: tuple[Process, ...] = ()
    detail: Mapping[str, Any] = field(default_factory=dict[str, Any])  # One of the types in `steps`.
    step_branch: str = ""  # The branch on which the step changes task files.
    awaits_approval: bool = False  # It had to plan, or has handed a plan in, and nobody has approved that.
    agent: str = ""
    model: str = ""
    pane: str = ""
    socket: str = ""
    exit_code: int = -1  # Of an agent that ran in the foreground; tmux keeps that of any other.
    base: str = ""  # The branch to land on.
    start: str = ""  # HEAD at the claim.
    claimed_at: float = 0
    # After "Review & replan": the commit shown, the scope it was shown for, and the rows to review.
    replan_commit: str = ""
    replan_scope: str = ""
    replan_rows: tuple[str, ...] = ()
    evidence: str = ""  # The premise evidence as the brief words it.
    news: str = ""  # The last thing that the agent was told.
    undelivered: bool = False

    def detail_as(self, kind: type[_Detail]) -> _Detail:
        """Return what the step wrote down. A record that lacks a key of `kind`, or has a wrong value, is refused."""
        import msgspec  # The board's first frame does not wait for it.

        try:
            return msgspec.convert(self.detail, kind)
        except msgspec.ValidationError as error:
            place = f"aitboard/runs/{self.task}.json in git's folder"
            raise _RUN.damaged(place, f"in its {self.step} step, {error}") from None


_RUN = RecordKind(Run, "the run record", remedy="Move that file away, then look at `aitboard flight`")


class Runs:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.folder = project.state / "runs"
        self._agents = project.state / "agents"
        # An agent's sandbox is granted this folder, and not the whole of the run state.
        self._mutex = project.state / "busy" / "runs.lock"

    def get(self, task: str) -> Run | None:
        path = self.folder / f"{task}.json"
        if (run := _RUN.read(path)) and run.task != task:
            raise _RUN.damaged(path, f"it is the record of t{run.task}")
        return run

    def all(self) -> dict[str, Run]:
        return self.read_all()[0]

    def read_all(self) -> tuple[dict[str, Run], tuple[str, ...]]:
        """Return the runs that can be read, and a sentence for each record that cannot."""
        runs: dict[str, Run] = {}
        problems: list[str] = []
        for path in sorted(self.folder.glob("*.json")):
            try:
                if (task := read_id(path.stem)) and (run := self.get(task)):
                    runs[task] = run
            except (OSError, UnreadableRecord) as error:
                problems.append(explain(error))
        return runs, tuple(problems)

    def save(self, run: Run) -> Run:
        run = replace(run, step_branch=(run.step_branch or self._project.data_git.branch()) if run.step else "")
        with exclusive(self._mutex):
            _RUN.write(self.folder / f"{run.task}.json", run)
        return run

    def change(self, task: str, **values: Any) -> Run:
        with exclusive(self._mutex):
            return self.save(replace(self.get(task) or Run(task), **values))

    def forget(self, task: str) -> None:
        with exclusive(self._mutex):
            (self.folder / f"{task}.json").unlink(missing_ok=True)
        shutil.rmtree(self.agent_folder(task), ignore_errors=True)

    def agent_folder(self, task: str) -> Path:
        """Holds the brief, the launch script, and what the agent's hooks report."""
        return self._agents / task
