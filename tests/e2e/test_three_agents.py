import os
import re
import shlex
import signal
import sys

from support.boards import stale_task
from support.repos import AITBOARD
from support.waiting import wait_for

SCRIPTED = f"{shlex.quote(sys.executable)} -P -m aitboard.app.demo.agent"


def row(terminal, id, *texts):
    """Wait until the task's row in the in-flight table says all this."""
    pattern = re.compile(rf"│.t{id} " + "".join(f"(?=.*{text})" for text in texts))
    wait_for(lambda: pattern.search(terminal.screen()), terminal.screen)


def go_to(terminal, id):
    terminal.press("Home", *["Down"] * [*re.findall(r"│.t(\d+)  ", terminal.screen())].index(str(id)))
    terminal.wait_for(f"Pane · t{id}")


def finished(terminal, id, after="Pane · t"):
    """Wait until the agent's pane says that it is done. It may have said so before, above the text `after`."""
    wait_for(lambda: f"│ t{id} is ready for review" in terminal.screen().partition(after)[2], terminal.screen)


def answer(terminal, key, question, choice, outcome):
    terminal.press(*key.split())
    terminal.wait_for(question)
    terminal.press(choice)
    terminal.wait_for(outcome)


def archived(terminal, repo, id):
    """Wait until the landing is over. Its message may give way to a notice about another task."""
    wait_for(lambda: not list(repo.root.glob(f"ai[tw]*/t{id}_*")), terminal.screen)
    wait_for(lambda: not re.search(rf"│.t{id}  |Landing t{id}", terminal.screen()), terminal.screen)


def test_three_agents_go_from_pick_to_archive_with_a_replan_a_collision_and_a_crash(repo, tmux):
    repo.profile(create_worktree="true", parallel_admission="warn")
    repo.write("aitasks/metadata/project_config.yaml", "test_command: test -f lib/auth.py\n")
    repo.write("lib/cart.py", "cart\n")
    stale_task(repo, 1, priority="high", effort="low")
    repo.task(2, "audit_log", "Log in lib/auth.py.", effort="low")
    repo.task(3, "save_carts", "Change lib/cart.py.", priority="low", effort="high")
    shown = repo.commit()
    env = {"AITBOARD_AGENT": SCRIPTED, "AITBOARD_DEMO_PACE": "0.2"}
    terminal = tmux.open(AITBOARD, repo.root, env=env)
    terminal.wait_for("● stale: 1 file")

    answer(terminal, "p", "2 Review & replan", "2", "t1 is claimed")
    for id in (2, 3):
        terminal.wait_for(f"Needs you {id - 1}")
        terminal.press("Left", "Left", "Home")
        terminal.wait_for(f"▌t{id} ")
        terminal.press("p")
        terminal.wait_for(f"t{id} is claimed")
    terminal.wait_for("3 need you", "as t2")

    # A board that is started again finds its agents.
    terminal.press("q")
    terminal.wait_for("ENDED 0")
    terminal = tmux.open(AITBOARD, repo.root, env=env)
    terminal.wait_for("3 need you")
    terminal.press("i")
    row(terminal, 1, "plan to approve", "t2")

    go_to(terminal, 1)
    answer(terminal, "Space", "Evidence review", "1", "admission CONFLICT")
    terminal.press("1")
    terminal.wait_for("The plan of t1 is approved")
    assert repo.json("show", 1)["premise_baseline"].startswith(shown)
    go_to(terminal, 2)
    answer(terminal, "Space", "The plan of t2: audit log", "1", "admission CONFLICT")
    terminal.press("1")
    terminal.wait_for("the same lines", "ready for review")

    go_to(terminal, 3)
    answer(terminal, "Space", "The plan of t3: save carts", "1", "pretending to test")
    os.kill(repo.json("lock", "--check", 3)["pid"], signal.SIGKILL)
    row(terminal, 3, "crashed")
    assert "t3" in repo.read("aiwork/t3_save_carts/lib/cart.py")
    terminal.press("Space")
    terminal.wait_for("started again on t3")

    go_to(terminal, 1)
    finished(terminal, 1)
    answer(terminal, ": land Enter", "+# t1: retry login", "1", "test -f lib/auth.py")
    terminal.press("2")
    archived(terminal, repo, 1)

    go_to(terminal, 2)
    before = repo.head
    terminal.press(":", "land", "Enter")
    terminal.wait_for("Merge conflict in t2")
    assert (repo.head, repo.git("status", "--porcelain", "lib")) == (before, "")
    terminal.press("1")
    terminal.wait_for("t2 is not landed")
    finished(terminal, 2, after="resolving lib/auth.py")
    answer(terminal, ": land Enter", "+# t2: audit log", "1", "")
    archived(terminal, repo, 2)

    finished(terminal, 3)
    answer(terminal, ": land Enter", "+# t3: save carts", "1", "")
    archived(terminal, repo, 3)
    terminal.wait_for("Nothing is in flight")

    terminal.press(":", "messages", "Enter")
    assert re.findall(r"t\d crashed", terminal.wait_for("Messages, newest first", "t1 is archived")) == ["t3 crashed"]

    assert sorted(repo.read("lib/auth.py").splitlines()) == ["# t1: retry login", "# t2: audit log", "two"]
    assert repo.read("lib/cart.py") == "cart\n# t3: save carts\n"
    assert [len(os.listdir(repo.root / folder / "archived")) for folder in ("aitasks", "aiplans")] == [3, 3]
    assert (repo.json("ls"), repo.json("lock", "--list"), repo.git("status", "--porcelain")) == ([], [], "")
    assert repo.git("branch", "--list", "aitask/*") == ""
    assert not any(name.startswith("agent-") for name in tmux.windows())
