import pytest

from aitboard.checks.admission.guesses import ids_apart
from aitboard.checks.admission.result import Verdict
from aitboard.checks.admission.suggest import suggest
from aitboard.checks.redundancy.gather import check_redundancy
from support.stores import EXPORT_FIX, open_shop, write_task

SECOND_EXPORT = "Export the cart's items in CSV rows", "Exporting a cart should give one row for each of its items."


@pytest.fixture
def shop(repo):
    return open_shop(repo)


def likely(repo, id):
    return repo.context().admission.guesses.likely_files(repo.snapshot(), [id]).get(id, ())


def suggested(repo, most):
    context, snapshot = repo.context(), repo.snapshot()
    found = suggest(context.admission.survey(snapshot), most, check_redundancy(context.code, snapshot))
    return [each.task.id for each in found]


def test_a_task_in_plain_prose_gets_likely_files_and_stays_uncheckable(shop):
    shop.plan(3, "Edit `shop/invoice.py`.")
    write_task(shop, 4, *SECOND_EXPORT, status="Implementing")
    rows = {row["task"]: row for row in shop.json("admission", "--all")}
    assert rows["1"]["likely_files"][:2] == ["shop/export.py", "tests/test_export.py"]
    assert (rows["2"]["likely_files"][0], rows["3"]["likely_files"]) == ("shop/login.py", [])
    assert (rows["1"]["verdict"], rows["1"]["overlaps"]) == (Verdict.UNCHECKABLE, [])


def test_a_file_that_the_task_names_comes_first_even_if_it_is_new(shop):
    write_task(shop, 4, "Refunds", "Create `shop/refunds.py`.")
    assert likely(shop, "4")[0] == "shop/refunds.py"


def test_the_files_of_similar_commits_are_likely(shop):
    write_task(shop, 4, "Parcels to Norway need a customs form")
    assert likely(shop, "4") == ()
    shop.commit("Print a customs form for parcels to Japan", {"shop/zx.py": "CN = 22\n"})
    assert likely(shop, "4")[0] == "shop/zx.py"


@pytest.mark.parametrize(
    ("one", "other", "apart"), [("4", "5", 1), ("40", "4", 36), ("4_1", "4_3", 2), ("4_9", "5", 1)]
)
def test_ids_tell_how_far_apart_tasks_were_written(one, other, apart):
    assert ids_apart(one, other) == apart


def test_the_brief_gives_them_as_places_to_start(shop):
    brief = shop.run("pick", "1", "--no-launch").stdout
    assert "- `shop/export.py`" in brief.partition("## Places to start")[2].partition("## ")[0]


def test_next_prefers_an_equal_that_keeps_clear_but_holds_none_back(shop):
    write_task(shop, 2, *SECOND_EXPORT)
    assert suggested(shop, 3) == ["1", "3", "2"]
    write_task(shop, 3, "Round the VAT on invoices", priority="low")
    assert suggested(shop, 3) == ["1", "2", "3"]


def test_next_offers_a_task_that_looks_done_last(shop):
    shop.commit("Fix export for empty carts", EXPORT_FIX)
    assert suggested(shop, 3) == ["2", "3", "1"]


def test_the_queue_starts_unlike_tasks_together_and_holds_none_back(shop):
    write_task(shop, 2, *SECOND_EXPORT)
    shop.run("queue", "add", "1", "2", "3")
    states = {row["task"]: row["state"] for row in shop.json("queue", "ls")}
    assert states["3"] == "next" and [states["1"], states["2"]].count("next") == 1


@pytest.mark.parametrize(("path", "clashes"), [("CHANGELOG.md", False), ("uv.lock", False), ("NOTES.md", True)])
def test_a_changelog_or_a_lock_file_alone_keeps_no_tasks_apart(shop, path, clashes):
    shop.commit("Add", {path: "one\n"})
    shop.plan(1, "Do it.", edits=["shop/export.py", path])
    shop.plan(2, "Do it.", edits=["shop/login.py", path])
    assert shop.context().admission.survey(shop.snapshot()).clash("1", "2").likely is clashes
    assert ("2" not in suggested(shop, 3)) is clashes
