"""Gathers all that the radar knows of the work in flight, for the `flight` command and for the board."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...checks.admission.gather import Survey
from ...checks.admission.radar import Collision, Radar
from ...store.snapshot import Snapshot
from ...store.styled_text import Line, Tone, line, muted
from ...store.text import count
from ..context import Context
from .joint_tests import standing_failures, why_untested
from .outside_threats import Threat, threat_text
from .progress import Progress, progress_of, with_threats

_MOST_COLLISIONS = 20


@dataclass(frozen=True, slots=True)
class RadarReading:
    collisions: tuple[Collision, ...]
    threats: tuple[Threat, ...]
    progress: Mapping[str, Progress]
    untested: str = ""  # Why `test_in_flight` has no answer.


def read_radar(context: Context, snapshot: Snapshot) -> RadarReading:
    return sweep_radar(context, context.admission.survey(snapshot), Radar())


def sweep_radar(context: Context, survey: Survey, radar: Radar) -> RadarReading:
    """Return the reading for a survey. A `radar` that swept an earlier one redoes only what has changed."""
    sweep = radar.sweep(survey)
    on_base = (each for each in sweep.base_trials.values() if each.trial.conflicts or each.trial.untried)
    threats = (*standing_failures(survey.snapshot), *on_base, *sweep.broken_names)
    progress = {
        r.task: with_threats(r.task, progress_of(context, survey, r), sweep.collisions, threats)
        for r in survey.flight.rivals
    }
    return RadarReading(sweep.collisions, threats, progress, why_untested(survey.snapshot))


def radar_lines(reading: RadarReading) -> list[Line]:
    """Return a line for each threat and for the worst collisions."""
    ranked = sorted(reading.collisions, key=lambda each: not each.likely_clash)
    lines = [line(("warning: ", Tone.BAD), threat_text(each)) for each in reading.threats]
    lines += (
        [line((f"The finished work is not tested together: {reading.untested}.", Tone.WARN))]
        if reading.untested
        else []
    )
    for each in ranked[:_MOST_COLLISIONS]:
        tone, kind = (Tone.BAD, "same code") if each.likely_clash else (Tone.WARN, "same file")
        lines.append(line(("collision: ", tone), str(each), (f" ({kind})", tone)))
    rest = len(ranked) - _MOST_COLLISIONS
    return lines + ([muted(f"and {count(rest, 'more collision')}: see `aitboard flight ID`")] if rest > 0 else [])
