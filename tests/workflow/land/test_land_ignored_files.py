"""The tests of a landing do not pass thanks to an ignored file that would stay behind in the worktree."""

import pytest

from aitboard.workflow.land.errors import FailedTests
from aitboard.workflow.land.land import land
from support.landings import work_on
from support.shops import AUTH, unchanged


@pytest.fixture(autouse=True)
def ignoring(shop):
    shop.commit("Ignore", {".gitignore": "local_*\nbuild/\n"})


@pytest.mark.parametrize(
    ("path", "named"), [("lib/local_rules.py", "lib/local_rules.py"), ("build/rules.py", "build/")]
)
@pytest.mark.parametrize("in_main", [None, "old\n"])
def test_an_ignored_file_that_the_agent_wrote_is_kept_from_the_tests_and_named(shop, path, named, in_main):
    shop.settings(test_command=f"grep -q new {path}")
    if in_main:
        shop.write(path, in_main)
    tree = work_on(shop)
    tree.write(path, "new\n")
    with unchanged(shop), pytest.raises(FailedTests) as failure:
        shop.do(land, "yes", "yes")
    assert f"{named}, which git ignores" in failure.value.advice
    tree.git("add", "-f", path)
    tree.commit("Add the rules (t1)")
    (shop.root / path).unlink(missing_ok=True)
    shop.do(land, "yes")
    assert shop.git("show", f"main:{path}") == "new"


def test_the_tests_get_the_users_own_version_of_the_files_that_worktreeinclude_names(shop):
    shop.commit("Include", {".worktreeinclude": "local_key\n"})
    shop.settings(test_command="grep -q mine local_key && ! test -e local_other")
    for path in ("local_key", "local_other"):
        shop.write(path, "mine\n")
    work_on(shop).write("local_key", "the agent's\n")
    shop.do(land, "yes", "yes")
    assert shop.read(AUTH) == "retry\n"
