import os
import re
import shutil

from support.boards import stale_task
from support.repos import AITBOARD
from support.waiting import wait_for


def test_the_editor_gets_the_terminal_and_the_board_comes_back_even_if_it_fails(repo, tmux):
    path = repo.task(1)
    repo.write("edit.sh", 'echo "editing"; read line; echo "$line" >> "$1"; exit 4\n')
    terminal = tmux.open(AITBOARD, repo.root, env={"EDITOR": "sh edit.sh"})
    terminal.wait_for("t1 task")
    terminal.press("e")
    terminal.wait_for("editing")
    terminal.press("typed", "Enter")
    terminal.wait_for("exited with 4")
    terminal.press("Enter")
    terminal.wait_until_gone("exited with 4")
    terminal.press("Enter")
    terminal.wait_for("aitasks/t1_task.md", "typed")
    assert repo.read(path).endswith("typed\n")


def test_with_no_tmux_the_board_steps_aside_while_the_agent_runs(repo, tmux, tmp_path):
    repo.task(1)
    repo.commit()
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in ("git", "sh", "ps"):
        (tools / name).symlink_to(shutil.which(name))
    env = {"PATH": tools, "TMUX": "", "AITBOARD_AGENT": "sh -c 'echo agent here; read line; exit 0'"}
    terminal = tmux.open(AITBOARD, repo.root, env=env)
    terminal.wait_for("t1 task")
    terminal.press("p")
    terminal.wait_for("agent here")
    terminal.press("Enter")
    terminal.wait_for("Needs you 1", "exited 0")


def test_inside_tmux_picking_a_task_in_flight_goes_to_its_agent(repo, tmux):
    repo.task(1)
    repo.commit()
    terminal = tmux.open(AITBOARD, repo.root, env={"AITBOARD_AGENT": "cat"})
    terminal.wait_for("t1 task")
    terminal.press("p")
    terminal.wait_for("t1 is claimed")
    terminal.press("p")
    wait_for(lambda: "1 agent-pick-1" in tmux.run("list-windows", "-a", "-F", "#{window_active} #{window_name}"))


def test_a_board_killed_in_the_middle_of_a_claim_offers_to_undo_it_at_the_next_start(repo, tmux, tmp_path):
    path = repo.task(1)
    before = repo.read(path)
    repo.commit()
    repo.write(".git/hooks/pre-commit", f"#!/bin/sh\nrm $0; kill -9 $(cat {tmp_path}/pid); exit 1\n").chmod(0o755)
    command = ["sh", "-c", f'echo $$ > {tmp_path}/pid; exec "$@"', "sh", *AITBOARD]
    terminal = tmux.open(command, repo.root, env={"AITBOARD_AGENT": "cat"})
    terminal.wait_for("t1 task")
    terminal.press("p")
    terminal.wait_for("ENDED 137")
    terminal = tmux.open(AITBOARD, repo.root)
    terminal.wait_for("The interrupted claim of t1", "1 Finish it", "2 Undo it")
    terminal.press("2")
    terminal.wait_for("is undone", "Ready 1")
    assert (repo.read(path), repo.json("lock", "--list")) == (before, [])


def test_keys_typed_ahead_go_to_the_box_that_the_first_one_opens(repo, tmux):
    repo.task(1, "export_pdf")
    repo.task(2, "other")
    head = repo.commit()
    terminal = tmux.open(AITBOARD, repo.root)
    terminal.wait_for("Ready 2")
    terminal.type("/export")
    terminal.wait_for("filter export", "Ready 1")
    terminal.press("Enter")
    terminal.wait_for("clear filter")
    terminal.type("nqueue exports")
    terminal.wait_for("New task", "queue exports")
    assert repo.head == head


def test_without_colour_every_state_is_still_told_in_words(repo, tmux):
    stale_task(repo)
    terminal = tmux.open(AITBOARD, repo.root, 80, 24, {"NO_COLOR": "1", "COLORTERM": "truecolor"})
    terminal.wait_for("▌t42 retry login", "● stale: 1 file changed", "No conflict found, but")
    colours = re.findall(r"[34]8;2;(\d+);(\d+);(\d+)", tmux.run("capture-pane", "-p", "-e", "-t", terminal.pane))
    assert all(len(set(rgb)) == 1 for rgb in colours)


def test_escape_bytes_in_a_name_do_not_reach_the_terminal(repo, tmux):
    repo.task(1, os.fsdecode(b"\x1b]2;taken\x07_caf\xe9"))
    terminal = tmux.open(AITBOARD, repo.root)
    terminal.wait_for("␛]2;taken␇ caf\\xe9")
    assert "taken" not in tmux.run("display-message", "-p", "-t", terminal.pane, "#{pane_title}")


def test_a_burst_of_keys_with_backspace_tab_and_enter_takes_effect_in_order(repo, tmux):
    repo.task(1, "other")
    repo.commit()
    terminal = tmux.open(AITBOARD, repo.root)
    terminal.wait_for("Ready 1")
    terminal.press("n", "fiz", "BSpace", "x", "Tab", "one", "Enter", "two", "C-s")
    terminal.wait_for("Made aitasks/t2_fix.md")
    assert repo.read("aitasks/t2_fix.md").endswith("one\ntwo\n")
    terminal.press("/", "other", "Enter", ":", "priority", "Enter")
    terminal.wait_for("The priority of t1")
    terminal.press("C-c")
    terminal.wait_for("ENDED 0")


def test_changes_typed_straight_after_asking_for_them_are_no_board_keys(repo, tmux, monkeypatch):
    monkeypatch.setenv("AITBOARD_AGENT", "cat")
    repo.task(1)
    repo.commit()
    repo.run("pick", 1)
    repo.plan(1, "Do it.", edits=["README.md"])
    repo.run("plan", "submit", 1)
    terminal = tmux.open(AITBOARD, repo.root)
    terminal.wait_for("Needs you 1")
    terminal.press("w")
    terminal.wait_for("space approve")
    terminal.press("Space")
    terminal.wait_for("3 Ask for changes")
    terminal.type("3quit exporting")
    terminal.wait_for("What should the agent change?", "quit exporting")


def test_joined_and_toned_emoji_leave_the_frames_in_line(repo, tmux):
    repo.task(1, "a_❤️_👩‍💻_👍🏽_z")
    terminal = tmux.open(AITBOARD, repo.root, 80, 24)
    terminal.wait_for("t1 a ❤ 👩💻 👍 z")
