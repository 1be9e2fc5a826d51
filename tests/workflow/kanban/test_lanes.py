import json

import pytest

from aitboard.store.styled_text import Tone
from aitboard.workflow.kanban.cards import card_of
from aitboard.workflow.kanban.filtering import Filter
from aitboard.workflow.kanban.lanes import View, arrange
from aitboard.workflow.live.state import Badge, LiveState, Mark


def layout(repo, view=View.STATUS, folded=()):
    lanes = arrange(LiveState(repo.snapshot()), view, lambda entry: True, folded)
    return {lane.title: list(lane.keys) for lane in lanes if lane.keys or view is View.COLUMNS}


def test_every_file_has_one_card(repo):
    repo.task(1, priority="low")
    repo.task(2, priority="high")
    repo.task(3, depends="[1]")
    repo.task(4, status="Implementing")
    repo.task(5, status="Folded")
    repo.write("aitasks/notes.md", "no id")
    repo.write("aitasks/new/draft_20260101_1000_idea.md", "---\nstatus: Ready\n---\n")
    assert layout(repo) == {
        "Ready": ["2", "1", "3"],
        "In flight": ["4"],
        "Needs you": ["aitasks/notes.md"],
        "Set aside": ["aitasks/new/draft_20260101_1000_idea.md", "5"],
    }


def test_a_locked_task_is_in_flight_whatever_its_status(repo):
    repo.task(1)
    repo.run("lock", 1)
    assert layout(repo) == {"In flight": ["1"]}


def test_children_nest_under_a_parent_in_the_same_lane_and_fold(repo):
    repo.task(1, priority="low")
    repo.task("1_1", priority="high")
    repo.task("1_2", depends="[1_1]")
    repo.task(2)
    assert layout(repo) == {"Ready": ["2", "1", "1_1", "1_2"]}
    assert layout(repo, folded={"1"})["Ready"] == ["2", "1"]


def test_columns_follow_their_configured_order_and_a_child_follows_its_parent(repo):
    columns = [{"id": id, "title": id.title()} for id in ("later", "now", "empty")]
    repo.write("aitasks/metadata/board_config.json", json.dumps({"columns": columns, "column_order": ["now"]}))
    repo.task(1, boardcol="now", boardidx=10)
    repo.task("1_1")
    repo.task(2, boardcol="NOW", boardidx=-5)
    repo.task(3, boardcol="gone")
    assert list(layout(repo, View.COLUMNS).items()) == [
        ("Unsorted", ["3"]),
        ("Now", ["2", "1", "1_1"]),
        ("Later", []),
        ("Empty", []),
    ]


def badged(snapshot, id, *marks, checksum=None):
    checksum = snapshot.backlog.tasks[id].checksum if checksum is None else checksum
    return LiveState(snapshot, {id: Badge(checksum, ("fresh", Tone.GOOD), ("clear", Tone.GOOD), marks)})


def test_a_badge_from_before_an_edit_reads_as_not_checked(repo):
    repo.task(1)
    snapshot = repo.snapshot()
    assert ("clear", Tone.GOOD) in card_of(badged(snapshot, "1"), "1").rows[-1]
    outdated = card_of(badged(snapshot, "1", checksum=0), "1")
    assert (outdated.rows, outdated.is_checked) == ((), False)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("", "123"),
        ("LOGIN retry", "1"),
        ("retry_login", "1"),
        ('"export csv"', "2"),
        ("t3", "3"),
        ("cafe\u0301", "3"),
        ("label:ui", "12"),
        ("label:ui -type:bug", "2"),
        ("priority:high", "2"),
        ("is:stale", "1"),
        ("is:conflict", ""),
        ("is:blocked", "3"),
        ("label:", "123"),
        ("[/] (", ""),
    ],
)
def test_a_card_must_match_every_term(repo, text, ids):
    repo.task(1, "retry_login", labels="[UI]", issue_type="bug")
    repo.task(2, "export_csv", labels="[ui, data]", priority="high")
    repo.task(3, "café", depends="[1]")
    state = badged(repo.snapshot(), "1", Mark.STALE)
    assert sorted(id for id, task in state.snapshot.backlog.tasks.items() if Filter(text).keeps(state, task)) == [*ids]


def test_an_unknown_state_is_named_as_a_mistake():
    assert "is:stael is unknown" in Filter("is:stael").mistake
    assert Filter("is:sta").mistake == ""
