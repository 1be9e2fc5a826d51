"""Profiles: how much a pick asks, and where the work happens."""

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from ..errors import FormatError, Refused
from ..project import Project
from ..text import fold
from . import nodes
from .nodes import Node
from .settings import TRUE_WORDS, read_yaml, scalar


class AdmissionMode(StrEnum):
    CONFIRM = "confirm"
    WARN = "warn"
    OFF = "off"


class AssessmentMode(StrEnum):
    OFF = "off"
    SHOW = "show"
    ASK = "ask"


class LandingMethod(StrEnum):
    MERGE = "merge"
    SQUASH = "squash"
    REBASE = "rebase"
    PULL_REQUEST = "pull_request"


class InferredMode(StrEnum):
    """Whether a pick asks about the findings of a task that has no baseline."""

    OFF = "off"
    ASK = "ask"


_CHECKS_OFF = 'parallel_admission: "off"  # confirm, warn or "off"\nparallel_assessment: "off"  # "off", show or ask\n'
SHIPPED = {
    "default": "name: default\ndescription: Each task works in its own worktree\ncreate_worktree: true\n" + _CHECKS_OFF,
    "fast": "name: fast\ndescription: Agents work in the checkout\ncreate_worktree: false\n" + _CHECKS_OFF,
    "remote": "name: remote\ndescription: Nobody is there to answer questions\nheadless: true\n" + _CHECKS_OFF,
}
_Mode = TypeVar("_Mode", bound=StrEnum)


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    headless: bool = False
    create_worktree: bool = False
    base_branch: str = ""
    admission: AdmissionMode = AdmissionMode.WARN
    assessment: AssessmentMode = AssessmentMode.OFF
    plan_window: float | None = None  # Seconds for which an approved plan may be reused.
    output_branch: str = ""  # The branch to land on, where that is not the base branch.
    land_by: LandingMethod = LandingMethod.MERGE
    premise_inferred: InferredMode = InferredMode.OFF
    test_in_flight: bool = False
    queue_lands: bool = False
    queue_retries: int = 2  # How often failing tests or a merge conflict go back to the agent.
    queue_stall: float = 30 * 60  # The seconds that an agent may go without progress.
    queue_cost_limit: float | None = None  # The dollars that one run of the queue may spend.


def _files(project: Project) -> dict[str, Path]:
    """Each profile's file. A local one wins."""
    folder = project.metadata / "profiles"
    paths = (path for place in (folder, folder / "local") if place.is_dir() for path in sorted(place.iterdir()))
    return {path.stem: path for path in paths if path.suffix == ".yaml" and not path.name.startswith(".")}


def profile_names(project: Project) -> list[str]:
    return sorted({*SHIPPED, *_files(project)})


def read_profile(project: Project, name: str) -> Profile:
    files = _files(project)
    name = name if name in files else next((n for n in (*files, *SHIPPED) if fold(n) == fold(name)), name)
    if path := files.get(name):
        try:
            return _parse(name, read_yaml(path))
        except FormatError as error:
            raise error.at(path.relative_to(project.root)) from None
    if name in SHIPPED:
        return _parse(name, nodes.parse(SHIPPED[name]))
    raise Refused(f"there is no profile {name!r}: use one of {', '.join(profile_names(project))}")


def _parse(name: str, root: Node) -> Profile:
    def wrong(key: str, allowed: str) -> FormatError:
        node = root.get(key)
        return FormatError(f"{key} is {nodes.one_line(node)}, but must be {allowed}", node.start[0] + 1)

    def flag(key: str) -> bool:
        text = scalar(root.get(key), key).lower()
        if text not in ("", *TRUE_WORDS, "false", "no", "off"):
            raise wrong(key, "true or false")
        return text in TRUE_WORDS

    def mode(key: str, default: _Mode) -> _Mode:
        node, kind = root.get(key), type(default)
        text = default if node.null else node.value.lower()
        try:
            return kind("off" if text == "false" and node.plain else text)
        except ValueError:
            raise wrong(key, "one of " + ", ".join(kind)) from None

    def number(key: str, unit: str) -> float | None:
        text = scalar(root.get(key), key)
        if text and not re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text):
            raise wrong(key, f"a number of {unit}")
        return float(text) if text else None

    defaults = Profile(name)
    hours = number("plan_verification_stale_after_hours", "hours")
    retries, minutes = number("queue_retries", "times"), number("queue_stall_minutes", "minutes")
    return Profile(
        name=name,
        headless=flag("headless"),
        create_worktree=flag("create_worktree"),
        base_branch=scalar(root.get("base_branch"), "base_branch"),
        admission=mode("parallel_admission", AdmissionMode.WARN),
        assessment=mode("parallel_assessment", AssessmentMode.OFF),
        plan_window=None if hours is None else hours * 3600,
        output_branch=scalar(root.get("output_branch"), "output_branch"),
        land_by=mode("land_by", defaults.land_by),
        premise_inferred=mode("premise_inferred", defaults.premise_inferred),
        test_in_flight=flag("test_in_flight"),
        queue_lands=flag("queue_lands"),
        queue_retries=defaults.queue_retries if retries is None else int(retries),
        queue_stall=defaults.queue_stall if minutes is None else minutes * 60,
        queue_cost_limit=number("queue_cost_limit", "dollars"),
    )
