"""The two shared branches: locks and ids."""

import os
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from aitboard.store.errors import Refused
from aitboard.store.processes import Liveness, Process
from aitboard.store.state.locks import Lock, LockStore, parse_lock
from aitboard.store.vcs.shared.id_counter import next_child_id, next_id
from support.forms import ANY_YAML
from support.gits import HANG, WrappedGit, ended_pid, lock_text, lose_object, put_branch, put_locks
from support.repos import Repo

TEXT = (
    "task_id: 42_3\nlocked_by: dev@example.com\nlocked_at: 2026-08-18 12:36\nhostname: workstation\n"
    "pid: 1381339\npid_starttime: 22244223\npid_starttime_kind: proc\n"
)
needs_proc = pytest.mark.skipif(not os.path.exists("/proc/self/stat"), reason="only /proc can prove a holder alive")


def claim(repo, task, email="dev@example.com"):
    def decide(old):
        if old:
            raise Refused(f"held by {old}")
        return Lock(task, email, "host")

    LockStore(repo.project).swap(task, decide, "Lock")


def read(repo, ask_origin=True):
    return LockStore(repo.project).read(ask_origin=ask_origin)


def cut_off(repo):
    repo.git("remote", "set-url", "origin", repo.root.parent / "nowhere")


@pytest.fixture
def shared(repo):
    repo.add_origin()
    assert LockStore(repo.project).branch.publish({})
    return repo


def test_a_lock_is_written_as_it_is_read():
    lock = parse_lock("42_3", TEXT.encode())
    assert (lock.email, lock.host, lock.process) == (
        "dev@example.com",
        "workstation",
        Process(1381339, "22244223", "proc"),
    )
    assert lock.render().decode() == TEXT


@pytest.mark.parametrize("form", ANY_YAML)
@pytest.mark.parametrize("text", [TEXT, TEXT.replace("1381339", "-")], ids=["pid", "no pid"])
def test_a_lock_in_an_ordinary_form_reads_like_the_clean_one(text, form):
    assert parse_lock("1", ANY_YAML[form](text)) == parse_lock("1", text.encode())
    assert not parse_lock("1", text.encode()).problem


@pytest.mark.parametrize("token", [b"\xff", b"'a: b'", b"[1]", b"0"])
def test_a_start_time_that_is_no_token_is_unknown_and_is_not_written_back(token):
    lock = parse_lock("1", TEXT.encode().replace(b"22244223", token).replace(b"proc", token))
    assert lock.process == parse_lock("1", lock.render()).process == Process(1381339)


@needs_proc
def test_a_holder_is_alive_or_dead_only_where_that_is_proven():
    me, host = Process.of(os.getpid()), socket.gethostname()

    def liveness(process, host=host):
        return parse_lock("1", Lock("1", "a@b.c", host, process=process).render()).liveness()

    assert liveness(me) is Liveness.ALIVE
    assert liveness(replace(me, started="1")) is Liveness.DEAD
    assert liveness(Process(ended_pid())) is Liveness.DEAD
    assert liveness(Process(ended_pid()), "elsewhere") is liveness(me, "elsewhere") is Liveness.UNKNOWN
    for vague in (Process(), Process(me.pid), Process(me.pid, "0", "proc"), Process(me.pid, "Tue_Aug_18", "ps")):
        assert liveness(vague) is Liveness.UNKNOWN


def test_an_old_lock_has_no_pid_and_an_unreadable_one_still_locks(repo):
    put_locks(repo, {"1": lock_text(1).partition("pid:")[0], "2": "a: b: c"})
    held = read(repo).held
    assert (held["1"].email, held["1"].liveness()) == ("dev@example.com", Liveness.UNKNOWN)
    assert held["2"].problem.startswith("t2_lock.yaml:1: broken YAML")
    assert repo.snapshot().in_flight == ("1", "2")


def test_with_no_origin_a_local_branch_is_swapped_and_other_entries_are_kept(repo):
    put_branch(repo, "aitask-locks", {".gitkeep": "", "t9_lock.yaml": "odd: [", "notes é": "x"})
    before = repo.git("ls-tree", "aitask-locks")
    claim(repo, "1")
    assert (sorted(read(repo).held), read(repo).cached) == (["1", "9"], False)
    LockStore(repo.project).swap("1", lambda old: None, "Unlock")
    assert repo.git("ls-tree", "aitask-locks") == before
    assert repo.git("status", "--porcelain") == ""


def test_where_origin_has_no_branch_locks_stay_local_until_they_are_published(repo):
    repo.add_origin()
    claim(repo, "1")
    assert repo.git("ls-remote", "origin", "aitask-locks") == ""
    assert LockStore(repo.project).branch.publish({})
    assert list(read(repo.clone("other")).held) == ["1"]


def test_a_claim_in_one_clone_is_seen_and_respected_in_another(shared):
    other = shared.clone("other")
    claim(shared, "1")
    with pytest.raises(Refused, match="held by dev@"):
        claim(other, "1")


def test_a_rejected_push_is_decided_again_on_what_origin_then_holds(shared):
    other, seen = shared.clone("other"), []

    def decide(old):
        seen.append(old and old.email)
        if len(seen) == 1:
            claim(other, "1", "faster@example.com")
        return old or Lock("1", "slower@example.com")

    LockStore(shared.project).swap("1", decide, "Lock")
    assert seen == [None, "faster@example.com"]
    assert read(shared).held["1"].email == "faster@example.com"


def test_a_push_that_origin_refuses_fails_with_the_cause(shared):
    hook = Repo(shared.git("remote", "get-url", "origin")).write(
        "hooks/pre-receive", "#!/bin/sh\necho not here; exit 1\n"
    )
    hook.chmod(0o755)
    with pytest.raises(Refused, match="not here"):
        claim(shared, "1")


@pytest.mark.parametrize("state", ["kept", "deleted"])
def test_when_origin_cannot_be_reached_a_claim_fails_and_the_last_known_locks_show(shared, state):
    claim(shared, "1")
    cut_off(shared)
    if state == "deleted":
        shutil.rmtree(shared.project.state)
    locks = read(shared)
    assert (list(locks.held), locks.cached, locks.unreadable, bool(locks.error)) == (["1"], True, False, True)
    assert state == "deleted" or locks.as_last_seen(locks.seen_at + 7200) == "as last seen 2h ago"
    with pytest.raises(Refused, match="cannot be reached"):
        claim(shared, "2")


def test_an_origin_that_hangs_is_given_up_on(shared, tmp_path, monkeypatch):
    WrappedGit(tmp_path, monkeypatch, ls_remote=HANG)
    monkeypatch.setenv("AITBOARD_NETWORK_TIMEOUT", "0.1")
    assert "did not finish" in read(shared).error


def test_a_branch_that_was_fetched_after_origin_was_seen_without_one_counts(repo):
    repo.add_origin()
    assert not read(repo).held
    LockStore(repo.clone("other").project).branch.publish({"t1_lock.yaml": TEXT.encode()})
    repo.git("fetch", "-q")
    cut_off(repo)
    assert list(read(repo).held) == ["1"]


def test_a_branch_that_origin_dropped_no_longer_counts(shared):
    claim(shared, "1")
    shared.git("branch", "-D", "aitask-locks", cwd=shared.git("remote", "get-url", "origin"))
    assert not read(shared).held
    assert not read(shared, ask_origin=False).held


def test_a_clone_of_one_branch_does_not_take_an_unreachable_origin_for_one_without_locks(shared):
    narrow = Repo(shared.root.with_name("narrow"))
    shared.git("clone", "-q", "--single-branch", shared.git("remote", "get-url", "origin"), narrow.root)
    cut_off(narrow)
    assert read(narrow).unreadable
    with pytest.raises(Refused, match="cannot be reached"):
        claim(narrow, "1")


@pytest.mark.parametrize("lost", ["aitask-locks", "aitask-locks^{tree}", "aitask-locks:t1_lock.yaml", "ref"])
def test_a_damaged_branch_is_unreadable_and_not_empty(repo, lost):
    claim(repo, "1")
    repo.write(".git/refs/heads/aitask-locks", "noise\n") if lost == "ref" else lose_object(repo, lost)
    assert read(repo).unreadable


def test_a_new_id_is_above_the_counter_and_every_live_and_archived_task(repo):
    assert next_id(repo.project) == "1"
    repo.task(7, status="Unreadable")
    assert next_id(repo.project) == "8"
    repo.write("aitasks/archived/t20/t20_1_a.md", "")
    assert [next_id(repo.project), next_id(repo.project)] == ["21", "22"]
    assert repo.git("show", "aitask-ids:next_id.txt") == "23"


def test_a_new_id_is_above_tasks_that_went_into_a_bundle(repo):
    put_branch(repo, "aitask-ids", {"next_id.txt": "5\n"})
    path = repo.task(150)
    repo.commit()
    repo.commit("Bundle", {path: None, "aitasks/archived/_b0/old1.tar.zst": "x"})
    assert next_id(repo.project) == "151"


def test_a_counter_that_is_no_number_is_refused(repo):
    put_branch(repo, "aitask-ids", {"next_id.txt": "many\n"})
    with pytest.raises(Refused, match="not a number"):
        next_id(repo.project)


def test_a_child_id_is_above_its_live_and_archived_siblings(repo):
    repo.task("4_1")
    repo.write("aitasks/archived/t4/t4_6_a.md", "")
    assert [next_child_id(repo.project, "4"), next_child_id(repo.project, "4")] == ["4_7", "4_8"]


def test_two_clones_at_once_never_take_the_same_id(repo):
    put_branch(repo, "aitask-ids", {"next_id.txt": "1\n"})
    repo.add_origin()
    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(next_id, [repo.project, repo.clone("other").project] * 3)) == list("123456")
