"""Work that the base once had and gave up is not held by it, whatever the commits say."""

import pytest

from aitboard.store.vcs.merging.merged_work import holds_work
from support.landings import BRANCH, work_on
from support.shops import AUTH, CART, unchanged

ORIGINAL = "one\ntwo\nthree\n"
WORK = {AUTH: "retry\n", "new.py": "new\n"}
UNDONE = {AUTH: ORIGINAL, "new.py": None}


def merged(shop, option, files):
    work_on(shop, files=files)
    shop.git("merge", "-q", "--no-commit", option, BRANCH)
    shop.commit("Work (#1)")


@pytest.mark.parametrize(
    ("work", "later", "held"),
    [
        (WORK, [("revert: the login", UNDONE)], False),
        (WORK, [("Back out the login", UNDONE)], False),
        (WORK, [("Go back, and mend the cart", {**UNDONE, CART: "mended\n"})], False),
        (WORK, [("Take half of it back", {AUTH: ORIGINAL})], False),
        (WORK, [("Build on it", {AUTH: "more\n"}), ("revert: the login", {AUTH: "by hand\n"})], False),
        (WORK, [("Revert the login", UNDONE), ("Bring it back", WORK)], True),
        (WORK, [("Build on it", {AUTH: "more\n"})], True),
    ],
)
def test_a_revert_is_known_by_what_it_changes(shop, work, later, held):
    merged(shop, "--squash", work)
    for subject, files in later:
        shop.commit(subject, files)
    shop.commit("Another edit", {AUTH: "another\n"})
    assert holds_work(shop.project.git, shop.head, shop.worktree().head) is held


def test_a_merge_that_was_reverted_and_then_edited_is_not_called_landed(shop):
    merged(shop, "--no-ff", WORK)
    shop.commit("Back out the login", UNDONE)
    shop.commit("Another edit", {AUTH: "another\n"})
    with unchanged(shop):
        assert "then reverted" in shop.refusal("land", 1)


def test_a_merge_that_was_built_on_is_only_archived(shop):
    merged(shop, "--no-ff", WORK)
    shop.commit("Another edit", {AUTH: "another\n"})
    assert shop.cli_json("land", 1)["archived"] == ["1"]
