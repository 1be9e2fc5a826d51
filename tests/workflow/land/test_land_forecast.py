import pytest

from aitboard.workflow.land.land import land
from support.askers import text_of

CHARGE, REFUND = "def charge_card(order):\n    return order.total\n", "def refund_card(order):\n    return -1\n"


@pytest.mark.parametrize("committed", [True, False])
def test_a_landing_names_the_open_tasks_that_it_will_break_and_no_others(shop, holder, committed):
    shop.commit("Take payments", {"lib/pay.py": f"{CHARGE}\n\n{REFUND}"})
    shop.task(2, body="Make `charge_card()` in lib/pay.py retry.")
    shop.task(3, body="Make `refund_card()` in lib/pay.py retry.")
    shop.task(4, body="Make `charge_card()` in lib/pay.py log.", depends="[1]")
    shop.use_profile(create_worktree="true")
    shop.claim()
    shop.worktree().write("lib/pay.py", REFUND)
    if committed:
        shop.worktree().commit("Drop charging (t1)")
    shop.do(land, "no")
    said = [row for row in text_of(shop.asker.questions[0]).splitlines() if "breaks" in row]
    assert said == ["It breaks t2 task: `charge_card` is gone from lib/pay.py."]
    assert {row["task"]: row["grade"] for row in shop.cli_json("triage")}["2"] == "untouched"
