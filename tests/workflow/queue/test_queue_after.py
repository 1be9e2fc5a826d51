import pytest

from aitboard.workflow.pick.approve import approve
from support.queues import rows, states
from support.shops import CART


def clashing(shop, **profile):
    """t2 is in flight, and t3 plans to edit the same file."""
    for id in (2, 3):
        shop.task(id)
        shop.plan(id, "Do it.", edits=[CART])
    shop.use_profile(create_worktree="true", **profile)
    shop.claim(id=2)


@pytest.mark.parametrize("asked_by", ["the assessment", "the pick's preflight", "the approval"])
def test_a_clash_offers_to_queue_the_task_for_after_the_other_one(shop, asked_by):
    if asked_by == "the assessment":
        clashing(shop, parallel_assessment="show")
    else:
        clashing(shop, parallel_admission="warn")
    if asked_by == "the approval":
        shop.claim(id=3)
        said = shop.do(approve, "queue", id=3)
    else:
        shop.do(approve, id=3)
        said = str(shop.claim("queue", id=3))
    assert shop.asker.questions[-1].choices[-1].label == "Queue it for after t2"
    assert "t3 is queued for after t2." in said
    assert (shop.status(3), states(shop), rows(shop)["3"].waits_on) == ("Ready", {"3": "dependency"}, ("2",))
    shop.cli("abort", 2, "--yes")
    assert states(shop) == {"3": "next"}


def test_only_a_task_in_flight_can_be_waited_for(shop):
    shop.task(2)
    assert "t1 is not in flight" in shop.refusal("queue", "add", 2, "--after", 1)
    shop.claim()
    shop.cli("queue", "add", 2)
    shop.cli("queue", "add", 2, "--after", "t1")
    assert shop.cli_json("queue", "ls")[0]["reason"] == "waits for t1 to land, as you asked"
