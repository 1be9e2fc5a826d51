"""What this checkout knows about a claim that it made: the agent, its phase, and any step left unfinished."""

import contextlib
from dataclasses import asdict, dataclass, field, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from ..files import exclusive, read_state, write_state
from ..formats.ids import read_id
from ..project import Project
from .processes import Process

FORMAT = 1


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
    RELEASE = "release"


@dataclass(frozen=True, slots=True)
class Run:
    task: str
    phase: Phase = Phase.PLANNING
    step: Step = Step.NONE
    # Every process that this checkout has put in the task's lock, newest last.
    holders: tuple[Process, ...] = ()
    detail: dict[str, Any] = field(default_factory=dict[str, Any])  # What is needed to finish or undo the step.
    agent: str = ""
    model: str = ""
    pane: str = ""
    socket: str = ""
    exit_code: int = -1  # Of an agent that ran in the foreground; tmux keeps that of any other.
    base: str = ""  # The branch to land on.
    start: str = ""  # HEAD at the claim.
    # After "Review & replan": the commit shown, the scope it was shown for, and the rows to review.
    replan_commit: str = ""
    replan_scope: str = ""
    replan_rows: tuple[str, ...] = ()
    evidence: str = ""  # The premise evidence as the brief words it.
    news: str = ""  # The last thing that the agent was told.
    undelivered: bool = False


def _decode(task: str, raw: dict[str, Any]) -> Run | None:
    try:
        values = {item.name: raw[item.name] for item in fields(Run) if item.name in raw}
        run = Run(**values)
        run = replace(
            run,
            phase=Phase(run.phase),
            step=Step(run.step),
            holders=tuple(Process(**holder) for holder in raw["holders"]),
            replan_rows=tuple(run.replan_rows),
        )
    except (TypeError, ValueError, KeyError):
        return None
    blank = Run(task)
    sound = all(isinstance(getattr(run, item.name), type(getattr(blank, item.name))) for item in fields(Run))
    return run if sound and run.task == task else None


class Runs:
    def __init__(self, project: Project) -> None:
        self.folder = project.state / "runs"
        self._agents = project.state / "agents"
        self._mutex = project.state / "runs.lock"

    def get(self, task: str) -> Run | None:
        return _decode(task, read_state(self.folder / f"{task}.json"))

    def all(self) -> dict[str, Run]:
        tasks = (read_id(path.stem) for path in self.folder.glob("*.json"))
        return {task: run for task in tasks if task and (run := self.get(task))}

    def save(self, run: Run) -> Run:
        with exclusive(self._mutex):
            write_state(self.folder / f"{run.task}.json", {"format": FORMAT, **asdict(run)})
        return run

    def change(self, task: str, **values: Any) -> Run:
        with exclusive(self._mutex):
            return self.save(replace(self.get(task) or Run(task), **values))

    def forget(self, task: str) -> None:
        with exclusive(self._mutex):
            (self.folder / f"{task}.json").unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            for path in self.agent_folder(task).iterdir():
                path.unlink()
            self.agent_folder(task).rmdir()

    def agent_folder(self, task: str) -> Path:
        """Holds the brief, the launch script, and what the agent's hooks report."""
        return self._agents / task
