"""The words for a claim in the in-flight view: what its agent is doing, and what its pane shows."""

import re
import time
from collections.abc import Callable, Sequence

from ...store.clock import span
from ...store.state.questions import AgentQuestion
from ...store.state.runs import Phase
from ...store.styled_text import Line, Span, Tone, line, muted
from ...store.text import visible_lines
from ..agent.panes import Claim
from ..agent.states import State

_RULE = re.compile(r"([─━╌▀▄═])\1{11,}")
_GAP = re.compile(r"(?<=\S) {4,}")
_FRAME = re.compile(r"[\s─━╌▀▄═│┃╭╮╰╯╹]*")
# Each state's sentence, the action that goes with it, and what that action does.
_SITUATIONS: dict[str, tuple[Span, str, str]] = {
    Phase.SUBMITTED: (("Its plan waits for your approval.", Tone.WARN), "next_step", "reads it"),
    Phase.TO_REVIEW: (("The agent says that it is done.", Tone.WARN), "review", "reviews the work"),
    Phase.IN_REVIEW: (("Its pull request is open.", Tone.PLAIN), "", ""),
    State.WORKING: (("The agent is working.", Tone.GOOD), "", ""),
    State.NEEDS_YOU: (("The agent asks you something.", Tone.WARN), "next_step", "answers"),
    State.WAITING: (("The agent waits for its model:", Tone.WARN), "next_step", "resumes it"),
    State.IDLE: (("The agent is at its prompt.", Tone.PLAIN), "send", "tells it something"),
    State.FAILED: (("The agent failed:", Tone.BAD), "next_step", "starts it again"),
    State.EXITED: (("The agent has exited.", Tone.PLAIN), "next_step", "starts it again"),
    State.CRASHED: (("The agent was killed, or its tmux server was.", Tone.BAD), "next_step", "starts it again"),
    State.ELSEWHERE: (("Another host or tool holds this task.", Tone.MUTED), "", ""),
    State.UNSEEN: (("It was claimed here, and has no agent in tmux.", Tone.MUTED), "", ""),
}


def situation_lines(claim: Claim, key_of: Callable[[str], str]) -> list[Line]:
    """Say what the claim waits for and which key deals with it, then give its facts."""
    (text, tone), action, effect = _SITUATIONS.get(claim.phase) or _SITUATIONS[claim.state]
    if claim.state is State.FAILED:
        (text, tone), action, effect = _SITUATIONS[claim.state]
        text = f"{text} {claim.reason.rstrip('.') or 'it gave no reason'}."
    elif claim.question:
        (text, tone), action, effect = _SITUATIONS[State.NEEDS_YOU]
    elif claim.limit:
        text = f"{text} {claim.limit}." + " The queue resumes it." * claim.left_to_queue
        action = "" if claim.left_to_queue else action
    hint = f" {key_of(action)} {effect}." if action and key_of(action) else ""
    lines = [line((text, tone), (hint, Tone.MUTED))]
    lines += question_lines(claim.question) if claim.question else []
    if claim.pull_request:
        lines.append(line((claim.pull_request, Tone.ACCENT)))
    if claim.has_news:
        when = "its turn ends" if claim.headless else "it is at an empty prompt"
        lines.append(line((f"A message waits until {when}.", Tone.WARN)))
    since = f" for {span(max(0, time.time() - claim.since))}" if claim.since else ""
    facts = (claim.model, "headless" * claim.headless, claim.usage, claim.holder and f"Held by {claim.holder}{since}")
    return [*lines, muted(" · ".join(str(fact) for fact in facts if fact))] if any(facts) else lines


def question_lines(question: AgentQuestion) -> list[Line]:
    """Return what was asked, and the choices with the numbers that answer it."""
    rows = question.screen or visible_lines(question.text)
    choices = (line((f"{number} ", Tone.ACCENT), text) for number, text in enumerate(question.choices, 1))
    return [*map(line, rows), *choices]


def _narrowed(row: str, width: int) -> str:
    squeezed = _GAP.sub("   ", row.rstrip("│ ") if row.lstrip().startswith("│") else row)
    too_long = max(0, len(squeezed) - width)
    return _RULE.sub(lambda rule: rule[1] * max(3, len(rule[0]) - too_long), squeezed)


def pane_lines(tail: Sequence[str], width: int) -> list[Line]:
    """Return a pane's rows for a narrower view. Rules and padding shrink, so that only real text has to wrap."""
    lines: list[Line] = []
    for row in tail:
        if len(row) > width:
            row = _narrowed(row, width)
        text = row.lstrip()
        indent = min(len(row) - len(text), 8) if len(row) > width else len(row) - len(text)
        lines.append(line((text, Tone.MUTED if _FRAME.fullmatch(text) else Tone.PLAIN), indent=indent))
    return lines
