"""The real git behind a wrapper that counts its runs and can make one subcommand misbehave, and locks made by hand."""

import os
import shlex
import shutil
import socket
import subprocess
import sys

from aitboard.store.clock import stamp
from aitboard.store.processes import Process

from .repos import EMAIL

FAIL = "echo 'fatal: the disk is on fire' >&2; exit 128"
HANG = "exec tail -f /dev/null"


class WrappedGit:
    def __init__(self, folder, monkeypatch, **misbehaviour):
        """Each keyword names a subcommand, with `_` for `-`, and gives the shell code to run in its place."""
        folder = folder / "wrapped"
        folder.mkdir()
        self.log = folder / "runs"
        cases = "".join(f'*" {name.replace("_", "-")} "*) {code};;\n' for name, code in misbehaviour.items())
        script = f'echo >> {shlex.quote(str(self.log))}\ncase "$*" in\n{cases}esac\nexec {shutil.which("git")} "$@"\n'
        (folder / "git").write_text(f"#!/bin/sh\n{script}")
        (folder / "git").chmod(0o755)
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)

    def runs_of(self, work):
        self.log.write_text("")
        work()
        return len(self.log.read_text())


def ended_pid():
    process = subprocess.Popen([sys.executable, "-S", "-c", ""])
    process.wait()
    return process.pid


def lock_text(task, *, pid=None, host=None, at=None):
    process = Process.of(pid)
    return (
        f"task_id: {task}\nlocked_by: {EMAIL}\nlocked_at: {stamp(at)}\nhostname: {host or socket.gethostname()}\n"
        f"pid: {pid or '-'}\npid_starttime: {process.started or '-'}\npid_starttime_kind: {process.kind or '-'}\n"
    )


def put_branch(repo, branch, files):
    """Give a local branch a new commit that holds exactly these files."""

    def git(*words, data=""):
        run = subprocess.run(["git", *words], cwd=repo.root, input=data, capture_output=True, text=True, check=True)
        return run.stdout.strip()

    blobs = {name: git("hash-object", "-w", "--stdin", data=text) for name, text in files.items()}
    tree = git("mktree", data="".join(f"100644 blob {id}\t{name}\n" for name, id in blobs.items()))
    old = git("for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}")
    git("update-ref", f"refs/heads/{branch}", git("commit-tree", "-m", "Set", *(["-p", old] if old else []), tree))


def put_locks(repo, locks):
    put_branch(repo, "aitask-locks", {f"t{task}_lock.yaml": text for task, text in locks.items()})


def lose_object(repo, name):
    id = repo.git("rev-parse", name)
    (repo.root / ".git/objects" / id[:2] / id[2:]).unlink()


def commit_at(repo, monkeypatch, moment, subject, files):
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", moment)
        return repo.commit(subject, files)
