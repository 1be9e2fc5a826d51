"""Words the troubles that wait for a task in flight outside its own files: on the base branch, or in another task."""

from ...checks.admission.broken_names import BrokenName
from ...checks.admission.radar import BaseTrial
from ...store.state.flight_tests import FlightTests, JointFailure
from ...store.styled_text import Line, Span, Tone, line, muted, task_names
from ...store.text import listed

Threat = BaseTrial | BrokenName | JointFailure

_LAST_LINES = 8


def tasks_of(threat: Threat) -> tuple[str, ...]:
    if isinstance(threat, BaseTrial):
        return (threat.task,)
    return (threat.user, *filter(None, [threat.removed.task])) if isinstance(threat, BrokenName) else threat.tasks


def threat_text(threat: Threat) -> str:
    """Return the threat as one sentence without a full stop."""
    if isinstance(threat, BaseTrial):
        if threat.trial.untried:
            return f"t{threat.task} could not be tried against {threat.base}: {threat.trial.untried}"
        return f"t{threat.task} would conflict with {threat.base} in {listed(threat.trial.conflicts)}"
    if isinstance(threat, BrokenName):
        return f"{_removal(threat)}, but t{threat.user} has started to use it in {threat.used_in}"
    *first, last = (f"t{task}" for task in threat.tasks)
    if not first:
        return f"the tests fail on {threat.base} merged with {last}"
    return f"{', '.join(first)} and {last} pass the tests apart, but fail them when merged with {threat.base} together"


def _removal(threat: BrokenName) -> str:
    gone = threat.removed
    who, name = f"t{gone.task}" if gone.task else "the base branch", gone.definition.qualified
    if gone.moved_to:
        return f"{who} has moved {name} from {gone.path} to {gone.moved_to}"
    if gone.renamed_to:
        return f"{who} has renamed {name} in {gone.path} to {gone.renamed_to}"
    return f"{who} has removed {name} from {gone.path}"


def threat_label(threat: Threat, task: str) -> Span:
    """Return the threat in a few cells, for the card of one of its tasks."""
    others = task_names([other for other in tasks_of(threat) if other != task], 1)
    if isinstance(threat, BaseTrial):
        return (
            (f"untried on {threat.base}", Tone.WARN)
            if threat.trial.untried
            else (f"conflicts with {threat.base}", Tone.BAD)
        )
    if isinstance(threat, BrokenName):
        name = threat.removed.definition.name
        return (f"{others or 'base'} removes {name}" if task == threat.user else f"{others} uses {name}"), Tone.BAD
    return f"tests fail with {others or threat.base}", Tone.BAD


def threat_lines(threat: Threat) -> list[Line]:
    output = threat.lines[-_LAST_LINES:] if isinstance(threat, JointFailure) else ()
    return [line(("! ", Tone.BAD), f"{threat_text(threat)}."), *(muted(text, 2) for text in output)]


def flight_test_lines(result: FlightTests) -> list[Line]:
    if not result.tasks:
        return [muted("No finished work is in flight on a branch, so there is nothing to test.")]
    lines = [text for failure in result.failures for text in threat_lines(failure)]
    lines += [line((f"Not all is known: {result.problem}.", Tone.WARN))] if result.problem else []
    return lines or [line((f"The tests pass on the base merged with {task_names(result.tasks, 12)}.", Tone.GOOD))]
