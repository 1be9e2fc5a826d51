import json

from support.queues import rows, states
from support.shops import AUTH, CART

LEDGER = ".git/aitboard/queue/ledger.json"


def queue(shop, *ids):
    shop.save()
    return shop.cli("queue", "add", *ids).stdout


def test_ls_says_what_starts_next_and_why_each_other_task_waits(shop):
    shop.task(2, depends="[3]")
    shop.task(3, priority="low")
    shop.task(4, priority="low")
    shop.task(5)
    queue(shop, 1, 2, 3, 4, 5)
    shop.cli("update", 5, "--status", "Postponed")
    listed = [(row["task"], row["state"], row["reason"]) for row in shop.cli_json("queue", "ls")]
    assert listed == [
        ("3", "next", "starts next"),
        ("1", "next", "starts next"),
        ("4", "no_free_agent", "waits for a free agent"),
        ("2", "dependency", "waits for t3 to land"),
        ("5", "not_ready", "not Ready: it is Postponed"),
    ]
    assert "unblocks 1 task" in shop.cli("queue", "ls").stdout


def test_a_dependency_that_nobody_will_start_is_pointed_out(shop):
    shop.task(2, depends="[1]")
    queue(shop, 2)
    assert shop.cli_json("queue", "ls")[0]["reason"] == "waits for t1 to land (not queued: t1)"


def test_a_dependency_cycle_is_named_for_its_tasks_and_for_those_behind_it(shop):
    for id, other in ((2, 3), (3, 2), (4, 3), (5, 1)):
        shop.task(id, depends=f"[{other}]")
    queue(shop, 1, 2, 3, 4, 5)
    assert [row["reason"] for row in shop.cli_json("queue", "ls")[1:]] == [
        "waits for t3 to land (dependency cycle: t2 → t3 → t2)",
        "waits for t2 to land (dependency cycle: t2 → t3 → t2)",
        "waits for t3 to land (dependency cycle: t2 → t3 → t2)",
        "waits for t1 to land",
    ]


def test_a_child_that_depends_on_its_parent_is_in_a_cycle(shop):
    shop.task(2)
    shop.task("2_1", depends="[2]")
    queue(shop, 2)
    assert rows(shop)["2_1"].detail == " (dependency cycle: t2 → t2_1 → t2)"


def test_a_likely_clash_with_work_in_flight_names_the_task_and_the_file(shop):
    for id, path in ((2, CART), (3, CART), (4, AUTH)):
        shop.task(id)
        shop.plan(id, "Do it.", edits=[path])
    queue(shop, 3, 4)
    shop.claim(id=2)
    found = rows(shop)
    assert (found["4"].state, found["3"].state, found["3"].waits_on) == ("next", "clash", ("2",))
    assert CART in found["3"].detail


def test_a_task_graded_broken_is_held_back(shop):
    shop.first = shop.commit("Add it", {AUTH: "def retry_login():\n    return 1\n"})
    shop.task(
        2,
        body=f"Make `retry_login` in `{AUTH}` wait.",
        premise_baseline=f"{shop.first} @ 2026-01-01 10:00",
        file_references=f"[{AUTH}]",
    )
    shop.save()
    shop.commit("Drop the login (t9)", {AUTH: None})
    queue(shop, 2)
    assert states(shop) == {"2": "broken"}
    assert [row["task"] for row in shop.cli_json("queue", "report")["waits_for_you"]] == ["2"]


def test_a_parent_stands_for_its_open_children(shop):
    shop.task(2)
    shop.task("2_1")
    shop.task("2_2", status="Done")
    shop.task("2_3")
    assert queue(shop, 2).startswith("Queued t2_1 t2_3.")
    shop.cli("queue", "remove", 2)
    assert states(shop) == {}


def test_one_task_that_cannot_be_queued_keeps_all_out(shop):
    shop.task(2, status="Postponed")
    assert "t2 is Postponed, not Ready, so nothing was queued" in shop.refusal("queue", "add", 1, 2)
    assert "no live task t7" in shop.refusal("queue", "add", 1, 7)
    assert "t1 is not in the queue" in shop.refusal("queue", "remove", 1)
    shop.cli("queue", "add", "soon", code=2)
    assert states(shop) == {}


def test_queueing_twice_keeps_one_entry_and_shows_in_no_checkout(any_shop):
    queue(any_shop, 1)
    assert "In the queue already: t1" in any_shop.cli("queue", "add", "t1").stdout
    assert (states(any_shop), any_shop.dirt, any_shop.locks) == ({"1": "next"}, "", {})


def test_a_paused_queue_has_no_next_task(shop):
    queue(shop, 1)
    shop.cli("queue", "pause")
    assert states(shop) == {"1": "paused"}
    shop.cli("queue", "resume")
    assert states(shop) == {"1": "next"}


def test_another_clone_sees_the_queue(shop):
    shop.share()
    other = shop.clone("other")
    shop.cli("queue", "add", 1)
    assert [row["task"] for row in other.cli_json("queue", "ls")] == ["1"]


def test_a_damaged_ledger_is_named_and_leaves_the_queue_whole(shop):
    queue(shop, 1)
    shop.write(LEDGER, '{"jobs": [3]}')
    assert "ledger.json) is damaged" in shop.refusal("queue", "pause")
    assert shop.read(LEDGER) == '{"jobs": [3]}'
    (shop.root / LEDGER).unlink()
    assert states(shop) == {"1": "next"}


def test_a_ledger_and_an_entry_as_the_first_release_wrote_them_open_whole(shop):
    shop.task(2)
    shop.save()
    shop.claim()
    entry = b'{"format": 1, "task": "2", "queued_by": "dev@example.com", "queued_at": 5.0}'
    shop.context().locks.branch.change("_queued.json", lambda _: {"t2_queued.json": entry}, "ait: Queue t2")
    job = {"task": "1", "title": "task", "started_at": 1.0, "claimed": True, "plan_approved": True, "asking": True}
    job |= {"resuming": False, "retries": 2, "progress": "", "progress_at": 0, "cost": 1.5, "ending": "failed"}
    job |= {"ended_at": 9.0, "reason": "test_command exited with 1", "output": ["it broke"]}
    ledger = {"format": 1, "runner": {"pid": None, "started": "", "kind": ""}, "profile": "default", "agents": 3}
    ledger |= {"started_at": 1.0, "paused": True, "spent": 1.5, "unpushed": False, "trouble": "", "jobs": {"1": job}}
    shop.write(LEDGER, json.dumps(ledger | {"overtaken": {"2": 1}, "parked": {}, "refused": {}}))
    report = shop.cli_json("queue", "report")
    assert (states(shop), report["agents"], report["spent"]) == ({"1": "failed", "2": "paused"}, 3, 1.5)
    assert (report["failed"][0]["retries"], rows(shop)["1"].job.output) == (2, ("it broke",))


def test_an_entry_that_cannot_be_read_is_listed_and_can_be_removed(shop):
    shop.context().locks.branch.change("_queued.json", lambda _: {"t1_queued.json": b"{"}, "ait: Queue t1")
    assert (states(shop), "is damaged" in rows(shop)["1"].detail) == ({"1": "refused"}, True)
    shop.cli("queue", "remove", 1)
    assert states(shop) == {}
