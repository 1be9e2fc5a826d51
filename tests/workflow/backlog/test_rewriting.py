import pytest

from aitboard.checks.staleness.gather import check_staleness
from aitboard.store.errors import Refused
from aitboard.workflow.backlog.rewriting import apply_rewrite, propose_rewrite
from support.askers import Scripted
from support.shops import unchanged

BODY = "    total = sum(item.price for item in order.items)\n    return gateway.charge(order.card, total)\n"
CHARGE, REFUND = f"def charge_card(order):\n{BODY}", "def refund_card(order):\n    return -order.total\n"
PAY, TASK = f"{CHARGE}\n\n{REFUND}", "aitasks/t2_task.md"


def write(shop, body, changes, **fields):
    shop.commit("Take payments", {"lib/pay.py": PAY})
    shop.task(2, body=body, **fields)
    shop.save()
    shop.commit("Tidy up (t9)", changes)


def checked(shop):
    snapshot = shop.snapshot()
    task = snapshot.backlog.require("2")
    return snapshot, task, check_staleness(shop.context().code, snapshot, [task])["2"]


def rewrite(shop):
    apply_rewrite(shop.context(), Scripted(), propose_rewrite(*checked(shop)))


def test_a_moved_file_is_respelled_in_the_task_and_its_plan_and_one_undo_takes_both_back(shop):
    plan = shop.plan(2, "Edit `lib/pay.py`.", edits=["lib/pay.py"])
    body = "Retry in lib/pay.py:2, see [it](../lib/pay.py) and `pay.py`. Leave old/lib/pay.py and lib/pay.pyi alone."
    write(shop, body, {"lib/pay.py": None, "billing/cards.py": PAY}, file_references="[lib/pay.py:1-3]")
    before = shop.read(TASK), shop.read(plan)
    rewrite(shop)
    assert shop.read(TASK).endswith(
        "Retry in billing/cards.py:2, see [it](../billing/cards.py) and `billing/cards.py`. "
        "Leave old/lib/pay.py and lib/pay.pyi alone.\n"
    )
    assert shop.fields(2)["file_references"] == "[billing/cards.py:1-3]" and "lib/pay" not in shop.read(plan)
    assert not checked(shop)[2].is_stale and not shop.dirt
    shop.cli("undo")
    assert (shop.read(TASK), shop.read(plan)) == before


def test_a_renamed_function_is_respelled(shop):
    write(shop, "Make `charge_card()` in lib/pay.py retry.", {"lib/pay.py": PAY.replace("charge_card", "bill_card")})
    rewrite(shop)
    assert "Make `bill_card()` in lib/pay.py retry." in shop.read(TASK)


def test_a_moved_function_gets_its_new_home_and_keeps_the_old_file(shop):
    write(shop, "Make `charge_card()` in lib/pay.py retry.", {"lib/pay.py": REFUND, "lib/cards.py": CHARGE})
    rewrite(shop)
    assert "`charge_card` is now in `lib/cards.py`" in shop.read(TASK) and not checked(shop)[2].is_stale


def test_a_rewrite_hides_nothing_that_did_more_than_move(shop):
    body = "Make `refund_card()` in lib/pay.py retry, and fix lib/cart.py."
    write(shop, body, {"lib/pay.py": CHARGE, "lib/cart.py": None, "shop/basket.py": "cart\n"})
    rewrite(shop)
    assert [finding.name for finding in checked(shop)[2].against] == ["refund_card"] and not shop.baseline(2)


def test_a_task_that_changed_after_the_preview_is_left_alone(shop):
    write(shop, "Fix lib/pay.py.", {"lib/pay.py": None, "billing/cards.py": PAY})
    shown = propose_rewrite(*checked(shop))
    shop.task(2, body="Fix lib/pay.py, and soon.")
    with unchanged(shop), pytest.raises(Refused, match="in the meantime"):
        apply_rewrite(shop.context(), Scripted(), shown)
