import os
import signal
import subprocess

import pytest

from aitboard.checks.staleness.result import FindingKind, StaleGrade
from aitboard.store.state.queue_ledger import LedgerFile
from support.repos import AITBOARD, Repo
from support.waiting import wait_for

WORK_TO_REVIEW = {34: "lib/customers.py", 33: "README.md"}
QUESTION = "1 Proceed — premise still valid"


def open_demo(tmux, tmp_path, *before):
    env = {"AITBOARD_DEMO_PACE": "0.02"}
    terminal = tmux.open([*before, *AITBOARD, "demo", str(tmp_path / "demo")], tmp_path, env=env)
    terminal.wait_for("In flight", "t12 Retry failed logins")
    return terminal, Repo(tmp_path / "demo")


def select(terminal, id):
    terminal.press("Escape")
    terminal.wait_until_gone("clear filter")
    terminal.type(f"/t{id} ")
    terminal.press("Enter")
    terminal.wait_for(f"▌t{id} ", "clear filter")


def agents_of(repo):
    return [lock["pid"] for lock in repo.json("lock", "--list")]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_the_demo_shows_every_kind_of_evidence_every_grade_and_every_verdict(repo, tmp_path):
    repo.run("demo", tmp_path / "demo")
    demo = Repo(tmp_path / "demo")
    premises = demo.json("premise", "--all")
    kinds = {"changed", "deleted", "added", "never_existed", "invalid_reference", "unchecked"}
    assert {row["kind"] for premise in premises for row in premise["evidence"]} == kinds
    assert {premise["decision"] for premise in premises} == {"FRESH", "ASK_STALE", "SKIP"}
    verdicts = {each["verdict"] for each in demo.json("admission", "--all")}
    assert verdicts == {"CONFLICT", "UNCHECKABLE", "CLEAR_CAVEATED", "CLEAR"}
    graded = demo.json("triage")
    assert {each["grade"] for each in graded} == set(StaleGrade)
    assert {finding["kind"] for each in graded for finding in each["findings"]} == set(FindingKind)
    demo.run("audit", 37, 36, "--yes")
    demo.run("audit", 37, "--accept")
    assert "in lib/money.py knows only euros" in demo.json("show", 37)["description"]
    assert "not an empty folder" in repo.run("demo", tmp_path / "demo", code=1).stderr


def test_a_new_user_gives_each_of_the_four_answers_and_watches_an_agent_start(tmux, tmp_path):
    terminal, demo = open_demo(tmux, tmp_path)
    terminal.wait_for("● Stale", "moved to lib/session.py")
    baselines, head = {id: demo.json("show", id)["premise_baseline"] for id in (12, 15, 18)}, demo.head

    terminal.press("p")
    terminal.wait_for(QUESTION)
    terminal.press("4")
    terminal.wait_for("t12 was not picked")
    assert (demo.head, demo.git("status", "--porcelain", "aitasks")) == (head, "")

    terminal.press("p")
    terminal.wait_for(QUESTION)
    terminal.press("1")
    terminal.wait_for("t12 is claimed")
    terminal.press("i")
    terminal.wait_for("Pane · t12", "SCRIPTED DEMO AGENT")
    assert "agent-pick-12" in tmux.windows()
    assert demo.json("show", 12)["premise_baseline"].startswith(head)
    terminal.press("q")

    select(terminal, 15)
    terminal.press("p")
    terminal.wait_for(QUESTION)
    terminal.press("2")
    terminal.wait_for("t15 has a plan to approve")

    select(terminal, 18)
    terminal.press("p")
    terminal.wait_for(QUESTION)
    terminal.press("3")
    terminal.wait_for("t18 is postponed")
    assert [demo.json("show", id)["premise_baseline"] for id in (15, 18)] == [baselines[15], baselines[18]]
    assert "agent-pick-18" not in tmux.windows()

    agents = agents_of(demo)
    assert len(agents) == 7 and all(map(is_running, agents))
    terminal.press("q")
    terminal.wait_for("ENDED 0")
    wait_for(lambda: not any(map(is_running, agents)))
    assert len(tmux.windows()) == 1


def test_the_scripted_agents_act_on_failing_tests_comments_and_a_collision(tmux, tmp_path):
    terminal, demo = open_demo(tmux, tmp_path)
    customers, readme = (next(demo.root.glob(f"aiwork/t{id}_*")) / path for id, path in WORK_TO_REVIEW.items())
    terminal.press("i")
    terminal.wait_for("Pane · t31", 't32 "Keep an audit log" plans to change lib/auth.py')

    terminal.press("End", "Up")
    terminal.wait_for("Pane · t34", "t34 is ready for review")
    terminal.press("d")
    terminal.wait_for("ok    the settings in .env are here", "ok    the dependencies are installed", "send failure")
    terminal.press("f")
    wait_for(lambda: "print(" not in customers.read_text(), terminal.screen)

    terminal.wait_for("Pane · t34")
    terminal.press("Up")
    terminal.wait_for("Pane · t33", "t33 is ready for review")
    terminal.press("d")
    terminal.wait_for("outside the plan", "tests pass")
    terminal.press("c")
    terminal.wait_for("On README.md")
    terminal.type("Say it in fewer words")
    terminal.press("Enter")
    terminal.wait_for("1 comment to send")
    terminal.press("s")
    wait_for(lambda: "Review: Say it in fewer words" in readme.read_text(), terminal.screen)


def test_the_queue_says_why_each_task_waits_and_its_runner_ends_with_the_demo(tmux, tmp_path):
    terminal, demo = open_demo(tmux, tmp_path)
    terminal.wait_for("same code as t31", "same file as t31")
    terminal.press("Q")
    terminal.wait_for("since it is stale", "same code as t31", "waits for t21_1", "starts next")
    terminal.press("s")
    terminal.wait_for("wait for my approval")
    terminal.press("1", "Enter")
    terminal.wait_for("its plan waits for approval")
    processes = [LedgerFile(demo.project).read().runner.pid, *agents_of(demo)]
    assert len(processes) == 7 and all(map(is_running, processes))
    terminal.press("Escape")
    terminal.wait_for("▌t12 ")
    terminal.press("q")
    terminal.wait_for("ENDED 0")
    assert not any(map(is_running, processes))


def test_outside_tmux_jumping_attaches_and_detaching_returns_to_the_board(tmux, tmp_path):
    terminal, demo = open_demo(tmux, tmp_path, "env", "-u", "TMUX", "-u", "TMUX_PANE")
    assert len(tmux.windows()) == 1
    terminal.press("i")
    terminal.wait_for("Pane · t31")
    terminal.press("Down")
    terminal.wait_for("Pane · t32")
    terminal.press("Enter")
    terminal.wait_until_gone("Pane · t32")
    terminal.wait_for("The plan of t32 is handed in")
    terminal.press("C-b", "d")
    terminal.wait_for("Pane · t32")
    agents = agents_of(demo)
    terminal.press("q", "q")
    terminal.wait_for("ENDED 0")
    wait_for(lambda: not any(map(is_running, agents)))


@pytest.mark.parametrize("how", [signal.SIGHUP, signal.SIGKILL])
def test_a_demo_that_is_killed_leaves_no_agent_behind(tmux, tmp_path, how):
    _, demo = open_demo(tmux, tmp_path, "sh", "-c", 'echo $$ > pid; exec "$@"', "sh")
    agents, pid = agents_of(demo), int((tmp_path / "pid").read_text())
    os.kill(pid, how)
    wait_for(lambda: not any(map(is_running, [pid, *agents])) and len(tmux.windows()) == 1, tmux.windows)
