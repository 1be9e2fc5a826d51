import os
import shutil
import subprocess
from pathlib import Path

import pytest

from aitboard.store.state.edit_facts import read_facts
from aitboard.store.state.edit_log import edited_files
from aitboard.workflow.agent.connect import edit_hook_command
from support.flights import TEXT, flying, lay_out, worktree
from support.hooks import call_hook, edit, keep_facts_fresh, use_tool
from support.waiting import wait_for

CHANGED = TEXT.replace("line 8\nline 9\n", "eight\nnine\n")
PATCH = "*** Begin Patch\n*** Update File: lib/auth.py\n@@\n line 8\n-line 9\n+nine\n line 10\n*** End Patch\n"


@pytest.fixture
def mine(repo):
    """The worktree of t1, while t2 has changed lines 8-9 of lib/auth.py and plans more."""
    lay_out(repo)
    flying(repo, 1, "lib/auth.py")
    steps = "See old/lib/auth.py.\n1. Cache tokens in lib/auth.py.\n2. Fix lib/cart.py:3-4."
    flying(repo, 2, "lib/auth.py", "lib/cart.py", "docs/", prose=steps)
    worktree(repo, 2).write("lib/auth.py", CHANGED)
    folder = worktree(repo, 1).root
    keep_facts_fresh(repo)
    return folder


def test_an_agent_is_told_which_task_which_lines_and_why_once_for_each_file_and_rival(repo, mine):
    advice = edit(mine, "1", "lib/auth.py")
    assert 't2 "task" has changed lines 8-9 of lib/auth.py. Why: its plan says: Cache tokens in lib/auth.py.' in advice
    assert "same code" not in advice and "t1 " not in advice
    assert edit(mine, "1", "lib/auth.py") == ""
    assert "plans to change lines 3-4 of lib/cart.py" in edit(mine, "1", "lib/cart.py")
    assert edit(mine, "1", "Makefile") == ""
    flying(repo, 3, "lib/auth.py")
    keep_facts_fresh(repo)
    later = edit(mine, "1", "lib/auth.py")
    assert "t3" in later and "t2" not in later


@pytest.mark.parametrize(
    ("tool", "event", "given"),
    [
        ("Edit", "PreToolUse", {"file_path": "lib/auth.py", "old_string": "line 9\n"}),
        ("MultiEdit", "PreToolUse", {"file_path": "lib/auth.py", "edits": [{"old_string": "line 9"}]}),
        ("edit", "PreToolUse", {"filePath": "lib/auth.py", "oldString": "line 9"}),
        ("replace", "AfterTool", {"file_path": "lib/auth.py", "old_string": "gone", "new_string": "line 9"}),
        ("apply_patch", "PreToolUse", {"command": PATCH}),
        ("apply_patch", "PreToolUse", {"patchText": PATCH}),
        ("shell", "PreToolUse", {"command": ["apply_patch", PATCH]}),
        ("Bash", "PreToolUse", {"command": f"apply_patch <<'E'\n{PATCH}E"}),
    ],
)
def test_every_program_s_edit_is_understood_down_to_its_lines(mine, tool, event, given):
    assert "Your edit, at line 9, touches the same code." in use_tool(mine, "1", tool, event, **given)


def test_reading_a_file_is_no_edit(repo, mine):
    assert use_tool(mine, "1", "Read", file_path=str(mine / "lib/auth.py")) == ""
    assert edited_files(repo.project, "1") == set()


def test_a_declared_folder_covers_a_file_that_does_not_exist_yet(mine):
    assert "plans to change docs/new/ü.md" in use_tool(mine, "1", "Write", file_path=str(mine / "docs/new/ü.md"))


def test_a_declared_glob_covers_existing_files_at_once_and_new_ones_after_a_refresh(repo, mine):
    flying(repo, 3, "lib/deep/*.py")
    keep_facts_fresh(repo)
    assert "t3" in edit(mine, "1", "lib/deep/pay.py")
    assert [row["task"] for row in repo.json("who", "lib/deep/new.py")] == ["3"]
    (mine / "lib/deep/new.py").write_text(TEXT)
    keep_facts_fresh(repo)
    assert "plans to change lib/deep/new.py" in use_tool(mine, "1", "Bash", command="ls")


def test_a_flood_of_new_files_neither_swells_the_facts_nor_hides_a_real_change(repo, mine):
    for number in range(700):
        repo.write(f"aiwork/t2_task/build/{number}.o", "")
    keep_facts_fresh(repo)
    assert len(read_facts(str(repo.project.state)).tasks["2"]["files"]) < 600
    assert "has changed lines 8-9" in edit(mine, "1", "lib/auth.py")
    assert len(repo.json("who", "build")) == 700


def test_a_rival_s_own_hook_makes_its_edit_known_at_once(repo, mine):
    assert edit(repo.root / "aiwork/t2_task", "2", "Makefile", "line 20\nline 21\n") == ""
    assert "has changed lines 20-21 of Makefile" in edit(mine, "1", "Makefile")


def test_edits_in_a_shared_checkout_are_told_apart(repo):
    lay_out(repo)
    flying(repo, 1, "lib/auth.py")
    flying(repo, 2, "lib/cart.py")
    keep_facts_fresh(repo)
    edit(repo.root, "1", "Makefile")
    edit(repo.root, "1", "aiplans/p1_task.md")
    edit(repo.root, "1", "../outside.txt")
    assert "t1" in edit(repo.root, "2", "Makefile")
    edit(repo.root, "2", "lib/cart.py")
    assert edited_files(repo.project, "1") == {"Makefile"}
    assert edited_files(repo.project, "2") == {"Makefile", "lib/cart.py"}


def test_old_facts_are_refreshed_with_no_board_and_the_missed_warning_follows(repo, mine):
    state = repo.project.state
    repo.write("aiwork/t2_task/Makefile", CHANGED)
    for name in ("facts.json", "refresh-started"):
        os.utime(state / "advice" / name, (1, 1))
    assert edit(mine, "1", "Makefile") == ""
    wait_for(lambda: read_facts(str(state)).taken_at > 1)
    assert "lines 8-9 of Makefile" in use_tool(mine, "1", "Bash", command="ls")


def test_an_edit_by_a_shell_command_is_warned_of_once_the_facts_show_it(repo, mine):
    (mine / "lib/cart.py").write_text(CHANGED)
    keep_facts_fresh(repo)
    assert "t2" in use_tool(mine, "1", "Bash", command="ls")


def test_edits_after_a_task_was_released_do_not_count_for_it(repo, mine):
    assert "t2" in edit(repo.root, "7", "lib/auth.py")
    assert edited_files(repo.project, "7") == set()


def test_the_task_comes_from_the_arguments_or_else_from_the_worktree(repo, mine):
    given = {"file_path": str(mine / "lib/auth.py")}
    payload = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": given}
    assert "t2" in call_hook({**payload, "cwd": str(mine / "lib")})
    assert call_hook({**payload, "cwd": "/"}, command=edit_hook_command(repo.project, "1")) == ""
    assert "t1" in call_hook({**payload, "cwd": "/"}, command=edit_hook_command(repo.project, "2"))


def test_an_agent_with_no_task_is_told_of_every_task_once_in_each_conversation(repo, mine):
    payload = {"hook_event_name": "PreToolUse", "cwd": str(repo.root), "tool_name": "Write"}
    payload["tool_input"] = {"file_path": "lib/auth.py"}
    first, again, other = (call_hook({**payload, "session_id": id}) for id in ("a", "a", "../b"))
    assert "t1" in first and "t2" in first
    assert (again, other) == ("", first)


def test_a_child_is_not_warned_of_its_own_parent(repo, mine):
    assert "t2" not in edit(mine, "2_1", "lib/cart.py")


@pytest.mark.parametrize("data", [b"", b"[1]", b'{"cwd": ', b"\xff\0", b'{"cwd": 3}', b'{"a":' * 100_000])
def test_input_that_makes_no_sense_costs_the_agent_nothing(data):
    assert call_hook(data) == ""


@pytest.mark.parametrize("damage", [b"", b"{", b'{"format": 2}', b'{"format": 1, "notifies": 0, "tasks": 3}'])
def test_damaged_facts_cost_the_agent_nothing(repo, mine, damage):
    (repo.project.state / "advice/facts.json").write_bytes(damage)
    given = {"file_path": "lib/auth.py"}
    assert (
        call_hook({"hook_event_name": "PreToolUse", "cwd": str(mine), "tool_name": "Edit", "tool_input": given}) == ""
    )


def test_a_repository_that_aitboard_never_opened_is_left_alone(repo):
    assert edit(repo.root, "1", "README.md") == ""
    assert not repo.project.state.exists()


def test_the_hook_imports_no_slow_module(repo):
    lay_out(repo)
    flying(repo, 2, "lib/auth.py", "docs/", "*.md")
    keep_facts_fresh(repo)
    python, *words = edit_hook_command(repo.project, "1")
    payload = '{"tool_name": "Edit", "tool_input": {"file_path": "lib/auth.py"}}'
    run = subprocess.run([python, "-X", "importtime", *words], input=payload, capture_output=True, text=True)
    loaded = {row.rpartition("|")[2].strip() for row in run.stderr.splitlines()}
    assert "t2" in run.stdout and "aitboard.workflow.advice.editors" in loaded
    assert loaded.isdisjoint({"re", "json", "typing", "enum", "pathlib", "collections", "subprocess"})


def test_the_printed_line_works_as_installed_and_blocks_nothing_once_aitboard_is_gone(repo, mine, tmp_path):
    source, installed = Path(edit_hook_command()[-1]).parents[2], tmp_path / "site-packages/aitboard"
    for layer in ("store", "workflow"):
        shutil.copytree(source / layer, installed / layer)
    line = repo.run("mcp", "--print-hook").stdout.replace(f"{source}/workflow", f"{installed}/workflow")
    payload = {"hook_event_name": "PreToolUse", "cwd": str(mine), "tool_name": "Write"}
    payload["tool_input"] = {"file_path": "lib/auth.py"}
    assert str(installed) in line and "t2" in call_hook(payload, command=["sh", "-c", line])
    shutil.rmtree(installed)
    assert call_hook(payload, command=["sh", "-c", line]) == ""
