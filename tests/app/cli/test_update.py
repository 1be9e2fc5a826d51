import os
import re

import pytest

from aitboard.store.processes import Process
from support.repos import EMAIL
from support.shops import AUTH, CART, unchanged

PATH = "aitasks/t1_task.md"
TEXT = "\ufeff---\r\nStatus: 'Ready' #\r\nlabels: [a, b]\r\ndepends: [10_2]\r\nodd: {x: 1}\r\n---\r\nBody\r\n"


@pytest.mark.parametrize(
    ("call", "old", "new"),
    [
        ("--status postponed --batch", "'Ready'", "Postponed"),
        ("--priority low", "1}\r\n", "1}\r\npriority: low\r\n"),
        ("--effort high", "1}\r\n", "1}\r\neffort: high\r\n"),
        ("--type BUG", "1}\r\n", "1}\r\nissue_type: bug\r\n"),
        ("--deps t3,4_1", "[10_2]", "[3, t4_1]"),
        ("--deps=", "[10_2]", "[]"),
        ("--labels x,on", "[a, b]", '[x, "on"]'),
        ("--add-label c --add-label A --remove-label b", "[a, b]", "[a, c]"),
        ("--description New", "Body", "\r\nNew"),
        ("--assigned-to a@b.c", "1}\r\n", "1}\r\nassigned_to: a@b.c\r\n"),
        ("--verifies 7", "1}\r\n", "1}\r\nverifies: [7]\r\n"),
        ("--file-ref a.py:1-2^5-6", "1}\r\n", "1}\r\nfile_references: [a.py:1-2^5-6]\r\n"),
        ("--boardcol now --boardidx -1024", "1}\r\n", "1}\r\nboardcol: now\r\nboardidx: -1024\r\n"),
        ("--boardidx 0", "1}\r\n", "1}\r\nboardidx: 0\r\n"),
    ],
)
def test_each_flag_changes_its_own_line_and_no_other(shop, call, old, new):
    shop.write(PATH, TEXT)
    assert shop.cli("update", "t1", *call.split()).stdout == f"{PATH}\n"
    assert shop.read(PATH) == TEXT.replace(old, new)


def test_an_update_is_committed_only_when_asked(any_shop):
    any_shop.cli("update", 1, "--priority", "low")
    assert "t1_task.md" in any_shop.dirt and any_shop.fields()["updated_at"] != "2026-01-01 10:00"
    any_shop.cli("update", 1, "--status", "Done", "--commit")
    assert (any_shop.data.git("log", "-1", "--format=%s"), any_shop.dirt) == ("ait: Update t1: set status to Done", "")


def test_references_are_added_once_and_removed_by_path_or_by_range(shop):
    shop.watching(1, f"{AUTH}:1", f"{AUTH}:3", f"{CART}:1", f"{CART}:2", "010")
    shop.cli("update", 1, "--remove-file-ref", AUTH, "--remove-file-ref", f"{CART}:1", "--file-ref", f"./{CART}:2")
    assert shop.fields()["file_references"] == f"[{CART}:2, 010]"
    shop.cli("update", 1, "--remove-file-ref", "010")
    assert (shop.fields()["file_references"], shop.baseline()) == (f"[{CART}:2]", shop.first)


def test_a_baseline_is_a_full_id_with_its_time_or_now_and_empty_removes_it(shop):
    shop.cli("update", 1, "--premise-baseline", f"{shop.head} @ 2026-02-03 04:05")
    assert shop.fields()["premise_baseline"] == f"{shop.head} @ 2026-02-03 04:05"
    shop.cli("update", 1, "--premise-baseline", shop.first)
    assert re.fullmatch(rf"{shop.first} @ \d{{4}}-\d\d-\d\d \d\d:\d\d", shop.fields()["premise_baseline"])
    shop.cli("update", 1, "--premise-baseline", "")
    assert "premise_baseline" not in shop.fields()


@pytest.mark.parametrize(
    "text", ["HEAD", "main", "{head:.12}", "f" * 40, "{tree}", "{head} @ soon", "@ 2026-01-01 10:00"]
)
def test_any_other_baseline_is_refused_with_the_rest_of_the_update(shop, text):
    text = text.format(head=shop.head, tree=shop.git("rev-parse", "HEAD^{tree}"))
    with unchanged(shop):
        shop.refusal("update", 1, "--priority", "low", "--premise-baseline", text)


def test_only_the_holder_moves_the_baseline_of_a_locked_task(shop, monkeypatch):
    shop.lock(email=EMAIL, process=Process.of(os.getppid()))
    assert "baseline stays" in shop.refusal("update", 1, "--premise-baseline", shop.head)
    monkeypatch.setenv("AIT_AGENT_PID", str(os.getppid()))
    shop.cli("update", 1, "--premise-baseline", shop.head)
    assert shop.baseline() == shop.head
    shop.lock(process=Process.of(os.getppid()))
    assert "baseline stays" in shop.refusal("update", 1, "--premise-baseline", shop.first)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--deps", 1], "wait on itself"),
        (["--remove-file-ref", CART], "no file reference"),
        (["--type", "epic"], "unknown type"),
        (["--description", "x" * 2**21], "2 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_value_changes_nothing(shop, words, cause):
    with unchanged(shop):
        assert cause in shop.refusal("update", 1, *words)


def test_a_problem_file_is_never_rewritten(shop):
    shop.write(PATH, "---\nstatus: Ready\nstatus: Done\n---\n")
    with unchanged(shop):
        assert f"{PATH}:3" in shop.refusal("update", 1, "--priority", "low")
