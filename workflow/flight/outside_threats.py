"""Words the troubles that wait for a task in flight outside its own files: on the base branch, or in another task."""

from ...checks.admission.broken_names import BrokenName
from ...checks.admission.radar import BaseTrial
from ...store.state.flight_tests import FlightTests, JointFailure
from ...store.styled_text import Line, Span, Tone, line, muted, task_names
from ...store.text import listed

Hazard = BaseTrial | BrokenName | JointFailure

_LAST_LINES = 8


def tasks_of(hazard: Hazard) -> tuple[str, ...]:
    if isinstance(hazard, BaseTrial):
        return (hazard.task,)
    return (hazard.user, *filter(None, [hazard.removed.task])) if isinstance(hazard, BrokenName) else hazard.tasks


def hazard_text(hazard: Hazard) -> str:
    """Return the hazard as one sentence without a full stop."""
    if isinstance(hazard, BaseTrial):
        if hazard.trial.untried:
            return f"t{hazard.task} could not be tried against {hazard.base}: {hazard.trial.untried}"
        return f"t{hazard.task} would conflict with {hazard.base} in {listed(hazard.trial.conflicts)}"
    if isinstance(hazard, BrokenName):
        return f"{_removal(hazard)}, but t{hazard.user} has started to use it in {hazard.used_in}"
    *first, last = (f"t{task}" for task in hazard.tasks)
    if not first:
        return f"the tests fail on {hazard.base} merged with {last}"
    return f"{', '.join(first)} and {last} pass the tests apart, but fail them when merged with {hazard.base} together"


def _removal(hazard: BrokenName) -> str:
    gone = hazard.removed
    who, name = f"t{gone.task}" if gone.task else "the base branch", gone.definition.qualified
    if gone.moved_to:
        return f"{who} has moved {name} from {gone.path} to {gone.moved_to}"
    if gone.renamed_to:
        return f"{who} has renamed {name} in {gone.path} to {gone.renamed_to}"
    return f"{who} has removed {name} from {gone.path}"


def hazard_label(hazard: Hazard, task: str) -> Span:
    """Return the hazard in a few cells, for the card of one of its tasks."""
    others = task_names([other for other in tasks_of(hazard) if other != task], 1)
    if isinstance(hazard, BaseTrial):
        return (
            (f"untried on {hazard.base}", Tone.WARN)
            if hazard.trial.untried
            else (f"conflicts with {hazard.base}", Tone.BAD)
        )
    if isinstance(hazard, BrokenName):
        name = hazard.removed.definition.name
        return (f"{others or 'base'} removes {name}" if task == hazard.user else f"{others} uses {name}"), Tone.BAD
    return f"tests fail with {others or hazard.base}", Tone.BAD


def hazard_lines(hazard: Hazard) -> list[Line]:
    output = hazard.lines[-_LAST_LINES:] if isinstance(hazard, JointFailure) else ()
    return [line(("! ", Tone.BAD), f"{hazard_text(hazard)}."), *(muted(text, 2) for text in output)]


def flight_test_lines(result: FlightTests) -> list[Line]:
    if not result.tasks:
        return [muted("No finished work is in flight on a branch, so there is nothing to test.")]
    lines = [text for failure in result.failures for text in hazard_lines(failure)]
    lines += [line((f"Not all is known: {result.problem}.", Tone.WARN))] if result.problem else []
    return lines or [line((f"The tests pass on the base merged with {task_names(result.tasks, 12)}.", Tone.GOOD))]
