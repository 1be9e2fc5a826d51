"""The tests run on the work merged with the base, where the project's dependencies are."""

import sys
from pathlib import Path

import pytest

from aitboard.store.processes import Liveness, Process
from aitboard.store.state import trust
from aitboard.store.task_work import read_work
from aitboard.store.vcs.merging.merges import merged_privately
from aitboard.workflow.land.errors import FailedTests, WorkChanged
from aitboard.workflow.land.land import land
from aitboard.workflow.worktree.diffs import task_changes
from aitboard.workflow.worktree.trial import run_tests
from support.landings import work_on
from support.shops import AUTH, CART, unchanged
from support.waiting import wait_for

NOT_BOTH = "! (test -f a.py && test -f b.py)"


def use_tests(shop, command, **more):
    shop.settings(test_command=command, **more)
    for setting, text in {"test_command": command, **more}.items():
        trust.trust(shop.project, setting, text)


def run_merged_tests(context, ids):
    snapshot = context.reader.read()
    commit = merged_privately(context.project.git, snapshot.head, [read_work(snapshot, id).commit for id in ids])
    return run_tests(snapshot, commit, ids)


@pytest.fixture
def runs(tmp_path):
    (tmp_path / "runs").touch()
    return tmp_path / "runs"


def two_tasks(shop):
    shop.task(2)
    shop.save()
    work_on(shop, 1, {"a.py": "a\n"})
    work_on(shop, 2, {"b.py": "b\n"})


def test_work_that_passes_alone_and_fails_with_the_base_does_not_land(any_shop):
    use_tests(any_shop, f"echo clash; {NOT_BOTH}")
    two_tasks(any_shop)
    assert [run_merged_tests(any_shop.context(), ids).outcome for ids in (["2"], ["1", "2"])] == ["passed", "failed"]
    any_shop.do(land, "yes")
    with unchanged(any_shop), pytest.raises(FailedTests) as failure:
        any_shop.do(land, "yes", id=2)
    assert failure.value.advice.endswith("clash") and Path(failure.value.result.log).read_text() == "clash\n"


def test_landings_at_the_same_moment_take_turns(shop):
    use_tests(shop, NOT_BOTH)
    two_tasks(shop)
    landings = [shop.start("land", id) for id in (1, 2)]
    errors = [process.communicate(timeout=180)[1] for process in landings]
    assert sorted(process.returncode for process in landings) == [0, 1], errors
    assert len(list(shop.root.glob("?.py"))) == 1


@pytest.mark.parametrize(("path", "count"), [(CART, 2), ("aitasks/t7_new.md", 1)])
def test_a_base_that_gains_code_during_the_tests_is_tested_again(shop, runs, path, count):
    gain = f"cd {shop.root}; printf -- '---\\nstatus: Ready\\n---\\n' > {path}; git add {path}; git commit -qm Gain"
    use_tests(shop, f"test -s {runs} || ({gain}); echo run >> {runs}")
    work_on(shop)
    shop.do(land, "yes")
    assert (len(runs.read_text().split()), shop.read(AUTH)) == (count, "retry\n")


def test_a_pass_is_used_again_only_for_the_same_code(shop, runs):
    use_tests(shop, f"echo run >> {runs}")
    tree = work_on(shop)
    run_merged_tests(shop.context(), ["1"])
    tree.write("new.py", "new\n")
    assert not run_merged_tests(shop.context(), ["1"]).remembered
    shop.task(2)
    shop.save()
    shop.do(land, "yes")
    assert shop.result.tests.remembered and runs.read_text() == "run\nrun\n"


def test_what_the_tests_write_is_neither_committed_nor_left_behind(shop, tmp_path):
    use_tests(shop, f"echo junk > report.xml; echo junk >> {CART}; sleep 600 & echo $! > {tmp_path}/pid")
    tree = work_on(shop)
    tree.write("new.py", "new\n")
    assert shop.cli_json("land", 1, "--commit-changes")["files"] == [AUTH, "new.py"]
    assert (shop.dirt, (shop.root / "aiwork").exists()) == ("", False)
    wait_for(lambda: Process(int((tmp_path / "pid").read_text())).liveness() is Liveness.DEAD)


def test_a_landing_is_refused_if_the_work_is_no_longer_the_tree_that_was_reviewed(shop):
    tree = work_on(shop)
    reviewed = task_changes(shop.context(), shop.snapshot(), "1").tree
    tree.write(CART, "unseen\n")
    with unchanged(shop), pytest.raises(WorkChanged):
        shop.do(land, tree=reviewed)


def test_an_editable_install_in_a_borrowed_environment_imports_the_merged_code(shop):
    shop.commit("Ignore", {".gitignore": ".venv\n"})
    shop.write(".venv/pyvenv.cfg", f"home = {sys.base_prefix}/bin\n")
    pointer = shop.write(".venv/lib/python{}.{}/site-packages/shop.pth".format(*sys.version_info), f"{shop.root}/lib\n")
    (shop.root / ".venv/bin").mkdir()
    (shop.root / ".venv/bin/python").symlink_to(sys.executable)
    use_tests(shop, ".venv/bin/python -c 'import added'")
    work_on(shop, files={"lib/added.py": "\n"})
    assert run_merged_tests(shop.context(), ["1"]).outcome == "passed"
    assert pointer.read_text() == f"{shop.root}/lib\n"


def test_the_set_up_runs_on_the_merged_code_before_the_tests(shop):
    shop.commit("Ignore", {".gitignore": "installed\n", "wanted": "old\n"})
    use_tests(shop, "grep -q new installed", setup_command="cp wanted installed")
    work_on(shop)
    shop.commit("Upgrade", {"wanted": "new\n"})
    assert run_merged_tests(shop.context(), ["1"]).outcome == "passed"


def test_a_background_run_neither_asks_nor_runs_an_unconfirmed_command(shop, runs):
    work_on(shop)
    assert run_merged_tests(shop.context(), ["1"]).outcome == "no_command"
    shop.settings(test_command=f"echo run >> {runs}")
    assert (run_merged_tests(shop.context(), ["1"]).outcome, runs.read_text()) == ("untrusted", "")


def test_a_failure_is_json_too_with_the_output_so_far_of_tests_that_hang(shop, monkeypatch):
    monkeypatch.setenv("AITBOARD_COMMAND_TIMEOUT", "1")
    use_tests(shop, "echo started; sleep 600")
    work_on(shop)
    failure = shop.cli_json("land", 1, code=1)
    assert (failure["outcome"], "did not finish in time" in failure["message"]) == ("tests_failed", True)
    with open(failure["tests"]["log"]) as log:
        assert log.read() == "started\n"
