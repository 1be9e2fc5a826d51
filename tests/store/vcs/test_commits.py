"""Task commits, in a checkout where hooks run and others use git."""

import os
import shlex
import shutil
import subprocess
import threading

import pytest

from aitboard.store.vcs import commits
from support.repos import AITBOARD
from support.scripts import hook, script
from support.shops import AUTH, CART, Shop
from support.waiting import wait_for

TASK = "aitasks/t1_task.md"
UPDATE = ("update", 1, "--priority", "high", "--commit")


def committed(shop, name="HEAD"):
    return shop.git("show", "--format=", "--name-only", name).split()


def test_a_commit_takes_in_nothing_that_someone_else_has_staged(shop):
    shop.write(AUTH, "staged\n")
    other = shop.task(2)
    shop.git("add", AUTH, other)
    shop.write(AUTH, "unstaged\n")
    shop.cli(*UPDATE)
    assert committed(shop) == [TASK]
    assert shop.git("diff-files", "--name-only") == AUTH
    assert shop.git("status", "--porcelain").split("\n") == [f"A  {other}", f"MM {AUTH}"]


def test_the_users_hooks_run_on_the_task_files_alone(shop, tmp_path):
    hook(shop, "pre-commit", f"git diff --cached --name-only > '{tmp_path}/seen'; echo x > {CART}; git add {CART}")
    hook(shop, "commit-msg", 'printf "\\nReviewed: yes\\n" >> "$1"')
    hook(shop, "post-commit", f"git log -1 --format=%s > '{tmp_path}/after'")
    shop.write(AUTH, "staged\n")
    shop.git("add", AUTH)
    shop.cli(*UPDATE)
    assert (tmp_path / "seen").read_text().split() == committed(shop) == [TASK]
    assert shop.git("log", "-1", "--format=%b").strip() == "Reviewed: yes"
    assert (tmp_path / "after").read_text() == "ait: Update t1: task\n"


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
def test_a_commit_is_signed_when_the_user_signs(shop, tmp_path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    for key, value in {"commit.gpgsign": "yes", "gpg.format": "ssh", "user.signingkey": tmp_path / "key"}.items():
        shop.git("config", key, value)
    shop.cli(*UPDATE)
    assert "BEGIN SSH SIGNATURE" in shop.git("cat-file", "commit", "HEAD")


def rejecting_hook(shop, monkeypatch):
    hook(shop, "pre-commit", "echo not today >&2; exit 1")
    return "not today"


def signing_prompt(shop, monkeypatch):
    shop.git("config", "commit.gpgsign", "true")
    shop.git("config", "gpg.program", script(shop.root.parent / "gpg", "read -r passphrase < /dev/tty || exit 2"))
    return "sign"


def signer_that_hangs(shop, monkeypatch):
    signing_prompt(shop, monkeypatch)
    script(shop.root.parent / "gpg", "exec sleep 600")
    monkeypatch.setenv("AITBOARD_GIT_TIMEOUT", "3")
    return "did not finish"


def rebase_under_way(shop, monkeypatch):
    shop.git("-c", "sequence.editor=echo break >", "rebase", "-i", "HEAD")
    return "a rebase is under way"


def ref_that_cannot_move(shop, monkeypatch):
    hook(shop, "reference-transaction", "exit 1")
    return "update-ref"


@pytest.mark.parametrize(
    "fault", [rejecting_hook, signing_prompt, signer_that_hangs, rebase_under_way, ref_that_cannot_move]
)
def test_when_the_commit_fails_the_edit_stays_and_the_user_is_told(shop, monkeypatch, fault):
    cause, head = fault(shop, monkeypatch), shop.head
    line = shop.refusal(*UPDATE)
    assert "saved but not committed" in line and cause in line
    assert (shop.head, shop.fields()["priority"], shop.git("status", "--porcelain")) == (head, "high", f" M {TASK}")


def test_a_claim_goes_on_when_its_commit_is_rejected(shop):
    rejecting_hook(shop, None)
    shop.claim()
    assert (shop.status(), list(shop.locks)) == ("Implementing", ["1"])
    assert "not today" in shop.asker.told


def test_a_task_can_be_the_first_commit(tmp_path):
    shop = Shop.create(tmp_path / "new")
    shop.write("staged.txt", "x")
    shop.git("add", "staged.txt")
    shop.cli("create", "--name", "first", "--file-ref", "a.py", "--commit")
    assert committed(shop) == ["aitasks/t1_first.md"]
    assert shop.baseline() == ""


def test_a_commit_lands_on_a_detached_head(shop):
    main = shop.head
    shop.git("switch", "-q", "--detach")
    shop.cli(*UPDATE)
    assert (shop.git("rev-parse", "HEAD^", "main").split(), shop.dirt) == ([main, main], "")


def test_an_agent_can_stage_and_commit_while_the_hooks_of_a_task_commit_run(shop):
    agents_turn = f"echo new > {CART} && git add {CART} && git commit -q --no-verify -m 'Cart (t2)'"
    hook(shop, "pre-commit", f"unset GIT_INDEX_FILE; {agents_turn}")
    shop.cli(*UPDATE)
    assert shop.git("log", "-2", "--format=%s").split("\n") == ["ait: Update t1: task", "Cart (t2)"]
    assert (committed(shop), committed(shop, "HEAD^"), shop.dirt) == ([TASK], [CART], "")


@pytest.mark.skipif(not os.path.exists("/proc/self"), reason="needs /proc")
@pytest.mark.parametrize("ends_in_time", [True, False])
def test_a_task_commit_gives_way_to_an_agents_commit_that_is_under_way(shop, tmp_path, monkeypatch, ends_in_time):
    monkeypatch.setattr(commits, "_PATIENCE_SECONDS", 60 if ends_in_time else 0.1)
    begun, go = tmp_path / "begun", tmp_path / "go"
    waiting = f"touch {begun}; until test -e {go}; do sleep 0.05; done"
    hook(shop, "commit-msg", f'if grep -q Cart "$1"; then {waiting}; else {f"touch {go}" if ends_in_time else ":"}; fi')
    shop.write(CART, "new\n")
    shop.git("add", CART)
    with subprocess.Popen(["git", "commit", "-qm", "Cart (t2)"], cwd=shop.root) as agent:
        try:
            wait_for(begun.exists)
            shop.cli(*UPDATE, code=0 if ends_in_time else 1)
        finally:
            go.touch()
    assert (agent.returncode, committed(shop, ":/Cart")) == (0, [CART])
    assert shop.dirt == ("" if ends_in_time else f" M {TASK}")


def test_a_hook_may_commit_a_task(shop):
    hook(shop, "post-commit", f'rm "$0"; {shlex.join([*AITBOARD, *map(str, UPDATE)])}')
    shop.go_stale()
    assert (committed(shop), shop.dirt) == ([TASK], "")


@pytest.mark.parametrize("place", ["its worktree", "the checkout"])
def test_task_commits_beside_a_git_loop_lose_nothing(shop, monkeypatch, place):
    monkeypatch.setattr(commits, "_PATIENCE_SECONDS", 60)
    shop.git("worktree", "add", "-q", "-b", "aitask/t2_task", shop.root.parent / "work")
    folder = shop.root if place == "the checkout" else shop.root.parent / "work"
    stop, failures, rounds = threading.Event(), [], []

    def work():
        while not stop.is_set():
            (folder / CART).write_text(f"{len(rounds)}\n")
            for words in (["add", CART], ["commit", "-qm", "Cart (t2)"]):
                while (run := subprocess.run(["git", *words], cwd=folder, capture_output=True)).returncode:
                    failures.append(run.stderr)
                    if b"lock" not in run.stderr:
                        return
            rounds.append(1)

    loop = threading.Thread(target=work)
    loop.start()
    try:
        for number in range(4):
            shop.cli("update", 1, "--add-label", f"l{number}", "--commit")
    finally:
        stop.set()
        loop.join()
    assert "labels: [l0, l1, l2, l3]" in shop.git("show", f"HEAD:{TASK}")
    assert shop.git("show", f"HEAD:{CART}", cwd=folder) == str(len(rounds) - 1)
    assert shop.git("rev-list", "--count", "--grep=Cart", "HEAD", cwd=folder) == str(len(rounds))
    # Two writers of one index and one branch cannot be kept apart entirely.
    assert place == "the checkout" or not failures
