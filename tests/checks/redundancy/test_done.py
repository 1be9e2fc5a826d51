import json

import pytest

from aitboard.checks.redundancy import gather
from aitboard.checks.redundancy.gather import cached_redundancy, check_redundancy
from aitboard.checks.staleness.gather import check_staleness
from aitboard.checks.staleness.opinions import AuditVerdict, Opinion, as_conclusion
from aitboard.store.formats.backlog import read_description
from aitboard.workflow.asking import Headless
from aitboard.workflow.conclude import record
from support.askers import Scripted
from support.stores import CODE, EXPORT_FIX, open_shop, write_task

VAT = {"shop/invoice.py": "def invoice_total(lines, rate):\n    return money(lines, rate)\n"}


@pytest.fixture
def shop(repo):
    return open_shop(repo)


def done(repo):
    """Return the first commit of each task that looks done."""
    found = check_redundancy(repo.context().code, repo.snapshot())
    return {id: each.done.commits[0].id for id, each in found.items() if each.looks_done}


@pytest.mark.parametrize(
    "message",
    [
        "Fix export for empty carts",
        "fix(export): handle an empty cart",
        "Don't crash when exporting an empty cart",
        "Guard the first row\n\nExporting a cart with no items crashed, since an empty cart has no first row.",
    ],
)
def test_a_task_looks_done_by_a_later_commit_that_matches_its_words(shop, message):
    assert done(shop) == {}
    fix = shop.commit(message, EXPORT_FIX)
    shop.commit("Send receipts in the background", {"shop/mailer.py": "def send_later(order): queue.put(order)\n"})
    assert done(shop) == {"1": fix}


def test_a_commit_whose_message_says_nothing_is_matched_by_its_lines(shop):
    guard = "    if cart.is_empty():  # With no items, the export would fail.\n        return ''\n"
    fix = shop.commit("wip", {"shop/export.py": CODE["shop/export.py"] + guard})
    assert done(shop) == {"1": fix}


@pytest.mark.parametrize(
    ("message", "files"),
    [
        ("Export orders as JSON too", {"shop/export.py": CODE["shop/export.py"] + "def export_json(order): ...\n"}),
        ("Show a picture on the cart page", {"shop/cart.py": "def cart_page(cart): return picture(cart)\n"}),
        ("Export fails for empty carts", {"backlog/tasks/task-1.md": "Export fails for empty carts\n"}),
        ("Export fails for empty carts", {".beads/issues.jsonl": '{"title": "Export fails for empty carts"}\n'}),
        ("Note that export fails for empty carts", {"TODO.md": "- [ ] Export fails for empty carts\n"}),
        ("Export fails for empty carts", {}),
    ],
)
def test_other_work_on_the_subject_and_records_of_the_task_do_not_do_it(shop, message, files):
    shop.commit(message, files)
    assert done(shop) == {}


@pytest.mark.parametrize("content", [None, "", CODE["shop/login.py"].replace("==", "is")])
@pytest.mark.parametrize("message", ["Tidy", "Drop the old login", "Rework `check_password`"])
def test_an_edit_to_what_a_task_names_does_not_do_it(shop, message, content):
    write_task(shop, 4, "Retry", "Make `check_password` in shop/login.py try twice.")
    write_task(shop, 5, "Make check_password in shop/login.py faster")
    shop.commit("More tasks")
    shop.commit(message, {"shop/login.py": content})
    assert done(shop) == {}


def test_a_commit_from_before_the_task_or_before_it_was_kept_does_not_do_it(shop):
    fix = shop.commit("Fix export for empty carts", EXPORT_FIX)
    write_task(shop, 1, "Export fails for empty carts", premise_baseline=f"{fix} @ 2026-01-01 10:00")
    write_task(shop, 4, "Export fails for empty carts again")
    shop.commit("More tasks")
    assert done(shop) == {}


@pytest.mark.parametrize(("year", "looks_done"), [(2021, True), (2090, False)])
def test_words_do_not_close_a_task_that_its_old_tracker_left_open_after_the_commit(repo, year, looks_done):
    repo.commit("Start the shop", CODE)
    repo.commit("Fix export for empty carts", EXPORT_FIX)
    issue = {"id": "bd-1", "title": "Export fails for empty carts", "status": "open", "created_at": "2020-01-01"}
    repo.write(".beads/issues.jsonl", json.dumps(issue | {"updated_at": f"{year}-01-02T10:00:00Z"}))
    repo.run("import", "beads")
    repo.run("update", 1, "--priority", "high")
    assert bool(done(repo)) == looks_done


def test_a_commit_that_was_reverted_does_not_do_it(shop):
    shop.commit("Fix export for empty carts", EXPORT_FIX)
    shop.git("revert", "--no-edit", "HEAD")
    assert done(shop) == {}


def test_a_landing_that_was_reverted_as_a_whole_does_not_do_it(shop):
    shop.commit("Guard the first row (t1)", EXPORT_FIX)
    shop.commit('Revert "Export fails for empty carts (t1)"', CODE)
    assert done(shop) == {}


@pytest.mark.parametrize(("fields", "text"), [({"depends": "[9]"}, ""), ({}, "What is left of t9.")])
def test_the_work_of_a_task_that_it_builds_on_does_not_do_it(shop, fields, text):
    write_task(shop, 1, "Export fails for empty carts", text, **fields)
    shop.commit("Reword")
    shop.commit("Fix export for empty carts (t9)", EXPORT_FIX)
    assert done(shop) == {}


def test_a_commit_with_the_tasks_id_does_it_unless_the_task_is_in_flight_or_has_open_children(shop):
    write_task(shop, 2, "Lock", status="Implementing")
    write_task(shop, "1_1", "First half")
    work = shop.commit("Tidy (t1, t2, t3)", VAT)
    assert done(shop) == {"3": work}


@pytest.mark.parametrize(
    ("origin", "message", "counts"),
    [
        ("Backlog.md BACK-123 of 2025-01-05", "BACK-123 - Tidy", True),
        ("Backlog.md task-007", "Tidy (TASK-7)", True),
        ("beads bd-a1b2", "Tidy\n\nCloses bd-9, bd-a1b2.", True),
        ("https://example.com/o/r/issues/45", "Tidy\n\nfixes #45", True),
        ("GitHub #45", "Tidy\n\nResolves: https://example.com/o/r/issues/45", True),
        ("Backlog.md BACK-123", "BACK-1234: Tidy", False),
        ("Backlog.md BACK-123", "BACK-123.1: Tidy", False),
        ("beads bd-a1b2", "Tidy\n\nThe rest is filed as bd-a1b2.", False),
        ("GitHub #45", "Tidy, see #45", False),
        ("GitHub #45", "Tidy\n\nfixes other/project#45", False),
    ],
)
def test_a_commit_that_claims_an_imported_tasks_old_id_does_it_even_before_the_import(shop, origin, message, counts):
    work = shop.commit(message, VAT)
    write_task(shop, 4, "Something else", notes=f"<!-- imported from: {origin} -->\n")
    shop.commit("Import")
    assert done(shop) == ({"4": work} if counts else {})


def test_a_commit_with_the_old_id_of_a_prerequisite_is_expected(shop):
    write_task(shop, 4, "Speed up", "Make `invoice_total` in `shop/invoice.py` faster.", depends="[9]")
    shop.commit("Import", {"aitasks/metadata/imported.txt": "9\tbeads bd-a1b2\n"})
    shop.commit("Rework\n\nCloses bd-a1b2", {"shop/invoice.py": "RATE = 1\n"})
    snapshot = shop.snapshot()
    result = check_staleness(shop.context().code, snapshot, [snapshot.backlog.tasks["4"]])["4"]
    assert result.findings and all(finding.expected for finding in result.findings)


def test_an_agents_report_of_nothing_to_change_counts_until_the_task_is_kept(shop):
    context, task = shop.context(), shop.snapshot().backlog.tasks["2"]
    opinion = Opinion("2", AuditVerdict.DONE, "The proxy locks it.", ())
    record(context, Headless(Scripted()), as_conclusion(opinion, task, read_description(shop.project, task)))
    (row,) = (row for row in shop.json("triage", "--stale"))
    assert row["done"] == {"likely": True, "commits": [], "by_id": False, "reported": "The proxy locks it."}
    shop.run("triage", "2", "--keep")
    assert done(shop) == {}


def test_a_new_commit_is_compared_with_few_tasks_and_uncommitted_tasks_are_cached_too(shop, monkeypatch):
    for number in range(8):
        shop.commit(f"Step {number}", {"shop/steps.py": f"STEP = {number}\n"})
    write_task(shop, 4, "Send receipts in the background")
    assert done(shop) == {}
    assert cached_redundancy(shop.context().code, shop.snapshot()) is not None
    monkeypatch.delattr(gather.Matcher, "commits_like")
    shop.write("shop/mailer.py", "def send_receipt_in_background(order): ...\n")
    shop.git("commit", "-qam", "Send the receipt in the background")
    assert cached_redundancy(shop.context().code, shop.snapshot()) is None
    assert done(shop) == {"4": shop.head}


def test_a_commit_that_has_left_the_branch_is_forgotten(shop):
    shop.commit("Fix export for empty carts", EXPORT_FIX)
    assert done(shop)
    shop.git("reset", "-q", "--hard", "HEAD^")
    assert done(shop) == {}


def test_triage_names_the_commit_and_closes_the_task_with_it(shop):
    fix = shop.commit("Fix export for empty carts", EXPORT_FIX)
    rows = {row["task"]: row["done"] for row in shop.json("triage")}
    assert (rows["1"]["likely"], rows["1"]["commits"], rows["2"]) == (True, [fix], None)
    assert f"looks done by {fix[:7]}" in shop.run("triage", "--stale").stdout
    assert "nothing makes t2 look done" in shop.run("triage", "1", "2", "--done", code=1).stderr
    shop.run("triage", "1", "--done")
    closed = shop.read("aitasks/archived/t1_task.md")
    assert f"## Closed as done\n\nDone by {fix[:10]}: Fix export" in closed and "obsolete" not in closed
