"""What holds for every command: exit codes, global options, and text that stays text."""

import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

from aitboard.app.cli.commands import aitboard
from support.repos import AITBOARD
from support.shops import AUTH, unchanged

COMMANDS = aitboard.list_commands(click.Context(aitboard))


def test_help_is_grouped_with_the_everyday_commands_first_and_a_slip_is_corrected(shop):
    text = shop.cli("--help").stdout
    assert re.findall(r"(?m)^  ([a-z][a-z-]*)  ", text) == COMMANDS
    assert text.index("Everyday") < text.index("  pick ") < text.index("Getting started") < text.index("--repo")
    assert "did you mean pick?" in shop.cli("pik", code=2).stderr


def test_every_command_has_help_and_none_imports_textual(shop):
    assert all(shop.cli(name, "--help").stdout.startswith("Usage: aitboard") for name in COMMANDS)
    code = (
        "import sys, click; from aitboard.app.cli.commands import aitboard as a; c = click.Context(a);"
        "[a.get_command(c, name) for name in a.list_commands(c)];"
        "a(['pick', '1', '--no-launch'], standalone_mode=False); sys.exit('textual' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-P", "-c", code], cwd=shop.root, capture_output=True).returncode == 0


def test_the_version_is_printed_outside_a_repository(shop, tmp_path):
    assert re.fullmatch(r"aitboard \d+\.\d+\S*\n", shop.run("--version", cwd=tmp_path).stdout)


@pytest.mark.parametrize(
    "call",
    [
        "nonsense",
        "show",
        "show abc",
        "ls --status Wat",
        "ls --wat",
        "create",
        "create --name a --finalize-all",
        "create --name a --draft --commit",
        "create --name a --desc b --desc-file c",
        "create --name a --priority urgent",
        "update 1",
        "update 1 --boardidx high",
        "premise",
        "premise 1 --all",
        "admission 1 --json --porcelain",
        "pick 1 --answer maybe",
        "lock",
        "lock --list 1",
        "lock --check --unlock 1",
        "next 0",
        "conclusion record --subject a",
        "recover --finish --undo",
    ],
)
def test_a_wrong_call_exits_2(shop, call):
    assert shop.cli(*call.split(), code=2).stdout == ""


@pytest.mark.parametrize(
    "call",
    [
        "show",
        "premise",
        "admission",
        "assess",
        "pick",
        "lock",
        "plan submit",
        "plan approve",
        "land",
        "archive",
        "abort",
    ],
)
def test_an_unknown_task_is_refused_with_the_remedy(shop, call):
    assert shop.refusal(*call.split(), 99) == "aitboard: there is no live task t99: see `aitboard ls`"


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["--repo", "..", "ls"], "not in a git checkout"), (["--profile", "x", "ls"], "default, fast"), ([], "terminal")],
)
def test_a_refusal_is_exit_1_with_one_line_and_no_traceback(shop, words, cause):
    result = shop.run(*words, code=1)
    assert result.stdout == "" and len(result.stderr.splitlines()) == 1 and cause in result.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_that_cannot_be_written_is_one_line_too(shop):
    with open("/dev/full", "w") as full:
        run = subprocess.run([*AITBOARD, "ls"], cwd=shop.root, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (run.returncode, run.stderr) == (1, "aitboard: No space left on device\n")


def test_global_options_go_before_or_after_the_command(shop):
    shop.go_stale()
    assert "--answer" in shop.refusal("pick", 1, "--no-launch")
    shop.cli("pick", 1, "--no-launch", "--profile", "remote")
    shop.cli("abort", 1)
    shop.cli("--profile", "remote", "pick", 1, "--no-launch")


def test_from_a_worktree_or_a_subfolder_commands_act_on_the_main_checkouts_tasks(any_shop):
    any_shop.claim()
    for number, folder in enumerate(["lib", "aiwork/t1_task/lib", "aitasks"]):
        any_shop.cli("update", 1, "--add-label", number, "--commit", "--repo", any_shop.root / folder)
    assert any_shop.snapshot().backlog.tasks["1"].labels == ("0", "1", "2")
    assert any_shop.dirt + any_shop.worktree().git("status", "--porcelain") == ""


def test_commands_that_look_write_nothing_and_run_none_of_the_projects_commands(any_shop):
    any_shop.settings(test_command="touch ran", resource_admission_command="touch ran", agent="touch ran")
    calls = "ls,show 1,next,premise --all,admission --all,assess 1,flight,diff 1,doctor,lock --list,conclusion check x"
    with unchanged(any_shop):
        for call in calls.split(","):
            any_shop.cli(*call.split())


def test_broken_settings_warn_a_reader_and_stop_a_pick(shop):
    shop.write("aitasks/metadata/project_config.yaml", "a: 1\ntest_command: [\n")
    assert shop.cli_json("ls")[0]["id"] == "1"
    assert "project_config.yaml:2" in shop.cli("ls").stderr
    with unchanged(shop):
        assert "project_config.yaml:2" in shop.refusal("pick", 1, "--no-launch")


def test_hostile_text_is_shown_as_typed_and_does_nothing(shop, agent, tmp_path):
    odd = "-x \x1b[2J $(touch ran) #(touch ran) [b];"
    shown, path = odd.replace("\x1b", "␛"), f"{odd}.py"
    baseline = shop.commit("Add", {path: "one\n", "other.py": "one\n"})
    shop.task(2, odd, body=odd)
    shop.cli("update", 2, "--add-label", odd, "--file-ref", path, "--premise-baseline", baseline, "--commit")
    shop.commit(f"{odd} (t9)", {path: None})
    shop.cli("conclusion", "record", "--subject", odd, "--decision", odd, "--task", 2)
    calls = [["ls"], ["show", 2], ["premise", 2], ["next"], ["conclusion", "ls"], ["conclusion", "check", odd]]
    outputs = [shop.cli(*call).stdout for call in [*calls, ["pick", 2, "--answer", "proceed"], ["flight"]]]
    (folder,) = (shop.root / "aiwork").iterdir()
    (folder / f"{odd}.txt").write_text(odd)
    outputs += [agent.brief, shop.cli("land", 2, "--commit-changes").stdout]
    assert [text for text in outputs if shown not in text or "\x1b" in text] == []
    assert shop.cli_json("conclusion", "ls")[0]["subject"] == odd
    assert (shop.read(f"{odd}.txt"), shop.dirt, list(tmp_path.rglob("ran"))) == (odd, "", [])


def test_the_shell_completes_commands_flags_and_ids(shop):
    shop.task(12, body=AUTH)
    shop.task(2)
    session = """
        eval "$(aitboard completion bash)"
        offer() {
            COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMPREPLY=()
            _aitboard_completion aitboard; echo "${COMPREPLY[@]}"
        }
        offer aitboard pre; offer aitboard pick --no; offer aitboard plan approve t1; offer aitboard pick 1 --answer p
    """
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    run = subprocess.run(["bash", "-c", session], cwd=shop.root, env=env, capture_output=True, text=True)
    assert run.stdout.splitlines() == ["premise", "--no-launch", "t1 t12", "proceed postpone"]
    assert all("_AITBOARD_COMPLETE" in shop.cli("completion", shell).stdout for shell in ("zsh", "fish"))
