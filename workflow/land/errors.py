"""The ways in which a landing fails that an agent can put right. Each has the advice to give that agent."""

from ...store.errors import Refused
from ...store.text import listed
from ...store.vcs.merging.merges import MergeConflict
from .merged_tests import SuiteOutcome, SuiteResult

_LINES_QUOTED = 40


def conflict_advice(task_id: str, base: str, paths: list[str]) -> str:
    conflict = f"the merge conflicts in {listed(paths, 10)}"
    return f"t{task_id} cannot land: {conflict}. Merge {base} into this branch, resolve the conflicts, and commit."


def failure_advice(task_id: str, base: str, result: SuiteResult) -> str:
    """Return what to tell the task's agent about failing tests or a merge conflict."""
    if result.outcome is SuiteOutcome.CONFLICT:
        return conflict_advice(task_id, base, list(result.conflicts))
    output = "\n".join(text[:300] for text in result.lines[-_LINES_QUOTED:])
    return (
        f"t{task_id} cannot land: the test command {result.ending} on your work merged with {base}. "
        f"If the tests pass for you, merge {base} into this branch first. Fix the failure, and commit. "
        f"The whole log is {result.log}, and it ends:\n\n{output}"
    ).strip()


class WorkChanged(Refused):
    def __init__(self, task_id: str) -> None:
        super().__init__(f"the work on t{task_id} changed after its diff was shown, so nothing was landed: look again")


class FailedTests(Refused):
    def __init__(self, task_id: str, base: str, result: SuiteResult) -> None:
        super().__init__(f"test_command {result.ending}, so nothing was landed: fix the failure and land again")
        self.result = result
        self.advice = failure_advice(task_id, base, result)


class LandingConflict(MergeConflict):
    def __init__(self, task_id: str, base: str, paths: list[str]) -> None:
        super().__init__(paths)
        self.args = (f"{self}, so nothing was landed: merge {base} into the task's branch, or use --hand-over",)
        self.base = base
        self.advice = conflict_advice(task_id, base, paths)
