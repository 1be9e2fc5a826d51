import time

import pytest

from aitboard.store.clock import stamp
from aitboard.workflow.review.done import say_done
from support.landings import work_on
from support.shops import AUTH, CART, unchanged

START = "one\ntwo\nthree\n"


def land(shop, id=1, files=None):
    work_on(shop, id, files)
    shop.cli("land", id, "--yes", "--trust")


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_the_archived_task_keeps_its_record_and_a_revert_takes_back_exactly_its_work(shop, method):
    shop.use_profile(create_worktree="true", land_by=method)
    work_on(shop).commit("Add a file", {"lib/new.py": "new\n"})
    shop.cli("ask", 1, "Round up?")
    shop.cli("answer", 1, "Down")
    say_done(shop.context(), "1", "It retries.\nOnce.")
    shop.commit("Meanwhile", {CART: "other\n"})
    shop.cli("land", 1, "--yes")
    shown = shop.cli_json("show", 1)
    record = shown["record"]
    assert (shown["description"], record["summary"], record["tests"]) == (
        "Retry the login.",
        "It retries.\nOnce.",
        "not tested",
    )
    assert (record["files"], record["added"], record["removed"]) == (2, 2, 3) and record["started_at"]
    assert record["questions"] == [{"question": "Round up?", "answer": "Down"}]
    assert len(record["commits"]) == (1 if method == "squash" else 2)
    diff = shop.cli("diff", 1).stdout
    assert "+retry" in diff and CART not in diff

    shop.cli("revert", 1, "--yes", "--reason", "It is too slow.")
    assert (shop.read(AUTH), shop.read(CART), shop.status(), shop.dirt) == (START, "other\n", "Ready", "")
    assert not (shop.root / "lib/new.py").exists() and "trial" not in shop.git("log", "--format=%B")
    brief = shop.cli("pick", 1, "--no-launch", "--answer", "proceed").stdout
    assert "reverted that work. The user's reason: It is too slow." in brief and "format: 1" not in brief


def test_a_revert_that_fails_the_tests_or_conflicts_changes_nothing(shop):
    shop.settings(test_command=f"test ! -e later || grep -q retry {AUTH}")
    land(shop)
    assert shop.cli_json("show", 1)["record"]["tests"] == "passed"
    shop.commit("Build on it", {"later": "x\n"})
    with unchanged(shop):
        assert "test_command exited with 1, so t1 stays landed" in shop.cli("revert", 1, "--yes", code=1).stderr
        assert "--yes" in shop.refusal("revert", 1)
    shop.commit("Change it again", {AUTH: "retry twice\n"})
    with unchanged(shop):
        assert f"same lines of {AUTH}" in shop.cli("revert", 1, "--yes", code=1).stderr


def test_work_in_the_shared_checkout_is_reverted_without_the_commits_between_its_own(shop):
    shop.use_profile(create_worktree="false")
    shop.claim()
    shop.commit("Retry (t1)", {AUTH: "retry\n"})
    shop.commit("Another's", {CART: "other\n"})
    shop.commit("Retry more (t1)", {AUTH: "retry more\n"})
    shop.cli("land", 1, "--yes")
    shop.cli("revert", 1, "--yes")
    assert (shop.read(AUTH), shop.read(CART)) == (START, "other\n")


def test_a_landing_is_found_again_in_a_clone_of_the_rebased_base(shop):
    shop.git("branch", "theirs")
    land(shop)
    shop.git("switch", "-q", "theirs")
    shop.commit("Theirs", {CART: "other\n"})
    shop.git("rebase", "-q", "theirs", "main")
    shop.git("clone", "-q", "--no-local", shop.root, shop.root.with_name("copy"))
    copy = type(shop)(shop.root.with_name("copy"))
    copy.cli("revert", 1, "--yes")
    assert (copy.read(AUTH), copy.read(CART)) == (START, "other\n")


def test_a_revert_that_was_made_by_hand_or_cut_off_only_reopens_the_task(shop):
    land(shop)
    shop.commit("Undo it", {AUTH: START})
    assert "no longer holds" in shop.cli("revert", 1, "--yes").stdout and shop.status() == "Ready"
    assert "only a task that has landed" in shop.refusal("revert", 1, "--yes")


def test_a_brief_tells_what_the_tasks_dependencies_landed(shop):
    shop.task(2, depends="[1]")
    shop.save()
    work_on(shop)
    say_done(shop.context(), "1", "Call `retry` for it.")
    shop.cli("land", 1, "--yes")
    brief = shop.cli("pick", 2, "--no-launch").stdout
    assert "Its agent's summary: Call `retry` for it." in brief and f"Files: `{AUTH}`" in brief


def test_the_report_shows_each_landing_until_it_has_been_read_even_one_that_arrives_late(shop):
    def landed(*options):
        report = shop.cli_json("report", *options)
        return [row["task"] for row in (*report["landed"], *report["archived"])]

    shop.task(2)
    shop.task(3)
    shop.save()
    land(shop)
    shop.claim(id=3)
    shop.cli("ask", 3, "Round up?")
    assert landed() == landed() == ["1"]
    text = shop.cli("report").stdout
    assert "1 landed (+1 -3) · 1 needs you" in text and "asks: Round up?" in text and landed() == []
    land(shop, 2, {CART: "other\n"})
    yesterday = stamp(time.time() - 86400)
    shop.write("aitasks/archived/t9_synced.md", f"---\nstatus: Done\ncompleted_at: {yesterday}\n---\n")
    assert (landed(), landed("--since", "1h")) == (["2", "9"], ["2", "1"])
    assert shop.cli_json("report")["needs_you"][0]["task"] == "3"
