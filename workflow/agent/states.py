"""Telling what an agent is doing from its own events and from the text in its pane."""

import re
from enum import StrEnum

from .dialogs import shows_dialog
from .presets.interface import AgentReport, HookState, Program

_QUIET_SECONDS = 4
_HOOK_LEAD_SECONDS = 2  # A hook fires just before the pane shows what it reports.
_BUSY = re.compile(r"esc (?:again )?(?:to )?interrupt|esc to cancel, \d", re.I)


class State(StrEnum):
    WORKING = "working"
    NEEDS_YOU = "needs you"
    IDLE = "idle"
    EXITED = "exited"
    CRASHED = "crashed"
    ELSEWHERE = "elsewhere"
    UNSEEN = "no pane"  # Claimed here, but not in a tmux pane that can be found.
    FAILED = "failed"  # Its turn ended in an error, such as having no credit.
    WAITING = "waiting"  # It has met a usage limit, a rate limit or an outage.


def looks_busy(tail: list[str]) -> bool:
    return bool(_BUSY.search("\n".join(tail[-8:])))


def live_state(tail: list[str], activity: float, report: tuple[str, float] | None, now: float) -> State:
    """Judge an agent whose screen is unknown. A report is believed until the pane moves on without it."""
    if shows_dialog(tail):
        return State.NEEDS_YOU
    if report and activity <= report[1] + _HOOK_LEAD_SECONDS:
        if report[0] == HookState.ASKING:
            return State.NEEDS_YOU
        if report[0] == HookState.IDLE:
            return State.IDLE
        activity = max(activity, report[1])
    return _working_or_idle(tail, activity, now)


def preset_state(program: Program, seen: AgentReport, tail: list[str], activity: float, now: float) -> State:
    """Judge a preset's program by its own events. The pane adds the dialogs and interruptions that fire none."""
    if program.prompt_box(tail) is None and (seen.state is HookState.ASKING or shows_dialog(tail)):
        return State.NEEDS_YOU
    if seen.state is HookState.FAILED:
        return State.FAILED
    if seen.state is HookState.IDLE:
        return State.IDLE
    return _working_or_idle(tail, max(activity, seen.at), now)


def _working_or_idle(tail: list[str], activity: float, now: float) -> State:
    return State.WORKING if now - activity < _QUIET_SECONDS or looks_busy(tail) else State.IDLE
