from aitboard.store.state.questions import AgentQuestion, Questions
from aitboard.workflow.conclude import draft_for, record
from support.askers import Scripted
from support.shops import AUTH, CART


def test_an_answered_question_is_offered_with_the_files_that_it_names_and_then_shows_in_the_task(shop):
    Questions(shop.project, "1").answer(AgentQuestion(f"Does {CART} round up?"), "No, half to even")
    draft = draft_for(shop.context(), "1")
    assert (draft.subject, draft.decision, draft.files) == (f"Does {CART} round up?", "No, half to even", (CART,))
    record(shop.context(), Scripted(), draft)
    assert "half to even" in shop.cli("show", 1).stdout


def test_an_approved_plan_is_offered_with_those_of_its_files_that_exist(shop):
    shop.plan(1, "# Plan\n\nRetry three times. Then give up.", edits=[AUTH, "lib/new.py"])
    shop.watching(1, AUTH, plan_approved_at="2026-01-02 10:00")
    draft = draft_for(shop.context(), "1")
    assert (draft.decision, draft.files, draft.task) == ("Retry three times", (AUTH,), "1")
