"""Staleness findings at the pick: they lead the question and go into the brief."""

import pytest

from aitboard.workflow.triage.rulings import close_as_obsolete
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


def test_a_broken_task_is_asked_about_without_a_baseline_and_starts_on_replan(shop, written):
    picked = shop.claim("replan", id=2)
    (question,) = shop.asker.questions
    assert GONE in text_of(question) and question.first == "replan"
    assert [choice.id for choice in question.choices][:4] == ["proceed", "replan", "postpone", "different"]
    assert GONE in picked.brief.read_text() and shop.baseline(2) == ""


def test_with_nobody_to_ask_the_findings_are_printed_and_the_pick_goes_on(shop, written):
    assert GONE in shop.cli("pick", 2, "--no-launch").stderr
    assert (shop.status(2), shop.baseline(2)) == ("Implementing", "")


def test_a_kept_task_does_not_stop_at_a_changed_comment(shop, written):
    shop.cli("triage", "--keep", 2)
    assert shop.baseline(2) and "file_references" not in shop.fields(2)
    shop.commit("Explain", {"lib/pay.py": f"# Payments.\n{shop.read('lib/pay.py')}"})
    shop.claim(id=2)
    assert not shop.asker.questions


def test_the_question_can_close_the_task_with_its_finding_as_the_reason(shop, written):
    assert "closed" in str(shop.claim("close", id=2, close=close_as_obsolete))
    assert GONE in shop.read("aitasks/archived/t2_task.md") and not shop.locks


def test_a_task_that_is_edited_from_the_question_is_checked_again(shop, written, monkeypatch):
    monkeypatch.setenv("EDITOR", "perl -pi -e s/charge_card/refund_card/")
    shop.claim("edit", id=2)
    assert shop.status(2) == "Implementing"


def test_a_moved_file_is_followed_after_a_preview_and_the_pick_goes_on(shop, holder):
    shop.task(2, body="Make lib/cart.py round its totals.")
    shop.save()
    shop.commit("Move the cart (t9)", {"lib/cart.py": None, "shop/basket.py": "cart\n"})
    shop.claim("rewrite", "yes", id=2)
    assert "+Make shop/basket.py round" in text_of(shop.asker.questions[1])
    assert "Make shop/basket.py round" in shop.read("aitasks/t2_task.md") and shop.status(2) == "Implementing"


def test_a_file_that_a_finding_speaks_of_is_not_told_again_as_a_row(shop, written):
    shop.cli(
        "update", 2, "--file-ref", "lib/pay.py", "--file-ref", "lib/auth.py", "--premise-baseline", written, "--commit"
    )
    shop.go_stale()
    shop.claim("different", id=2)
    text = text_of(shop.asker.questions[0])
    assert text.index(GONE) < text.index("changed lib/auth.py") and "changed lib/pay.py" not in text


@pytest.mark.parametrize(("answer", "moves"), [("proceed", True), ("replan", False), ("postpone", False)])
def test_only_proceed_moves_the_baseline_and_no_answer_adds_a_watched_file(shop, written, answer, moves):
    shown = shop.head
    shop.claim(answer, id=2)
    assert (shop.baseline(2), shop.fields(2).get("file_references")) == (shown if moves else "", None)


def test_a_profile_that_asks_about_findings_needs_an_answer(shop, written):
    shop.use_profile(premise_inferred="ask")
    assert "--answer" in shop.refusal("pick", 2, "--no-launch")


def test_a_headless_profile_shows_the_findings_and_writes_no_baseline(shop, written):
    shop.use_profile(premise_inferred="ask", headless="true")
    shop.claim(id=2)
    assert GONE in shop.asker.told and shop.baseline(2) == ""
