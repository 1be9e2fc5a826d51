import pytest

from aitboard.store.errors import Refused
from aitboard.workflow.asking import Topic
from aitboard.workflow.pick.approve import approve
from aitboard.workflow.pick.pick import PickOutcome
from support.askers import after, text_of
from support.shops import AUTH, CART, unchanged

RIVALS = {
    "CLEAR": lambda shop: None,
    "CONFLICT": lambda shop: (shop.task(2, status="Implementing"), shop.plan(2, "Edit.", edits=[AUTH])),
    "UNCHECKABLE": lambda shop: shop.task(2, status="Implementing"),
    "CLEAR_CAVEATED": lambda shop: shop.task(2, status="Implementing", body=f"About {AUTH}."),
}


@pytest.fixture
def planned(shop):
    shop.claim()
    shop.plan(1, "Retry.", edits=[AUTH])
    shop.use_profile(parallel_admission="warn")


def push_elsewhere(shop, path):
    shop.add_origin()
    other = shop.clone("other")
    other.commit("Theirs", {path: "theirs\n"})
    other.git("push", "-q")


@pytest.mark.parametrize("verdict", RIVALS)
@pytest.mark.parametrize(
    ("keys", "asking"),
    [
        ({"parallel_admission": "confirm"}, {"CONFLICT", "UNCHECKABLE", "CLEAR_CAVEATED"}),
        ({"name": "default"}, {"CONFLICT", "UNCHECKABLE"}),
        ({"parallel_admission": "off"}, set()),
        ({"parallel_admission": "confirm", "headless": "true"}, set()),
    ],
    ids=["confirm", "absent", "off", "headless"],
)
def test_admission_asks_as_the_profile_says(shop, keys, asking, verdict):
    shop.task(1, status="Implementing")
    shop.plan(1, "Retry.", edits=[AUTH])
    shop.profile(**keys)
    RIVALS[verdict](shop)
    shop.do(approve, *["continue"] * (verdict in asking))
    said = "\n".join([shop.asker.told, *(question.title for question in shop.asker.questions)])
    assert (verdict in said) == (keys.get("parallel_admission") != "off")
    assert shop.status() == "Implementing" and "plan_approved_at" in shop.fields()


def test_the_order_is_remote_drift_then_admission_then_the_hook(shop, planned):
    shop.settings(resource_admission_command="exit 0")
    RIVALS["CONFLICT"](shop)
    push_elsewhere(shop, AUTH)
    shop.do(approve, "continue", "continue", "yes")
    drift, admission, hook = shop.asker.questions
    assert "remote drift" in drift.title and AUTH in text_of(drift)
    assert "CONFLICT" in admission.title and hook.topic is Topic.TRUST


def test_commits_on_origin_to_other_files_are_no_drift(shop, planned):
    push_elsewhere(shop, CART)
    assert "is approved" in shop.do(approve)


def test_drift_that_could_not_be_checked_is_said_so(shop, planned):
    shop.add_origin().rename(shop.root.parent / "away")
    shop.do(approve)
    assert "Remote drift was not checked" in shop.asker.told


def test_going_back_to_the_plan_writes_nothing(shop, planned):
    RIVALS["CONFLICT"](shop)
    with unchanged(shop):
        shop.do(approve, "back")
    assert shop.asker.questions[0].cancel == "back"


def test_stopping_keeps_the_approved_plan_and_runs_no_hook(shop, planned):
    shop.settings(resource_admission_command="exit 0")
    RIVALS["CONFLICT"](shop)
    shop.do(approve, "stop")
    assert (shop.status(), shop.locks) == ("Ready", {}) and "plan_approved_at" in shop.fields()


def test_a_claim_that_was_taken_over_during_the_preflight_is_left_alone(shop, planned):
    RIVALS["CONFLICT"](shop)
    with pytest.raises(Refused, match=r"other@example\.com"):
        shop.do(approve, after(shop.lock, "stop"))
    assert (shop.status(), list(shop.locks)) == ("Implementing", ["1"])
    assert "plan_approved_at" not in shop.fields()


def test_the_hook_is_told_the_task_and_its_plan_and_admits_with_0(shop, planned, tmp_path):
    command = f'echo "$AIT_RESOURCE_ADMISSION_TASK_ID" | cat - "$AIT_RESOURCE_ADMISSION_PLAN_FILE" > {tmp_path}/seen'
    shop.settings(resource_admission_command=command)
    shop.do(approve, "yes")
    assert ((tmp_path / "seen").read_text(), shop.status()) == ("1\n" + shop.read("aiplans/p1_task.md"), "Implementing")


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("echo 'ADMISSION_REASON: low memory'; echo bye; exit 2", "parked: low memory."),
        ("echo first; echo disk is full; exit 2", "parked: disk is full."),
        ("echo oops; exit 1", "could not decide: it exited with 1 (oops)"),
        ("./missing", "could not decide: it exited with 127"),
        ("sleep 600", "could not decide: it did not finish in time"),
    ],
)
def test_any_other_result_of_the_hook_parks_the_task(shop, planned, monkeypatch, command, reason):
    if "sleep" in command:
        monkeypatch.setenv("AITBOARD_COMMAND_TIMEOUT", "0.2")
    shop.settings(resource_admission_command=command)
    assert reason in shop.do(approve, "yes")
    assert (shop.status(), shop.locks) == ("Ready", {}) and "plan_approved_at" in shop.fields()


def test_a_command_is_confirmed_before_its_first_run_and_when_it_changes(shop, planned):
    shop.settings(resource_admission_command="touch one")
    with unchanged(shop), pytest.raises(Refused, match="was not run"):
        shop.do(approve, "no")
    assert "touch one" in text_of(shop.asker.questions[0])
    shop.do(approve, "yes")
    shop.do(approve)
    shop.settings(resource_admission_command="touch two")
    assert "--trust" in shop.refusal("plan", "approve", 1)
    assert not (shop.root / "two").exists()
    shop.cli("plan", "approve", 1, "--trust")
    assert (shop.root / "two").exists()


@pytest.mark.parametrize(("answer", "phase"), [("continue", "implementing"), ("back", "planning"), ("stop", None)])
def test_the_preflight_also_runs_when_a_pick_reuses_a_plan(shop, planned, answer, phase):
    shop.do(approve, stop=True)
    RIVALS["CONFLICT"](shop)
    shop.claim(answer)
    assert (shop.row().phase if "1" in shop.locks else None) == phase


def test_the_hook_keeps_a_reused_plan_parked(shop, planned):
    shop.do(approve, stop=True)
    shop.settings(resource_admission_command="echo busy; exit 2")
    with unchanged(shop):
        picked = shop.claim("yes")
    assert picked.outcome is PickOutcome.DECLINED and "parked: busy" in picked.message


def test_esc_at_the_preflight_of_a_pick_writes_nothing(shop, planned):
    shop.do(approve, stop=True)
    RIVALS["CONFLICT"](shop)
    with unchanged(shop):
        assert shop.claim(lambda question: question.cancel).outcome is PickOutcome.DECLINED
