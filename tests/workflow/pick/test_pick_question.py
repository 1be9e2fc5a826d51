"""The four answers to a stale premise, and the rules under them."""

import pytest

from aitboard.store.errors import Refused
from aitboard.workflow.asking import Topic
from aitboard.workflow.pick.pick import PickOutcome
from support.askers import after, text_of
from support.scripts import hook
from support.shops import AUTH, CART, unchanged


@pytest.fixture
def shown(shop):
    return shop.go_stale()


def test_a_fresh_task_is_claimed_with_no_question_and_keeps_its_baseline(any_shop):
    assert any_shop.claim().outcome is PickOutcome.CLAIMED
    assert (any_shop.status(), any_shop.fields()["assigned_to"]) == ("Implementing", "dev@example.com")
    assert any_shop.data.git("log", "-1", "--format=%s") == "ait: Start work on t1: set status to Implementing"
    assert (any_shop.baseline(), list(any_shop.locks), any_shop.dirt) == (any_shop.first, ["1"], "")


def test_the_question_has_four_answers_before_its_remedies_and_esc_is_the_fourth(shop, shown):
    with unchanged(shop):
        assert shop.claim("different").outcome is PickOutcome.DECLINED
    (question,) = shop.asker.questions
    assert [choice.label for choice in question.choices] == [
        "Proceed — premise still valid",
        "Review & replan with this evidence",
        "Postpone task",
        "Pick a different task",
        "Edit the task",
    ]
    assert question.cancel == "different"
    assert f"changed {AUTH}" in text_of(question) and "t9" in text_of(question)


def test_the_question_holds_ten_rows_and_counts_the_rest(shop):
    shop.watching(1, *(f"new{number:02}.py" for number in range(13)))
    shop.claim("different")
    (question,) = shop.asker.questions
    first, rest = ([line.text for line in lines if ".py" in line.text] for lines in (question.lines, question.more))
    assert (len(first), len(rest), question.lines[-1].text) == (10, 3, "and 3 more rows")


def test_proceed_moves_the_baseline_to_the_commit_that_was_shown(holder, shop, shown):
    shop.claim(after(shop.go_stale, "proceed"))
    assert (shop.status(), shop.baseline()) == ("Implementing", shown)


def test_replan_leaves_the_baseline_and_gives_the_agent_every_row(shop):
    paths = [f"new{number:02}.py" for number in range(12)]
    shop.watching(1, *paths)
    shop.plan(1, "An old plan.")
    brief = shop.claim("replan").brief.read_text()
    assert (shop.status(), shop.baseline()) == ("Implementing", shop.first)
    assert all(f"never_existed `{path}`" in brief for path in paths)
    assert "Re-verify" in brief and "## Evidence review" in brief


def test_postpone_claims_and_releases_and_starts_no_agent(shop, shown, agent, tmux):
    assert shop.pick("postpone").outcome is PickOutcome.POSTPONED
    assert (shop.status(), shop.baseline(), shop.locks, shop.dirt) == ("Postponed", shop.first, {}, "")
    assert shop.git("log", "--format=%s", "aitask-locks").split("\n") == ["ait: Unlock t1", "ait: Lock t1"]
    assert "assigned_to" not in shop.fields()
    assert (tmux.windows(), shop.snapshot().runs) == ([], {})


def test_nothing_is_written_while_either_question_is_open(shop, shown):
    shop.watching(1, AUTH, "typo.py")
    before, during = shop.state(), []

    def look():
        during.append(shop.state())

    shop.claim(after(look, "proceed"), after(look, "remove"))
    assert during == [before, before]


@pytest.mark.parametrize("answer", ["proceed", "replan", "postpone"])
def test_a_task_taken_while_the_question_was_open_is_not_claimed(shop, shown, answer):
    def take():
        shop.watching(1, AUTH, status="Implementing", assigned_to="ann@example.com")

    with pytest.raises(Refused, match=r"ann@example\.com took it"):
        shop.claim(after(take, answer))
    assert (shop.status(), shop.baseline(), shop.locks) == ("Implementing", shop.first, {})


def test_the_status_is_read_again_under_the_lock(shop):
    shop.write("taken", shop.read("aitasks/t1_task.md").replace("Ready", "Postponed"))
    hook(shop, "reference-transaction", 'if [ "$1" = committed ] && [ -e taken ]; then mv taken aitasks/t1_task.md; fi')
    with pytest.raises(Refused, match="Postponed, not Ready"):
        shop.claim()
    assert (shop.status(), shop.locks, shop.snapshot().runs) == ("Postponed", {}, {})
    assert shop.git("log", "-1", "--format=%s") == "Tasks"


def test_a_lock_taken_while_the_question_was_open_wins(shop, shown):
    with pytest.raises(Refused, match=r"locked by other@example\.com"):
        shop.claim(after(shop.lock, "proceed"))
    assert (shop.status(), shop.baseline(), shop.locks["1"].email) == ("Ready", shop.first, "other@example.com")


def test_an_answer_is_void_when_the_scope_changed(shop, shown):
    shop.claim(after(lambda: shop.watching(1, AUTH, "gone.py"), "proceed"), "different")
    assert "gone.py" in text_of(shop.asker.questions[1])
    assert (shop.status(), shop.baseline(), shop.locks) == ("Ready", shop.first, {})


def test_a_void_answer_is_not_asked_again_when_the_task_is_now_fresh(shop, shown):
    shop.commit()
    shop.claim(after(lambda: shop.cli("update", 1, "--premise-baseline", shown), "postpone"))
    assert (shop.status(), shop.baseline()) == ("Implementing", shown)
    assert "checked again" in shop.asker.told


def test_another_edit_does_not_void_the_answer_and_is_kept(holder, shop, shown):
    shop.claim(after(lambda: shop.cli("update", 1, "--priority", "low"), "proceed"))
    assert (shop.fields()["priority"], shop.baseline()) == ("low", shown)


@pytest.mark.parametrize(("answer", "left"), [("keep", f"[{CART}, typo.py:3, 010]"), ("remove", f"[{CART}, 010]")])
def test_after_proceed_files_that_never_existed_are_kept_or_removed(shop, answer, left):
    shop.watching(1, CART, "typo.py:3", "010")
    shop.claim("proceed", answer)
    assert shop.asker.topics == [Topic.PREMISE, Topic.UNKNOWN_FILES]
    assert (shop.asker.questions[1].cancel, shop.fields()["file_references"]) == ("keep", left)


def test_with_unchecked_evidence_the_claim_goes_ahead_and_the_baseline_stays(shop, shown):
    shop.watching(1, verifies="[9, 77]")
    shop.claim("proceed")
    assert (shop.status(), shop.baseline()) == ("Implementing", shop.first)
    assert "The baseline stays, since some evidence is unchecked" in shop.asker.told


def test_an_autonomous_pick_does_not_run_the_check(shop, shown):
    brief = shop.claim(autonomous=True).brief.read_text()
    assert (shop.status(), shop.baseline(), shop.asker.shown) == ("Implementing", shop.first, [])
    assert "has moved" not in brief


def test_a_headless_pick_prints_the_evidence_and_goes_on(shop, shown):
    shop.use_profile(headless="true")
    shop.claim()
    assert (shop.status(), shop.baseline()) == ("Implementing", shop.first)
    assert f"changed {AUTH}" in shop.asker.told


def test_proceed_leaves_the_baseline_when_the_caller_cannot_identify_itself(shop, shown):
    shop.claim("proceed")
    assert (shop.status(), shop.baseline()) == ("Implementing", shop.first)
    assert "cannot prove that it holds the lock" in shop.asker.told
