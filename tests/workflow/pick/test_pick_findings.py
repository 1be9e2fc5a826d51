"""Staleness findings at the pick: they lead the question and go into the brief."""

import pytest

from support.askers import text_of

CODE = "def charge_card(order):\n    return order.total\n\n\ndef refund_card(order):\n    return -order.total\n"
GONE = "`charge_card` is gone from lib/pay.py"


@pytest.fixture
def written(shop, holder):
    """The commit that t2, which has no baseline, was written against. The function that it names is gone since."""
    commit = shop.commit("Take payments", {"lib/pay.py": CODE})
    shop.task(2, body="Make `charge_card()` in lib/pay.py retry.")
    shop.save()
    shop.commit("Drop charging (t9)", {"lib/pay.py": CODE.partition("\n\n\n")[2]})
    return commit


def test_a_task_with_no_baseline_is_not_asked_about_but_its_agent_hears_the_findings(shop, written):
    picked = shop.claim(id=2)
    assert GONE in picked.brief.read_text() and shop.baseline(2) == ""
    assert "1 name gone" in shop.asker.told


def test_findings_lead_the_question_of_a_task_with_a_baseline(shop, written):
    shop.cli("update", 2, "--file-ref", "lib/pay.py", "--premise-baseline", written, "--commit")
    shop.claim("different", id=2)
    text = text_of(shop.asker.questions[0])
    assert text.index(GONE) < text.index("changed lib/pay.py")


@pytest.mark.parametrize(("answer", "opts_in"), [("proceed", True), ("replan", False), ("postpone", False)])
def test_a_profile_can_ask_about_findings_and_only_proceed_opts_the_task_in(shop, written, answer, opts_in):
    shop.use_profile(premise_inferred="ask")
    shown = shop.head
    shop.claim(answer, id=2)
    assert GONE in text_of(shop.asker.questions[0])
    expected = (shown, "[lib/pay.py]") if opts_in else ("", None)
    assert (shop.baseline(2), shop.fields(2).get("file_references")) == expected


def test_a_headless_profile_shows_the_findings_and_writes_no_baseline(shop, written):
    shop.use_profile(premise_inferred="ask", headless="true")
    shop.claim(id=2)
    assert GONE in shop.asker.told and shop.baseline(2) == ""
