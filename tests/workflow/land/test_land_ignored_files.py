"""The tests of a landing do not pass thanks to an ignored file that would stay behind in the worktree."""

import pytest

from aitboard.workflow.land.errors import FailedTests
from aitboard.workflow.land.land import land
from support.landings import set_up, work_on
from support.scripts import hook
from support.shops import AUTH, unchanged


@pytest.fixture(autouse=True)
def ignoring(shop):
    shop.commit("Ignore", {".gitignore": "local_*\nbuild/\n"})


@pytest.mark.parametrize("path", ["lib/local_rules.py", "build/rules.py"])
@pytest.mark.parametrize("in_main", [None, "old\n"])
def test_an_ignored_file_that_the_agent_wrote_is_kept_from_the_tests_and_named(shop, path, in_main):
    shop.settings(test_command=f"grep -q new {path}")
    if in_main:
        shop.write(path, in_main)
    tree = work_on(shop)
    tree.write(path, "new\n")
    with unchanged(shop), pytest.raises(FailedTests) as failure:
        shop.do(land, "yes", "yes")
    assert f"{path}, which git ignores" in failure.value.advice
    tree.git("add", "-f", path)
    tree.commit("Add the rules (t1)")
    (shop.root / path).unlink(missing_ok=True)
    shop.do(land, "yes")
    assert shop.git("show", f"main:{path}") == "new"


def test_ignored_files_that_the_main_checkout_has_too_are_lent(shop):
    shop.settings(test_command="cat local_key build/same && ! test -e build/own")
    tree = work_on(shop)
    for checkout in (shop, tree):
        checkout.write("local_key", "key\n")
        checkout.write("build/same", "same\n")
    tree.write("build/own", "own\n")
    shop.do(land, "yes", "yes")
    assert shop.read(AUTH) == "retry\n"


def test_ignored_files_that_the_set_up_made_are_lent(shop):
    shop.settings(test_command="cat build/made")
    hook(shop, "post-checkout", "mkdir build; echo made > build/made")
    shop.claim()
    set_up(shop).commit("Retry (t1)", {AUTH: "retry\n"})
    shop.do(land, "yes", "yes")
    assert shop.read(AUTH) == "retry\n"
