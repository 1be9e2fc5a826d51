"""The ways in which a landing stops that a caller tells apart. Each has the advice to give the task's agent."""

from collections.abc import Sequence
from enum import StrEnum

from ...store.errors import Refused
from ...store.state.test_runs import RunOutcome, TestRun
from ...store.text import listed

_LINES_QUOTED = 40


class Hold(StrEnum):
    """Why work does not land without a person."""

    NO_TESTS = "no_tests"
    SETTINGS = "settings"
    CONFLICT_MARKERS = "conflict_markers"
    UNAPPROVED_PLAN = "unapproved_plan"
    ONLY_NOTES = "only_notes"
    SECRETS = "secrets"
    LEFT_OUT = "left_out"
    TASK_FILE = "task_file"
    OTHERS_COMMITS = "others_commits"


class HeldBack(Refused):
    """`advice` is empty where the agent cannot help."""

    def __init__(self, reason: Hold, sentence: str, advice: str = "") -> None:
        super().__init__(sentence)
        self.reason, self.advice = reason, advice


class WorkChanged(Refused):
    def __init__(self, task_id: str) -> None:
        super().__init__(f"the work on t{task_id} changed after its diff was shown, so nothing was landed: look again")


class FailedTests(Refused):
    def __init__(self, task_id: str, base: str, result: TestRun) -> None:
        super().__init__(f"{result.cause}, so nothing was landed: fix the failure and land again")
        self.result = result
        self.advice = failure_advice(task_id, base, result)


class LandingConflict(Refused):
    def __init__(self, task_id: str, base: str, paths: Sequence[str]) -> None:
        self.base, self.paths = base, list(paths)
        self.cause = f"the merge conflicts in {listed(self.paths, 10)}"
        self.advice = conflict_advice(task_id, base, self.paths)
        super().__init__(
            f"{self.cause}, so nothing was landed: merge {base} into the task's branch, or use --hand-over"
        )


def conflict_advice(task_id: str, base: str, paths: list[str]) -> str:
    conflict = f"the merge conflicts in {listed(paths, 10)}"
    return f"t{task_id} cannot land: {conflict}. Merge {base} into this branch, resolve the conflicts, and commit."


def failure_advice(task_id: str, base: str, result: TestRun) -> str:
    """Return what to tell the task's agent about failing tests or a merge conflict."""
    if result.outcome is RunOutcome.CONFLICT:
        return conflict_advice(task_id, base, list(result.conflicts))
    output = "\n".join(text[:300] for text in result.lines[-_LINES_QUOTED:])
    return (
        f"t{task_id} cannot land: {result.cause} on your work merged with {base}. "
        f"If the tests pass for you, merge {base} into this branch first. Fix the failure, and commit. "
        f"The whole log is {result.log}, and it ends:\n\n{output}"
    ).strip()
