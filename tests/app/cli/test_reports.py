"""The JSON and the lines that other programs read."""

import pytest

from support.shops import AUTH, CART, Shop


def pruned(row, keys):
    return [row[key] for key in keys.split()]


@pytest.fixture
def backlog(shop):
    shop.task(10, "big", priority="high", depends="[10_2]", labels="[ui]")
    shop.task("10_2", "part", priority="low", issue_type="bug")
    shop.task(3, "later", status="Postponed", effort="low", labels="[UI, db]")
    shop.write("aitasks/notes.md", "")
    shop.task(4, "broken", status="Wat")


def test_ls_has_every_live_file_in_pick_order(shop, backlog):
    rows = shop.cli_json("ls")
    assert [row["id"] for row in rows] == ["3", "1", "10_2", "10", None, "4"]
    assert pruned(rows[3], "title status priority depends labels blocked path problem") == [
        *("big", "Ready", "high", ["10_2"], ["ui"], True, "aitasks/t10_big.md", None)
    ]
    assert rows[5]["problem"].startswith("aitasks/t4_broken.md:2: unknown status") and rows[5].keys() == rows[0].keys()
    assert len(shop.cli("ls").stdout.splitlines()) == 6


@pytest.mark.parametrize(
    ("call", "ids"),
    [
        ("--status postponed", "3"),
        ("--label ui", "3 10"),
        ("--type bug", "10_2"),
        ("--status Ready,Done --label ui", "10"),
    ],
)
def test_ls_filters(shop, backlog, call, ids):
    assert [row["id"] for row in shop.cli_json("ls", *call.split())] == ids.split()


def test_a_project_with_no_commit_and_no_task_says_how_to_start(tmp_path):
    shop = Shop.create(tmp_path / "new")
    assert "aitboard create" in shop.cli("ls").stderr
    assert [shop.cli_json(*call.split()) for call in ("ls", "premise --all", "admission --all", "next")] == [[]] * 4
    shop.task(1, body="Write main.py.")
    assert (shop.cli_json("premise", 1)["decision"], shop.cli_json("show", 1)["id"]) == ("SKIP", "1")
    assert "no commit yet" in shop.refusal("pick", 1, "--no-launch")
    shop.cli("--profile", "fast", "pick", 1, "--no-launch")
    shop.cli("land", 1)
    assert shop.dirt == ""


def test_show_has_the_relatives_and_the_plan(shop, backlog):
    shop.plan("10_2", "The plan.", "part")
    assert pruned(shop.cli_json("show", "t10_2"), "id waiting_on_it plan") == [
        "10_2",
        ["10"],
        "aiplans/p10/p10_2_part.md",
    ]
    assert "The plan." in shop.cli("show", "10_2").stdout and "t10_2 part" in shop.cli("show", 10).stdout


@pytest.fixture
def stale(shop):
    odd = "a|b%c.py"
    shop.first = shop.commit("Add", {odd: "x\n"})
    shop.watching(1, f"{AUTH}:1", CART, f'"{odd}"', "typo.py", "010")
    shop.commit("One (t7)", {AUTH: "1\ntwo\nthree\n", odd: "y\n"})
    shop.commit("Two (t8_1)", {AUTH: "1\ntwo\n3\n"})
    return shop.commit("Move the cart (t9)", {CART: None, "lib/basket.py": "cart\n"})


def test_premise_as_json(shop, stale):
    result = shop.cli_json("premise", 1)
    assert pruned(result, "task decision baseline checked") == ["1", "ASK_STALE", shop.first, stale]
    assert [pruned(row, "kind path commits tasks lines_touched renamed_to") for row in result["evidence"]] == [
        ["deleted", CART, 1, ["9"], None, "lib/basket.py"],
        ["changed", AUTH, 2, ["7", "8_1"], True, None],
        ["changed", "a|b%c.py", 1, ["7"], None, None],
        ["never_existed", "typo.py", 0, [], None, None],
        ["invalid_reference", "010", 0, [], None, None],
    ]


def test_premise_as_lines(shop, stale):
    *lines, display, decision = shop.cli("premise", 1, "--porcelain").stdout.splitlines()
    assert lines == [
        f"BASELINE:{shop.first}|2026-01-01 10:00",
        f"CHECKED:{stale}",
        "FILES:5",
        f"DELETED:{CART}|9|Move the cart (t9)",
        f"CHANGED:{AUTH}|2|7,8_1",
        "CHANGED:a%7Cb%25c.py|1|7",
        "UNKNOWN:typo.py|never_existed",
        "UNKNOWN:010|invalid_reference",
    ]
    assert display.startswith("DISPLAY:deleted") and decision == "DECISION:ASK_STALE"


def test_a_line_end_in_a_path_is_encoded(shop):
    shop.watching(1, '"a\\r\\nb"')
    assert "\nUNKNOWN:a%0D%0Ab|invalid_reference\n" in shop.cli("premise", 1, "--porcelain").stdout


def test_premise_all_covers_every_live_task(shop, backlog):
    decisions = [pruned(row, "task decision") for row in shop.cli_json("premise", "--all")]
    assert decisions == [["1", "FRESH"], ["3", "SKIP"], ["4", "SKIP"], ["10", "SKIP"], ["10_2", "SKIP"]]
    assert "the watched files did not change" in shop.cli("premise", "--all").stdout


def test_a_task_that_never_opted_in_is_skipped_and_gets_an_inferred_view(shop):
    shop.task(2, body=f"Fix {AUTH}.", created_at="2020-01-01 10:00")
    result = shop.cli_json("premise", 2)
    assert (result["decision"], result["evidence"], result["inferred"]["files"]) == ("SKIP", [], [AUTH])
    assert "Inferred" in shop.cli("premise", 2).stdout


@pytest.fixture
def rival(shop):
    shop.task(57, status="Implementing")
    shop.plan(57, "Edit.", edits=[AUTH])


def test_admission_as_json_whatever_the_profile_says(shop, rival):
    shop.plan(1, "Edit.", edits=["lib/"])
    result = shop.cli_json("admission", 1)
    assert pruned(result, "task verdict causes") == ["1", "CONFLICT", []] and "t57" in result["display"]
    assert pruned(result["overlaps"][0], "task path conflict mine theirs") == ["57", AUTH, True, "declared", "declared"]


def test_admission_as_lines(shop, rival):
    shop.go_stale()
    lines = shop.cli("admission", 1, "--porcelain").stdout.splitlines()
    assert (lines[0], lines[-2], lines[-1][:8]) == (
        "VERDICT:CLEAR_CAVEATED",
        f"OVERLAP:57|declared|1|{AUTH}",
        "DISPLAY:",
    )
    assert f"CAVEAT:inflight:57|task_declared_overlap:{AUTH}" in lines


def test_an_uncheckable_verdict_names_its_cause_and_remedy(shop):
    shop.task(57, status="Implementing")
    (cause,) = shop.cli_json("admission", 1)["causes"]
    assert cause["scope"] == "inflight:57" and "lock --unlock 57" in cause["remedy"]
    assert f"UNCHECKABLE_CAUSE:inflight:57|{cause['code']}\n" in shop.cli("admission", 1, "--porcelain").stdout


def test_admission_all_covers_what_is_ready_or_in_flight(shop, backlog, rival):
    shop.task(5, status="Editing")
    shop.lock(5)
    assert [row["task"] for row in shop.cli_json("admission", "--all")] == ["1", "5", "10", "10_2", "57"]


def test_assess_grades_each_task_in_flight(shop, rival):
    assert pruned(shop.cli_json("assess", 1)["grades"][0], "task grade") == ["57", "overlaps"]
    assert "CLEAR_CAVEATED" in shop.cli("assess", 1).stdout


def test_next_suggests_no_two_tasks_that_conflict(shop):
    for id, path in {1: AUTH, 2: AUTH, 3: CART}.items():
        shop.task(id)
        shop.plan(id, "Edit.", edits=[path])
    assert [row["task"] for row in shop.cli_json("next")] == ["1", "3"]
    assert [row["task"] for row in shop.cli_json("next", 1)] == ["1"]


def test_flight_names_collisions_and_files_outside_the_plan(shop):
    shop.task(2)
    shop.plan(1, "Edit.", edits=[CART])
    for id in (1, 2):
        shop.claim(id=id)
        shop.worktree(id).write(AUTH, f"by {id}\n")
    row = shop.cli_json("flight", 1)
    assert pruned(row, "changed outside_plan") == [[AUTH], [AUTH]]
    assert row["collisions"] == [{"task": "2", "paths": [AUTH], "merge_conflicts": [AUTH]}]
    assert "collision" in shop.cli("flight").stdout and "+by 2" in shop.cli("diff", 2).stdout
