"""What this checkout knows about a claim that it made: the agent, its phase, and any step left unfinished."""

import shutil
from dataclasses import asdict, dataclass, field, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar, cast, get_origin, get_type_hints, is_typeddict

from ..errors import Refused
from ..files import exclusive, read_state, write_state
from ..formats.ids import read_id
from ..processes import Process
from ..project import Project
from .landing_steps import ArchiveDetail, LandingDetail, ReleaseDetail
from .steps import ApprovalDetail, ClaimDetail, NoDetail

FORMAT = 1
StepDetail = NoDetail | ClaimDetail | ApprovalDetail | LandingDetail | ArchiveDetail | ReleaseDetail
_Detail = TypeVar("_Detail", bound=StepDetail)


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
    detail: StepDetail = field(default_factory=NoDetail)  # What is needed to finish or undo the step.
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

    def detail_as(self, kind: type[_Detail]) -> _Detail:
        """Return what the step wrote down. A record that lacks a key of `kind`, or has a wrong value, is refused."""
        stored = cast("dict[str, object]", self.detail)
        required: frozenset[str] = vars(kind)["__required_keys__"]
        for key, hint in get_type_hints(kind).items():
            if key in required and key not in stored:
                raise _unusable(self.task, f"the {self.step} step has no key {key!r}")
            if key in stored and hint is not Any and not isinstance(stored[key], _runtime_type(hint)):
                raise _unusable(self.task, f"the key {key!r} of the {self.step} step has the wrong kind of value")
        return cast("_Detail", stored)


def _runtime_type(hint: Any) -> Any:
    origin = get_origin(hint)
    return origin if origin in (dict, list) else dict if is_typeddict(hint) else object if origin else hint


def _unusable(task: str, cause: str, remedy: str = "") -> Refused:
    remedy = remedy or f"Delete that file, then see where the task stands with `aitboard flight {task}`"
    return Refused(f"the run record aitboard/runs/{task}.json in git's folder cannot be used: {cause}. {remedy}")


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
        # An agent's sandbox is granted this folder, and not the whole of the run state.
        self._mutex = project.state / "busy" / "runs.lock"

    def get(self, task: str) -> Run | None:
        """Return the task's run. A damaged record counts as none, and one of another format is refused."""
        raw = read_state(self.folder / f"{task}.json")
        if raw.get("format", FORMAT) != FORMAT:
            cause = f"its format is {raw['format']!r}, and this aitboard reads format {FORMAT}"
            raise _unusable(task, cause, "Use the aitboard that wrote it, or delete that file")
        return _decode(task, raw)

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
                elif task and path.exists():
                    missing = [key for key in ("task", "holders") if key not in read_state(path)]
                    raise _unusable(task, f"it has no key {missing[0]!r}" if len(missing) == 1 else "it is damaged")
            except Refused as error:
                problems.append(str(error))
        return runs, tuple(problems)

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
        shutil.rmtree(self.agent_folder(task), ignore_errors=True)

    def agent_folder(self, task: str) -> Path:
        """Holds the brief, the launch script, and what the agent's hooks report."""
        return self._agents / task
