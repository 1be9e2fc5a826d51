"""Telling the same code from the same file, and reaching a file through the names that a plan gives."""

import pytest

from aitboard.checks.admission import report
from aitboard.checks.admission.suggest import suggest
from support.flights import admit, flying, lay_out, planned, survey, worktree


def function(name, indent=""):
    return "".join(f"{indent}{row}\n" for row in [f"def {name}(x):", *(f"    x += {n}" for n in range(12)), ""])


CART = "".join(map(function, ["add_item", "apply_discount", "total", *(f"step_{n}" for n in range(60))]))
NOTES = "\n\n## Notes\n\n" + "This paragraph weighs the design, and names nothing.\n\n" * 200
CLASSES = "".join(f"class {name}:\n{function('save', '    ')}{function('load', '    ')}" for name in ("Order", "User"))
GUIDE = "".join(f"## {title}\n\n" + "Words.\n" * 200 for title in ("Install", "Daily use"))


@pytest.fixture
def shop(repo):
    files = {
        "lib/cart.py": CART,
        "lib/models.py": CLASSES,
        "docs/guide.md": GUIDE,
        "web/a.ts": "export function main() {}\n",
    }
    lay_out(repo).commit("Add more code", files | {"web/b.ts": "export function main() {}\n"})
    return repo


def worst(repo, mine, theirs):
    planned(repo, 1, prose=mine)
    flying(repo, 2, prose=theirs)
    return admit(repo).overlaps[0]


@pytest.mark.parametrize(
    ("mine", "theirs", "reason"),
    [
        ("Fix `total` in lib/cart.py.", "Round in `total()` (lib/cart.py).", "both mean to change total"),
        ("Update `apply_discount` to round.", "Rename apply_discount.", "both mean to change apply_discount"),
        ("`add_item` should reject zero.", "- lib/cart.py: log in add_item", "both mean to change add_item"),
        ("Fix `Order.save` in models.py.", "Make `Order.save` atomic.", "both mean to change Order.save"),
        ("Create lib/tax.py.", "Create lib/tax.py.", "the file is new, and both write to it"),
        ("Create lib/tax.py.", "Add the rates to tax.py.", "the file is new, and both write to it"),
        ("Update lib/auth.py.", "Update lib/auth.py.", "the file has only 30 lines"),
        (
            'Edit the "Install" section of guide.md.',
            "Fix the Install section in guide.md.",
            "both mean to change Install",
        ),
    ],
)
def test_plans_that_aim_at_the_same_code_are_a_likely_clash(shop, mine, theirs, reason):
    overlap = worst(shop, mine, theirs)
    assert (overlap.conflict, overlap.likely_clash, report.clash_reason(overlap)) == (True, True, reason)


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ("Fix `total` in lib/cart.py.", "Fix `add_item` in lib/cart.py."),
        ("Fix `total` in lib/cart.py. Do not touch `add_item`.", "Update `add_item`."),
        ("Fix `Order.save` in lib/models.py.", "Fix `User.save` in lib/models.py."),
        ("Fix `save` of `Order` in lib/models.py.", "Fix `Order.load` in lib/models.py."),
        ("Update lib/cart.py.", "Update lib/cart.py."),
        ("Update lib/cart.py:10-20.", "Update lib/cart.py:300-320."),
        ("Remove `add_item` from lib/cart.py.", "Fix `total` in lib/cart.py."),
        ("Delete lib/cart.py.", "Delete lib/cart.py."),
        ("Move `lib/` to `core/`.", "Fix `total` in lib/cart.py."),
        ('Edit the "Install" section of guide.md.', 'Edit the "Daily use" section of guide.md.'),
    ],
)
def test_plans_for_different_parts_of_a_file_still_conflict_but_do_not_clash(shop, mine, theirs):
    overlap = worst(shop, mine, theirs)
    assert (overlap.conflict, overlap.likely_clash, admit(shop).verdict) == (True, False, "CONFLICT")
    assert "same file" in "".join(line.text for line in report.admission_lines(admit(shop)))


@pytest.mark.parametrize(
    ("plan", "files"),
    [
        ("1. Update `apply_discount` to round down.", {"lib/cart.py": "planned"}),
        ("1. Edit lib/auth.py.\n2. Rename `Order.save`.", {"lib/auth.py": "planned", "lib/models.py": "planned"}),
        ("Add a call to `apply_discount` in lib/auth.py.", {"lib/auth.py": "planned"}),
        ("1. Edit lib/auth.py.\n2. Do not change `apply_discount`.", {"lib/auth.py": "planned"}),
        ("Update `main`.", {"web/a.ts": "mentioned", "web/b.ts": "mentioned"}),
        ("Update `no_such_function`.", {}),
    ],
)
def test_a_plan_reaches_the_file_of_a_function_that_it_means_to_change(shop, plan, files):
    planned(shop, 1, prose=plan)
    assert {path: touch.source for path, touch in survey(shop).surface("1").files.items()} == files


@pytest.mark.parametrize(("theirs", "likely"), [("total", True), ("add_item", False)])
def test_long_plans_clash_in_a_large_file_if_both_order_a_change_to_one_function(shop, theirs, likely):
    shop.commit("Grow", {"lib/cart.py": CART + "# More.\n" * 2000})
    overlap = worst(shop, *(f"1. Update `{name}` in lib/cart.py.{NOTES}" for name in ("total", theirs)))
    assert overlap.likely_clash is likely


@pytest.mark.parametrize("notes", ["", NOTES], ids=["short", "long"])
@pytest.mark.parametrize("plan", ["1. Delete `lib/cart.py`.", "1. Rewrite lib/cart.py from scratch.", "Remove `lib/`."])
def test_a_plan_that_takes_the_whole_file_clashes_with_any_edit_of_it(shop, plan, notes):
    overlap = worst(shop, plan + notes, "1. Fix `total` in lib/cart.py.")
    assert (overlap.likely_clash, overlap.clash.basis) == (True, "whole_file")


@pytest.mark.parametrize("notes", ["", NOTES], ids=["short", "long"])
@pytest.mark.parametrize(("theirs", "line"), [("lines 310-330 of lib/cart.py", 310), ("`lib/cart.py:321`", 321)])
def test_plans_that_cite_the_same_or_neighbouring_lines_clash(shop, theirs, line, notes):
    overlap = worst(shop, f"1. Update `lib/cart.py:300-320`.{notes}", f"1. Change {theirs}.")
    assert (overlap.likely_clash, report.clash_reason(overlap)) == (
        True,
        f"both plans point at the lines around {line}",
    )


def test_a_new_file_in_a_deleted_folder_is_a_conflict(shop):
    assert worst(shop, "Create web/c.ts.", "Delete `web/`.").conflict


def test_real_changes_decide_once_both_tasks_have_some(shop):
    for id in (1, 2):
        flying(shop, id, "lib/auth.py")
    one, two = worktree(shop, 1), worktree(shop, 2)
    text = one.read("lib/auth.py")
    one.commit("Work", {"lib/auth.py": text.replace("line 2\n", "one\n")})
    two.write("lib/auth.py", text.replace("line 20\n", "two\n"))
    assert [(o["likely_clash"], o["clash_basis"]) for o in shop.json("admission", 1)["overlaps"]] == [
        (False, "other_lines")
    ]
    two.write("lib/auth.py", text.replace("line 3\n", "two\n"))
    assert report.clash_text(admit(shop).likely_clashes[0]).startswith(
        "same code as t2 in lib/auth.py: both have changed"
    )


@pytest.mark.parametrize(("name", "likely"), [("add_item", True), ("total", False)])
def test_a_plan_is_compared_with_the_functions_that_another_task_has_changed(shop, name, likely):
    shop.task(2, status="Implementing")
    worktree(shop, 2).write("lib/cart.py", CART.replace("x += 3", "x -= 3", 1))
    planned(shop, 1, prose=f"Fix `{name}` in lib/cart.py.")
    assert admit(shop).overlaps[0].likely_clash is likely


def test_two_descriptions_of_one_file_have_some_likelihood_but_never_clash(shop):
    for id in (1, 2):
        shop.task(id, body="The bug is in lib/auth.py.")
    clash = survey(shop).clash("1", "2")
    assert (clash.likely, 0 < clash.likelihood < 0.5) == (False, True)


def test_next_puts_a_task_whose_code_is_gone_after_the_sound_ones(shop):
    shop.task(1, body="Fix `apply_discount` in `lib/cart.py`.", priority="high", premise_baseline=shop.head)
    shop.task(2, body="Reword docs/guide.md.", priority="low")
    shop.commit("Add tasks")
    shop.commit("Drop the cart", {"lib/cart.py": None})
    first, second = suggest(survey(shop), 3, {})
    assert (first.task.id, second.task.id, second.gaps[0].startswith("it is graded")) == ("2", "1", True)
    assert shop.json("premise", 1)["staleness"]["findings"]
