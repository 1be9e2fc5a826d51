"""A full disk, a read-only folder, and an origin that fails."""

import os
import resource
import shutil
import subprocess

import pytest

from support.repos import AITBOARD
from support.scripts import script
from support.shops import AUTH, unchanged

WRITES = [("update", "1", "--priority", "low"), ("pick", "1", "--no-launch")]


def refused(shop, command, **options):
    run = subprocess.run(command, cwd=shop.root, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options)
    assert run.returncode == 1 and len(run.stderr.splitlines()) == 1 and "Error:" not in run.stderr, run.stderr
    return run.stderr


def files(shop):
    return shop.state()[2:], shop.head, shop.locks


@pytest.mark.parametrize("words", [*WRITES, ("create", "--name", "big", "--desc", "x" * 20_000)], ids=lambda w: w[0])
def test_on_a_full_disk_no_file_is_half_written_and_no_claim_is_left(shop, words):
    shop.write("aitasks/t1_task.md", shop.read("aitasks/t1_task.md") + "x" * 20_000 + "\n")
    shop.save()
    before = files(shop)
    limit = (10_000, 10_000)
    error = refused(shop, [*AITBOARD, *words], preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    assert "File too large" in error and files(shop) == before
    shop.cli(*words)


@pytest.fixture
def as_a_user():
    """Root may write anywhere, so it runs the command without that power."""
    if os.geteuid():
        return AITBOARD
    drop = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    probe = [*drop, "sh", "-c", 'f=$(mktemp); chmod 400 "$f"; test ! -w "$f"; r=$?; rm -f "$f"; exit $r']
    if not shutil.which("setpriv") or subprocess.run(probe).returncode:
        pytest.skip("root cannot give up its power to write here")
    return [*drop, *AITBOARD]


@pytest.mark.parametrize("words", WRITES, ids=lambda words: words[0])
@pytest.mark.parametrize("path", ["aitasks", "aitasks/t1_task.md", ".git"])
def test_what_is_read_only_is_named_and_no_claim_is_left(shop, as_a_user, path, words):
    before = files(shop)
    (shop.root / path).chmod(0o555 if "." not in path[1:] else 0o444)
    try:
        assert path in refused(shop, [*as_a_user, *words])
        assert subprocess.run([*as_a_user, "premise", "1"], cwd=shop.root, capture_output=True).returncode == 0
    finally:
        (shop.root / path).chmod(0o755 if "." not in path[1:] else 0o644)
    assert files(shop) == before


def unreachable(shop, origin, monkeypatch):
    origin.rename(origin.with_name("away"))


def hanging(shop, origin, monkeypatch):
    shop.git("config", "remote.origin.uploadpack", script(origin.with_name("hang"), "exec sleep 600"))
    monkeypatch.setenv("AITBOARD_NETWORK_TIMEOUT", "0.2")


@pytest.mark.parametrize("fault", [unreachable, hanging])
def test_without_origin_whatever_changes_a_lock_fails_before_its_first_write(shop, agent, monkeypatch, fault):
    shop.task(2)
    origin = shop.share()
    shop.claim()
    shop.plan(1, "Retry.", edits=[AUTH])
    shop.save()
    shop.worktree().commit("Retry (t1)", {AUTH: "retry\n"})
    fault(shop, origin, monkeypatch)
    calls = "pick 2,lock 2,create --name x,plan approve 1 --stop,land 1,archive 1,abort 1,restart 1 --force,sync"
    for call in calls.split(","):
        with unchanged(shop):
            assert "cannot be reached" in shop.refusal(*call.split())
    listing = shop.cli("lock", "--list")
    assert "t1 is locked" in listing.stdout and "as last seen" in listing.stderr
    assert shop.cli_json("admission", 1)["verdict"] != "CLEAR"
    shop.cli("plan", "approve", 1)
    shop.cli("archive", 2)


def test_an_origin_that_rejects_the_lock_fails_the_claim_with_its_reason(shop):
    script(shop.share() / "hooks/pre-receive", "echo frozen; exit 1")
    with unchanged(shop):
        assert "frozen" in shop.refusal("pick", 1, "--no-launch")
    assert shop.snapshot().runs == {}


def test_a_step_that_origin_cuts_short_says_how_to_finish_it(shop):
    origin = shop.share()
    shop.claim()
    rejecting = script(origin / "hooks/pre-receive", "echo frozen; exit 1")
    assert "aitboard recover" in shop.refusal("archive", 1)
    rejecting.unlink()
    shop.cli("recover", "--finish")
    assert (shop.locks, shop.dirt, shop.snapshot().backlog.tasks) == ({}, "", {})


def test_an_agent_is_stopped_when_the_lock_cannot_be_made_to_name_it(shop, agent, tmux):
    script(shop.share() / "hooks/update", 'git log -1 --format=%s "$3" | grep -qv "Name the agent"')
    assert "claim on t1 was undone" in shop.refusal("pick", 1)
    assert (shop.status(), shop.locks, tmux.windows()) == ("Ready", {}, [])
