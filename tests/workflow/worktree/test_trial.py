"""A trial tests one commit with a copy of the user's dependencies, and with nothing else."""

import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from aitboard.store.processes import Liveness, Process
from aitboard.store.state import trust
from aitboard.store.vcs.worktree.trial_checkout import TrialCheckout, for_commits
from aitboard.workflow.worktree.trial import run_tests
from support.landings import add_submodule
from support.scripts import script
from support.waiting import wait_for

SITE = "lib/python{}.{}/site-packages".format(*sys.version_info)


@pytest.fixture(autouse=True)
def ignoring(shop):
    shop.commit("Ignore", {".gitignore": "node_modules\n.venv\n.env\nbuild\n"})


def tried(shop, test, commit="HEAD", **others):
    commands = {"test_command": test, "setup_command": "", "teardown_command": ""} | others
    shop.settings(**commands)
    for setting, command in commands.items():
        trust.trust(shop.project, setting, command)
    return run_tests(shop.snapshot(), shop.git("rev-parse", commit), ["1"], fresh=True)


def on_a_side_branch(shop, files):
    shop.git("switch", "-qc", "side")
    shop.commit("Work", files)
    shop.git("switch", "-q", "main")
    return "side"


def environment(folder):
    (folder / SITE).mkdir(parents=True)
    (folder / "pyvenv.cfg").write_text(f"home = {Path(os.path.realpath(sys.executable)).parent}\n")
    (folder / "bin").mkdir()
    (folder / "bin/python").symlink_to(os.path.realpath(sys.executable))
    return folder / SITE


def test_no_command_and_an_unconfirmed_one_are_not_a_pass(shop):
    assert run_tests(shop.snapshot(), "HEAD").outcome == "no_command"
    assert tried(shop, "true").passed
    shop.settings(test_command="true", setup_command="true")
    assert run_tests(shop.snapshot(), "HEAD").cause == "setup_command is not confirmed in this clone"


@pytest.mark.parametrize(
    ("command", "passes"),
    [
        ("false\necho done", False),
        ("! true\necho done", False),
        ("false && true\necho done", False),
        ("for x in 1 2; do\n  test $x = 2\ndone\necho done", False),
        ("(\n! true\ntrue\n)\ntrue", False),
        ("# a note\n\ncd lib\nx='a\nb'\ncat <<E | grep -q b\n$x\nE\nfalse ||\n  test \\\n  -f cart.py\n# end", True),
        ("if false\nthen false\nfi\nfalse || true", True),
        ("true\nif true; then", False),
    ],
)
def test_every_line_of_a_command_counts(shop, command, passes):
    assert tried(shop, command).passed is passes


def test_a_set_up_that_fails_is_a_failure_and_is_torn_down(shop, tmp_path):
    run = tried(shop, "true", setup_command="echo no; exit 3", teardown_command=f"touch {tmp_path}/down")
    assert (run.outcome, run.cause, run.lines) == ("failed", "setup_command exited with 3", ("no",))
    assert (tmp_path / "down").exists()


def test_the_tests_see_the_committed_code_whatever_the_set_up_wrote(shop):
    assert tried(shop, "! grep -q mended lib/cart.py", setup_command="echo mended >> lib/cart.py").passed


def test_a_submodule_is_at_the_commit_under_test_or_the_trial_fails(shop, monkeypatch):
    add_submodule(shop, monkeypatch, "kit")
    assert tried(shop, "echo two >> kit/kit.txt; touch kit/left").passed
    assert tried(shop, "test ! -e kit/left && cat kit/kit.txt").lines == ("one",)
    shop.git("update-index", "--cacheinfo", f"160000,{'1' * 40},kit")
    nowhere = shop.git("commit-tree", "-m", "Bump", shop.git("write-tree"))
    shop.git("reset", "-q")
    assert tried(shop, "true", nowhere).cause == "the submodule kit cannot be filled"


def test_no_write_in_a_trial_reaches_the_users_files(shop, tmp_path):
    outside = tmp_path / "linked"
    outside.mkdir()
    files = [shop.write("node_modules/dep/a.js", "mine\n"), outside / "b.js", tmp_path / "secrets"]
    for file in files:
        file.write_text("mine\n")
    for name, target in {"linked": outside, "absolute": shop.root / "node_modules/dep", "own": "../lib"}.items():
        (shop.root / "node_modules" / name).symlink_to(target)
    (shop.root / ".env").symlink_to(tmp_path / "secrets")
    shop.commit("Include", {".worktreeinclude": ".env\n"})
    paths = "node_modules/dep/a.js node_modules/absolute/a.js node_modules/linked/b.js node_modules/own/cart.py .env"
    assert tried(shop, f"for f in {paths}; do test -f $f || exit 1; echo theirs >> $f; done").passed
    assert [file.read_text() for file in files] == ["mine\n"] * 3 and shop.git("diff", "--", "lib") == ""


@pytest.mark.parametrize(
    ("leave", "look"),
    [
        ("touch new build node_modules/new", "test -e new -o -e build -o -e node_modules/new"),
        ("cp -p node_modules/a b; echo two > node_modules/a; touch -r b node_modules/a", "grep two node_modules/a"),
        ("echo two > lib/cart.py; git update-index --skip-worktree lib/cart.py", "grep two lib/cart.py"),
        ("mkdir -p x/y; touch x/y/z; chmod a-w x/y x", "test -e x"),
        ("rm -r node_modules .git; echo two > lib/cart.py", "grep two lib/cart.py"),
    ],
)
def test_nothing_that_one_trial_leaves_helps_the_next(shop, leave, look):
    shop.write("node_modules/a", "one\n")
    assert tried(shop, f"{leave}; {look}").passed
    assert tried(shop, f"grep one node_modules/a && ! ({look})").passed


def test_a_second_trial_copies_only_what_the_user_has_changed(shop):
    for name in ("same", "changed", "gone"):
        shop.write(f"node_modules/{name}", "one\n")
    tried(shop, "true", setup_command="true")
    copy = TrialCheckout(shop.project, 1).folder / "node_modules"
    before = (copy / "same").stat().st_ctime_ns
    shop.write("node_modules/changed", "two\n")
    (shop.root / "node_modules/gone").unlink()
    tried(shop, "true", setup_command="true")
    assert {file.name: file.read_text() for file in copy.iterdir()} == {"same": "one\n", "changed": "two\n"}
    assert (copy / "same").stat().st_ctime_ns == before


def test_the_users_build_output_and_caches_stay_out_of_a_trial(shop):
    for path in ("build/old.js", "node_modules/.cache/result", "node_modules/a"):
        shop.write(path, "old\n")
    assert tried(shop, "test -e node_modules/a -a ! -e build -a ! -e node_modules/.cache").passed
    assert not TrialCheckout(shop.project, 1).folder.is_relative_to(shop.root)


@pytest.mark.parametrize("setup", ["mkdir node_modules", "rm -rf node_modules; mkdir node_modules"])
def test_a_set_up_that_makes_its_dependencies_afresh_is_no_longer_given_a_copy(shop, setup):
    shop.write("node_modules/a", "one\n")
    setup = f"ls node_modules/a; {setup}"
    assert tried(shop, "true", setup_command=setup).passed
    run = tried(shop, "test -d node_modules", setup_command=setup)
    assert run.passed and "node_modules/a\n" not in Path(run.log).read_text()


@pytest.mark.parametrize(
    "setup",
    [
        "",
        'ln -s "$AITBOARD_ROOT/.venv" .',
        'rm -rf .venv; ln -s "$AITBOARD_ROOT/.venv" .',
        'cp -a "$AITBOARD_ROOT/.venv" .',
    ],
)
def test_an_editable_install_in_the_checkout_imports_the_code_under_test(shop, setup):
    pointer = environment(shop.root / ".venv") / "shop.pth"
    pointer.write_text(f"{shop.root}/lib\n")
    script(shop.root / ".venv/bin/check", f"{shop.root}/.venv/bin/python -I -c 'import added' && touch .venv/ran")
    side = on_a_side_branch(shop, {"lib/added.py": "\n"})
    assert tried(shop, ".venv/bin/check", side, setup_command=setup).passed
    assert pointer.read_text() == f"{shop.root}/lib\n" and not (shop.root / ".venv/ran").exists()


def test_dependencies_that_the_set_up_no_longer_installs_are_not_made_up_for(shop):
    shop.write("node_modules/a", "one\n")
    setup = "rm -rf node_modules; test -e none || { mkdir node_modules; touch node_modules/a; }"
    assert tried(shop, "test -e node_modules/a", setup_command=setup).passed
    assert not tried(shop, "test -e node_modules/a", on_a_side_branch(shop, {"none": ""}), setup_command=setup).passed


def test_an_install_of_the_project_that_is_not_editable_gives_way_to_the_code_under_test(shop):
    shop.commit("Price", {"src/price/__init__.py": "value = 1\n"})
    environment(shop.root / ".venv")
    shop.write(f".venv/{SITE}/price/__init__.py", "value = 1\n")
    shop.write(f".venv/{SITE}/price-1.dist-info/RECORD", "price/__init__.py,,\n../../../bin/price,,\n")
    shop.write(f".venv/{SITE}/price-1.dist-info/direct_url.json", f'{{"url": "{shop.root.as_uri()}"}}')
    side = on_a_side_branch(shop, {"src/price/__init__.py": "value = 0\n"})
    assert tried(shop, ".venv/bin/python -c 'import price; print(price.value)'", side).lines == ("0",)


def test_hooks_get_the_users_ignored_files_as_they_are_now(shop):
    shop.git("config", "core.hooksPath", "build/hooks")
    script(shop.root / "build/hooks/pre-commit", "cat node_modules/a .env >&2")
    for word in ("one", "two"):
        for path in ("node_modules/a", ".env"):
            shop.write(path, word)
        with for_commits(shop.project, shop.git("rev-parse", "HEAD")) as git:
            assert git.run("commit", "--allow-empty", "-m", "Try").errors == word * 2


FINDER = """import importlib.util, sys
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {!r}) if name == "price" else None
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("by_hook", [False, True])
@pytest.mark.parametrize("prefix", ["", "PYTHONPATH=. "])
def test_an_editable_install_outside_the_checkout_imports_the_code_under_test(shop, tmp_path, by_hook, prefix):
    shop.commit("Price", {"lib/price.py": "value = 1\n"})
    site = environment(tmp_path / "shared")
    (site / "__editable___shop_finder.py").write_text(FINDER.format(f"{shop.root}/lib/price.py"))
    (site / "shop.pth").write_text("import __editable___shop_finder\n" if by_hook else f"{shop.root}/lib\n")
    side = on_a_side_branch(shop, {"lib/price.py": "value = 0\n"})
    command = f"{prefix}{tmp_path}/shared/bin/python -B -c 'import price; print(price.value)'"
    assert tried(shop, command, side).lines == ("0",)


def test_a_namespace_package_of_an_editable_install_is_moved_and_its_placeholder_is_not(shop, tmp_path):
    site = environment(tmp_path / "shared")
    (site / "__editable___ns.py").write_text(f"NAMESPACES = {{'ns': ['{shop.root}/lib']}}\n")
    (site / "ns.pth").write_text("import __editable___ns, sys; sys.path.append('__editable__.hook')\n")
    code = "import sys, __editable___ns as m; print(*{p for p in sys.path if 'hook' in p}, *m.NAMESPACES['ns'])"
    run = tried(shop, f'{tmp_path}/shared/bin/python -B -c "{code}"')
    assert run.lines == (f"__editable__.hook {TrialCheckout(shop.project, 1).folder}/lib",)


def test_an_activated_environment_of_the_users_is_replaced_by_its_copy(shop, monkeypatch):
    environment(shop.root / ".venv")
    script(shop.root / ".venv/bin/install", 'touch "$(dirname "$0")/installed" "$VIRTUAL_ENV/installed"')
    monkeypatch.setenv("VIRTUAL_ENV", str(shop.root / ".venv"))
    monkeypatch.setenv("PATH", str(shop.root / ".venv/bin"), prepend=":")
    assert tried(shop, "test -e .venv/installed -a -e .venv/bin/installed", setup_command="install").passed
    assert list(shop.root.glob(".venv/**/installed")) == []


def test_a_shared_environment_is_not_left_pointing_at_the_trial(shop, tmp_path, monkeypatch):
    pointer = environment(tmp_path / "shared") / "shop.pth"
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "shared"))
    assert tried(shop, "true", setup_command=f'echo "$PWD/lib" > {pointer}').passed
    assert pointer.read_text() == f"{shop.root}/lib\n"


def test_a_tool_that_only_the_agents_worktree_has_is_not_found(shop, monkeypatch):
    shop.claim()
    monkeypatch.setenv("PATH", str(script(shop.worktree().root / "build/own-tool", "true").parent), prepend=":")
    assert shutil.which("own-tool") and not tried(shop, "own-tool").passed


def test_trials_at_the_same_time_have_their_own_folders_and_ports(shop, tmp_path):
    both = f"echo $AITBOARD_PORT >> {tmp_path}/ports; until [ $(wc -l < {tmp_path}/ports) -ge 3 ]; do sleep 0.05; done"
    (tmp_path / "ports").write_text("0\n0\n")
    tried(shop, both)
    (tmp_path / "ports").write_text("0\n")
    snapshot, side = shop.snapshot(), shop.git("rev-parse", on_a_side_branch(shop, {"a.py": "\n"}))
    other = threading.Thread(target=run_tests, args=(snapshot, side))
    other.start()
    assert run_tests(snapshot, shop.git("rev-parse", "main"), fresh=True).passed
    other.join()
    _, one, two = map(int, (tmp_path / "ports").read_text().split())
    assert abs(one - two) >= 10 and shop.git("worktree", "list").count("\n") == 0


def test_a_trial_whose_process_was_killed_is_torn_down_by_the_next(shop, tmp_path):
    down, pid = f"echo down $AITBOARD_TASK >> {tmp_path}/log", tmp_path / "pid"
    hang = f"test -e {tmp_path}/log || exit 0; test -e {pid} || {{ sleep 600 & echo $! > {pid}; kill -9 $PPID; }}"
    tried(shop, hang, teardown_command=down)
    code = (
        "from pathlib import Path; from aitboard.store.project import Project; "
        "from aitboard.store.snapshot import SnapshotReader; from aitboard.workflow.worktree.trial import run_tests; "
        "p = Project.find(Path.cwd()); run_tests(SnapshotReader(p).read(), p.git.commit_id('HEAD'), ['7'], fresh=True)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=shop.root).returncode == -9
    assert tried(shop, hang, teardown_command=down).passed
    assert (tmp_path / "log").read_text() == "down 1\ndown 7\ndown 1\n"
    wait_for(lambda: Process(int(pid.read_text())).liveness() is Liveness.DEAD)


def test_a_failure_on_a_second_try_takes_the_pass_back(shop, tmp_path):
    assert tried(shop, f"mkdir {tmp_path}/once").passed
    assert run_tests(shop.snapshot(), shop.git("rev-parse", "HEAD")).remembered
    assert not tried(shop, f"mkdir {tmp_path}/once").passed
    assert not run_tests(shop.snapshot(), shop.git("rev-parse", "HEAD")).passed
