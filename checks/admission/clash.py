"""Grades each file that two tasks share by how likely they are to change the same lines of it."""

from collections.abc import Collection, Sequence

from .result import ClashBasis, ClashGrade, Touch

LIKELY = 0.5


def grade_clashes(shared: Sequence[tuple[str, Touch, Touch]], conflicts: Collection[str]) -> dict[str, ClashGrade]:
    """Return a grade for each shared file. Only a conflict can be a likely clash."""
    basis = ClashBasis.MANY_FILES if len(conflicts) > 1 else ClashBasis.SAME_FILE
    grades: dict[str, ClashGrade] = {}
    for path, mine, theirs in shared:
        likelihood = mine.likelihood * theirs.likelihood * (1 - 0.6 ** max(len(conflicts), 1))
        strong = path in conflicts
        grades[path] = ClashGrade(
            strong and likelihood >= LIKELY, likelihood, basis if strong else ClashBasis.WEAK, (), len(conflicts)
        )
    return grades
