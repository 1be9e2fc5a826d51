"""An approval survives other tools, and does not reopen finished work."""

import re

import pytest

from support.shops import AUTH

TASK = "aitasks/t1_task.md"


@pytest.fixture
def planned(shop):
    shop.plan(1, "Retry.", edits=[AUTH])
    shop.save()
    return shop


@pytest.mark.parametrize(("priority", "phase"), [("priority: low\n", "implementing"), ("", "planning")])
def test_an_approval_is_recovered_if_another_edit_dropped_it_and_not_if_it_was_deleted(planned, priority, phase):
    planned.cli("plan", "approve", 1, "--stop")
    digest = planned.fields()["plan_approved_digest"]
    text = re.sub(r"plan_approved_.*\n", "", planned.read(TASK))
    planned.commit("Edit", {TASK: text.replace("status:", f"{priority}status:")})
    planned.claim()
    assert (planned.row().phase, planned.fields().get("plan_approved_digest")) == (phase, digest if priority else None)


def test_finished_work_is_not_sent_back_to_implementing_by_an_approval(planned):
    planned.claim()
    planned.worktree().commit("Retry (t1)", {AUTH: "retry\n"})
    planned.cli("plan", "approve", 1)
    planned.cli("done", 1)
    assert "already done" in planned.refusal("plan", "approve", 1)
    assert planned.row().phase == "to review"


def test_a_lock_can_be_taken_as_the_ait_tools_call_it(shop):
    shop.cli("lock", "--lock", 1, "--email", "them@example.com")
    assert shop.locks["1"].email == "them@example.com"
