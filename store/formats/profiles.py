"""Profiles: how much a pick asks, and where the work happens."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from ..project import Project
from .schema import FLAG, TEXT, Setting, choice, number, whole_number

# A profile's name with this ending stands for that profile under the run's terms, for every process that gets it.
UNDER_TERMS = "+queue"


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
# The keys that the `ait` tools keep in a profile.
AIT_PROFILE_KEYS = frozenset(
    """name description skip_task_confirmation default_email plan_preference plan_preference_child
    plan_verification_required post_plan_action post_plan_action_for_child record_gates default_gates rendered_gates
    max_parallel_gates enablefeedbackquestions manual_verification_followup_mode manual_verification_mode
    explore_auto_continue explore_label_confirm review_default_modes review_auto_continue force_unlock_stale
    done_task_action orphan_parent_action complexity_action review_action issue_action abort_plan_action
    abort_revert_status qa_mode qa_run_tests qa_tier shadow_impl_review_tier remote_drift_check run_location
    risk_evaluation test_followup_task""".split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    headless: Annotated[bool, Setting(FLAG, "Whether to go on without asking, and to run agents without a screen")] = (
        False
    )
    create_worktree: Annotated[bool, Setting(FLAG, "Whether each task gets a worktree and a branch of its own")] = False
    base_branch: Annotated[
        str, Setting(TEXT, "The branch that work starts from", unset="the branch that is checked out at the pick")
    ] = ""
    admission: Annotated[
        AdmissionMode,
        Setting(
            choice(AdmissionMode),
            "When the approval of a plan asks about conflicts: `confirm` on anything but a clear verdict, `warn` on a "
            "conflict or a check that could not be made",
            key="parallel_admission",
        ),
    ] = AdmissionMode.WARN
    assessment: Annotated[
        AssessmentMode,
        Setting(
            choice(AssessmentMode),
            "Whether a pick first looks at the work in flight: `show` asks only on an overlap, and `ask` always",
            key="parallel_assessment",
        ),
    ] = AssessmentMode.OFF
    plan_window: Annotated[
        float | None,  # In seconds.
        Setting(
            number("hours", scale=3600),
            "How long an approved plan may be reused",
            key="plan_verification_stale_after_hours",
            unset="no limit",
        ),
    ] = None
    output_branch: Annotated[str, Setting(TEXT, "The branch that work lands on", unset="the base branch")] = ""
    land_by: Annotated[LandingMethod, Setting(choice(LandingMethod), "How work [lands](landing.md)")] = (
        LandingMethod.MERGE
    )
    premise_inferred: Annotated[
        InferredMode, Setting(choice(InferredMode), "Whether a pick also asks about a stale task that has no baseline")
    ] = InferredMode.OFF
    test_in_flight: Annotated[bool, Setting(FLAG, "Whether finished work in flight is tested together")] = False
    queue_lands: Annotated[bool, Setting(FLAG, "Whether the [queue](queue.md) lands work that passes its tests")] = (
        False
    )
    queue_retries: Annotated[
        int, Setting(whole_number("times"), "How often failing tests or a merge conflict go back to the agent")
    ] = 2
    queue_stall: Annotated[
        float,  # In seconds.
        Setting(
            number("minutes", scale=60),
            "How long the queue lets an agent go without progress; 0 means for ever",
            key="queue_stall_minutes",
        ),
    ] = 30 * 60
    queue_cost_limit: Annotated[
        float | None, Setting(number("dollars"), "What one run of the queue may spend in this clone", unset="no limit")
    ] = None


def profile_files(project: Project) -> dict[str, Path]:
    """Return each profile's file. A local one wins, and so does one that ends in `.yaml`."""
    folder = project.metadata / "profiles"
    listed = (sorted(place.iterdir(), reverse=True) for place in (folder, folder / "local") if place.is_dir())
    paths = (path for paths in listed for path in paths if not path.name.startswith("."))
    return {path.stem: path for path in paths if path.suffix in (".yaml", ".yml")}


def profile_names(project: Project) -> list[str]:
    return sorted({*SHIPPED, *profile_files(project)})
