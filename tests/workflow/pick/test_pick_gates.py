"""What stands before the premise question: locks, dependencies, children and the assessment."""

import os
import socket

import pytest

from aitboard.store.errors import Refused
from aitboard.store.processes import Process
from aitboard.workflow.asking import Topic
from aitboard.workflow.pick.pick import PickOutcome
from support.askers import text_of
from support.repos import EMAIL
from support.shops import AUTH, CART, dead_process, unchanged


@pytest.mark.parametrize("status", ["Editing", "Postponed", "Done", "Folded", "Implementing"])
def test_only_a_ready_task_is_claimed(shop, status):
    shop.task(1, status=status)
    with unchanged(shop), pytest.raises(Refused, match=status):
        shop.claim()


@pytest.mark.parametrize(
    "lock",
    [
        {"email": EMAIL, "process": Process.of(os.getppid())},
        {"email": EMAIL},
        {"email": EMAIL, "host": "elsewhere", "process": dead_process()},
        {"process": dead_process()},
    ],
    ids=["own and alive", "own with no pid", "own on another host", "another's and dead"],
)
def test_a_lock_is_taken_over_only_by_force(shop, lock):
    shop.lock(**lock)
    with unchanged(shop), pytest.raises(Refused, match="--force"):
        shop.claim()
    shop.claim(force=True)
    assert (shop.status(), shop.locks["1"].email, shop.locks["1"].host) == ("Implementing", EMAIL, socket.gethostname())


def test_your_own_dead_lock_is_reclaimed(shop, monkeypatch):
    shop.lock(email=EMAIL, process=dead_process())
    monkeypatch.setenv("AIT_AGENT_PID", str(os.getppid()))
    shop.claim()
    assert shop.locks["1"].process == Process.of(os.getppid())


def test_a_claim_for_a_caller_with_no_known_process_names_none(shop):
    shop.claim()
    assert "\npid: -\n" in shop.git("show", "aitask-locks:t1_lock.yaml")


def test_the_email_of_a_claim_comes_from_the_users_settings_first(shop):
    shop.write("aitasks/metadata/userconfig.yaml", "email: me@example.org\n")
    shop.claim()
    assert shop.fields()["assigned_to"] == shop.locks["1"].email == "me@example.org"


def test_a_blocked_task_asks_first(shop):
    shop.task(2, "base")
    shop.watching(1, AUTH, depends="[2]")
    shop.go_stale()
    with unchanged(shop):
        assert shop.claim("no").outcome is PickOutcome.DECLINED
    assert "t2 base" in text_of(shop.asker.questions[0])
    shop.claim("yes", "proceed")
    assert shop.asker.topics == [Topic.BLOCKED, Topic.PREMISE]


def test_picking_a_parent_offers_its_open_children_unblocked_first(shop):
    shop.task("1_1", status="Done")
    shop.task("1_2", depends="[1_3]", priority="high")
    shop.task("1_3")
    assert shop.claim("1_3").task == "1_3"
    assert [choice.id for choice in shop.asker.questions[0].choices] == ["1_3", "1_2", "no"]
    assert (shop.status(), shop.status("1_3"), list(shop.locks)) == ("Ready", "Implementing", ["1_3"])


def rival(shop, edits):
    shop.task(2, status="Implementing", updated_at="2999-01-01 10:00")
    if edits:
        shop.plan(2, "Edit it.", edits=edits)


@pytest.mark.parametrize(
    ("mode", "edits", "asks", "shows"),
    [
        ('"off"', [AUTH], False, False),
        ("show", [CART], False, True),
        ("show", [AUTH], True, False),
        ("show", None, True, False),
        ("ask", [CART], True, False),
    ],
)
def test_the_assessment_asks_as_the_profile_says(shop, mode, edits, asks, shows):
    shop.use_profile(parallel_assessment=mode)
    rival(shop, edits)
    shop.claim(*["yes"] * asks)
    assert (shop.asker.topics, bool(shop.asker.shown)) == ([Topic.ASSESSMENT] * asks, shows)


@pytest.mark.parametrize("answer", ["no", "stop"])
def test_the_assessment_comes_before_the_premise_and_can_end_the_pick(shop, answer):
    shop.use_profile(parallel_assessment="ask")
    shop.go_stale()
    rival(shop, [AUTH])
    with unchanged(shop):
        shop.claim(answer)
    (question,) = shop.asker.questions
    labels = ["Pick anyway", "Pick a different task", "Stop", "Queue it for after t2"]
    assert [choice.label for choice in question.choices] == labels
    assert "overlaps t2" in text_of(question)


def test_a_headless_profile_never_asks(shop):
    shop.use_profile(headless="true", parallel_assessment="ask")
    rival(shop, [AUTH])
    shop.watching(1, AUTH, depends="[2]")
    assert shop.claim().outcome is PickOutcome.CLAIMED
    assert "overlaps t2" in shop.asker.told and "It waits on t2" in shop.asker.told


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"parallel_admission": "block"}, "confirm, warn, off"),
        ({"parallel_assessment": "always"}, "off, show, ask"),
        ({"create_worktree": "true", "base_branch": "nowhere"}, "base_branch"),
    ],
)
def test_a_wrong_profile_stops_the_pick_before_any_write(shop, keys, cause):
    shop.use_profile(**keys)
    with unchanged(shop), pytest.raises(Refused, match=cause):
        shop.claim()
