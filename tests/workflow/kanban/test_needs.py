from dataclasses import replace

from aitboard.store.styled_text import Tone
from aitboard.workflow.agent.panes import Claim, State
from aitboard.workflow.flight.progress import Progress
from aitboard.workflow.kanban.cards import card_of
from aitboard.workflow.kanban.header import work_counts
from aitboard.workflow.kanban.lanes import View, arrange
from aitboard.workflow.kanban.needs import inbox, step_of
from aitboard.workflow.live.state import CardGrade, LiveState, Mark

FAILING = {"notes": {"1": ("tests fail", Tone.BAD)}}
CONFLICTING = {"progress": {"1": Progress(alert=("conflicts with main", Tone.BAD))}}
# A claim and what else is known, then the card's lane, its first row and its next step.
CASES = [
    (State.WORKING, "implementing", {}, {}, "In flight", "working", "jump"),
    (State.IDLE, "implementing", {}, {}, "In flight", "idle", "jump"),
    (State.NEEDS_YOU, "plan to approve", {}, {}, "Needs you", "● plan to approve", "approve"),
    (State.IDLE, "plan to approve", {"left_to_queue": True}, {}, "In flight", "idle", "jump"),
    (State.NEEDS_YOU, "implementing", {}, {}, "Needs you", "● asks in its pane", "jump"),
    (State.NEEDS_YOU, "to review", {}, {}, "Needs you", "● to review", "review"),
    (State.NEEDS_YOU, "to review", {}, FAILING, "Needs you", "● tests fail", "review"),
    (State.IDLE, "to review", {"left_to_queue": True}, FAILING, "In flight", "● tests fail", "jump"),
    (State.NEEDS_YOU, "to review", {}, CONFLICTING, "Needs you", "● conflicts with main", "review"),
    (State.WORKING, "implementing", {}, CONFLICTING, "In flight", "● conflicts with main", "jump"),
    (State.FAILED, "implementing", {}, {}, "Needs you", "● agent failed", "restart"),
    (State.CRASHED, "planning", {}, {}, "Needs you", "● agent crashed", "restart"),
    (State.EXITED, "implementing", {"exit_code": 3, "has_ended": True}, {}, "Needs you", "● agent exited 3", "restart"),
    (State.CRASHED, "land…", {}, {}, "In flight", "land…", "jump"),
]


def test_each_reason_to_need_the_user_is_on_a_card_in_the_one_lane_with_its_step(repo):
    repo.task(1, status="Implementing")
    snapshot = repo.snapshot()
    for agent, phase, more, known, *expected in CASES:
        claim = replace(Claim("1", "", agent, phase, has_pane=True), **more)
        state = LiveState(snapshot, claims={"1": claim}, **known)
        (lane,) = (lane.title for lane in arrange(state, View.STATUS, lambda _: True) if lane.keys)
        step = step_of(state, snapshot.backlog.tasks["1"])
        assert [lane, card_of(state, "1").rows[0][0][0], step.action] == expected


def test_a_stale_task_needs_the_user_only_once_the_queue_holds_it_back(repo):
    repo.task(1)
    snapshot = repo.snapshot()
    grades = {"1": CardGrade(snapshot.backlog.tasks["1"].checksum, ("stale", Tone.BAD), (Mark.BROKEN,), b"")}
    assert inbox(LiveState(snapshot, grades=grades)) == []
    queued = LiveState(snapshot, grades=grades, notes={"1": ("queued", Tone.ACCENT)})
    assert (inbox(queued), [text for text, _ in work_counts(queued) if text]) == (["1"], ["1 needs you"])
