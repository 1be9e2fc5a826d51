import json
import os
import shlex

import pytest

from aitboard.store.runner import Command, own_module
from aitboard.store.state.reviews import Comment, Reviews, WorkCheck
from aitboard.store.state.test_runs import RunOutcome, TestRun
from aitboard.store.state.trust import trust
from aitboard.workflow.review.diff_rows import diff_rows, place_comments
from aitboard.workflow.review.testing import follow_tests
from support.queues import NO_BAD, use_tests
from support.shops import AUTH, CART, dead_process
from support.waiting import wait_for


@pytest.fixture
def work(shop, agent):
    """The worktree of t1, whose plan is approved and whose agent listens."""
    shop.use_profile(create_worktree="true")
    shop.plan(1, "Do it.", edits=[AUTH])
    shop.pick()
    shop.cli("plan", "approve", 1)
    shop.worktree().commit("Retry (t1)", {AUTH: "one\nretry\nthree\n"})
    return shop.worktree()


def card(shop):
    return follow_tests(shop.context(), shop.snapshot()).get("1", ("",))[0]


def test_done_turns_a_task_to_review_and_tests_it_with_no_board_open(shop, work):
    use_tests(shop)
    assert "tests are running" in shop.cli("done", 1, "--summary", "It retries.\nTwice.").stdout
    wait_for(lambda: Reviews(shop.project).get("1").check.run.passed)
    assert (shop.row().phase, card(shop)) == ("to review", "tests pass")
    assert shop.cli_json("review", 1)["summary"] == "It retries.\nTwice."
    work.write(AUTH, "changed again\n")
    assert card(shop) == "tests stale"


def test_a_pass_does_not_outlive_new_code_on_the_base(shop, work):
    use_tests(shop)
    shop.cli("done", 1)
    wait_for(lambda: card(shop) == "tests pass")
    shop.cli("update", 1, "--priority", "high", "--commit")
    assert card(shop) == "tests pass"
    shop.commit("A rival lands", {AUTH: "one\nrival\nthree\n"})
    assert "The code on main has changed" in shop.cli("review", 1, "--stat").stdout
    wait_for(lambda: card(shop) == "merge conflict")


def test_done_runs_no_command_that_the_user_has_not_confirmed(shop, work, tmp_path):
    shop.settings(test_command=f"touch {tmp_path}/ran")
    assert shop.cli_json("done", 1)["testing"] == "untrusted"
    assert (card(shop), Reviews(shop.project).get("1").check) == ("not tested", None)
    assert "--trust" in shop.refusal("review", 1, "--test")
    assert not (tmp_path / "ran").exists()
    assert "tests pass" in shop.cli("review", 1, "--test", "--trust").stdout


def test_a_variable_that_the_agent_sets_does_not_reach_the_tests(shop, work):
    shop.settings(test_command=(command := 'test -n "$SKIP_TESTS"'))
    trust(shop.project, "test_command", command)
    done = f"AIT_AGENT_PID=$$ SKIP_TESTS=1 {shlex.join(own_module())} done 1; true"
    Command(["sh", "-c", done], shop.root, {"AITBOARD_BRIEF": "brief.md"}).run(60)
    wait_for(lambda: card(shop) != "testing")
    assert card(shop) == "tests fail"


def test_a_test_run_that_was_cut_off_starts_again(shop, work):
    shop.cli("done", 1)
    use_tests(shop)
    cut_off = WorkCheck(TestRun(RunOutcome.RUNNING), process=dead_process())
    Reviews(shop.project).change("1", lambda old: type(old)(check=cut_off))
    wait_for(lambda: card(shop) == "tests pass")


def test_done_is_refused_for_a_task_that_is_not_being_implemented(shop):
    assert "not in flight" in shop.refusal("done", 1)
    shop.claim()
    shop.plan(1, "Do it.", edits=[AUTH])
    shop.cli("plan", "submit", 1)
    assert "still waits for approval" in shop.refusal("done", 1)


def test_a_review_marks_files_outside_the_plan_and_only_names_a_huge_one(shop, work):
    work.write(CART, "basket\n")
    os.truncate(work.write("dump.sql", "select\n"), 200 * 1024 * 1024)
    files = {file["path"]: file for file in shop.cli_json("review", 1)["files"]}
    assert {path: file["outside_plan"] for path, file in files.items()} == {AUTH: False, CART: True, "dump.sql": True}
    assert "too large" in files["dump.sql"]["unread"]
    shown = shop.cli("review", 1).stdout
    assert "2 +retry" in shown
    assert "select" not in shown


def test_comments_are_kept_until_they_go_to_the_agent_in_one_message(shop, work, agent):
    shop.cli("done", 1)
    shop.cli("review", 1, "--comment", f"{AUTH}:2", "Back off first.\nThen retry.")
    shop.cli("review", 1, "--comment", ".", "Add a test.")
    assert "» Back off first." in shop.cli("review", 1).stdout
    shop.cli("review", 1, "--send")
    wait_for(lambda: any("aitboard done 1" in line for line in agent.heard))
    heard = agent.heard[-1].replace("␊", "\n")
    assert f"2. On {AUTH}:2\n> retry\nBack off first.\nThen retry." in heard
    assert "1. On the whole change\nAdd a test." in heard
    assert (shop.row().phase, shop.cli_json("review", 1)["comments"]) == ("implementing", [])


def test_comments_stay_when_there_is_no_agent_to_take_them(shop):
    shop.claim()
    shop.cli("done", 1)
    assert "nothing was sent" in shop.refusal("review", 1, "--comment", ".", "Add a test.", "--send")
    assert (shop.row().phase, len(shop.cli_json("review", 1)["comments"])) == ("to review", 1)


def test_a_comment_needs_a_place_that_the_diff_shows(shop, work):
    assert "does not show line 40" in shop.refusal("review", 1, "--comment", f"{AUTH}:40", "Why?")
    assert f"has not changed {CART}" in shop.refusal("review", 1, "--comment", CART, "Why?")
    assert "no comment to send" in shop.refusal("review", 1, "--send")


def test_a_failing_test_goes_to_the_agent_with_its_output(shop, work, agent):
    use_tests(shop)
    assert "no failure to send" in shop.refusal("review", 1, "--send-failure")
    work.write(AUTH, "BAD\n")
    shop.cli("review", 1, "--test", "--send-failure")
    wait_for(lambda: any(f"{AUTH}:BAD" in line for line in agent.heard))


def test_only_the_tree_that_was_shown_lands(shop, work):
    use_tests(shop, NO_BAD)
    shown = shop.cli("review", 1).stdout.split()[-1]
    work.write(AUTH, "slipped in\n")
    assert "nothing was landed" in shop.refusal("review", 1, "--land", shown)
    shop.cli("review", 1, "--land", shop.cli_json("review", 1)["tree"])
    assert shop.read(AUTH) == "slipped in\n"


def test_rows_are_numbered_and_code_that_looks_like_a_header_stays_code():
    patch = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -7,2 +9,2 @@ def f\n same\n--- old\n+++ new\n\\ No newline\n"
    assert [(row.kind.value, row.number, row.text) for row in diff_rows(patch)[1:]] == [
        (" ", 9, "same"),
        ("-", 8, "-- old"),
        ("+", 10, "++ new"),
        ("\\", 0, "No newline"),
    ]


def test_a_comment_follows_its_line_and_is_not_lost_with_it():
    moved, gone = Comment("a", 1, "Why?", "retry"), Comment("a", 2, "And this?", "wait")
    rows = diff_rows("@@ -0,0 +1,2 @@\n+first\n+retry\n")
    assert place_comments(rows, [moved, gone]) == {2: [moved], -1: [gone]}


@pytest.mark.parametrize(("command", "outcome"), [("make test", "passed"), ("", "no_command")])
def test_a_review_that_the_first_release_stored_still_opens(shop, command, outcome):
    check = {"state": "tests pass", "command": command, "output": ["ok"], "process": {"pid": None}}
    comment = {"path": AUTH, "line": 2, "text": "Why?", "code": "two", "removed": False}
    stored = {"format": 1, "summary": "Done.", "check": check, "comments": [comment]}
    shop.write(".git/aitboard/agents/1/review.json", json.dumps(stored))
    record = Reviews(shop.project).get("1")
    assert (record.summary, record.check.run, record.comments) == (
        "Done.",
        TestRun(outcome, lines=("ok",)),
        (Comment(**comment),),
    )
