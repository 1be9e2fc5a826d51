"""Committing some files in a checkout where others run git too.

`git commit --only` holds the index lock while hooks and signing run, and shares COMMIT_EDITMSG with every other
commit. Here all of that happens on private files, and the lock is held for one rename.
"""

import contextlib
import os
import shutil
import tempfile
import time
from collections.abc import Collection, Mapping
from pathlib import Path

from ..git import Git, GitError, literal, one_step
from ..processes import git_commit_runs_in

_PATIENCE_SECONDS = 5
_SWAP_ATTEMPTS = 12
# Each path's mode and object id; None for a path that is absent.
Entries = Mapping[str, str | None]


@one_step()
def commit_only(git: Git, paths: Collection[str], subject: str) -> None:
    """Commit these files as they are in the working tree, with the user's hooks and signing. One at a time."""
    folder = git.own_folder
    _clear_what_a_kill_left(folder)
    status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored")
    states = {line[3:]: line[:2] for line in git.fields(*status, "--", *map(literal, paths))} if paths else {}
    if not states:
        return
    if "!!" in states.values():
        raise GitError("git ignores the task files")
    _require_quiet(git)
    # Beside the index, so that a rename can replace it.
    (folder / "aitboard").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="commit-", dir=folder / "aitboard") as scratch:
        _Commit(git, folder / "index", Path(scratch), list(states)).make(subject)


def _clear_what_a_kill_left(folder: Path) -> None:
    for scratch in (folder / "aitboard").glob("commit-*"):
        with contextlib.suppress(OSError):
            if (folder / "index.lock").samefile(scratch / "index"):
                (folder / "index.lock").unlink()
        shutil.rmtree(scratch, ignore_errors=True)


def _require_quiet(git: Git) -> None:
    if operation := git.unfinished_operation():
        raise GitError(f"a {operation} is under way; commit the task files when it is over")


def _await_other_commits(folder: Path, deadline: float) -> None:
    """A commit fails if HEAD moves under it, and holds no lock that would say so. Only its process tells."""
    in_a_hook = "GIT_INDEX_FILE" in os.environ  # Then that commit is waiting for this process.
    while not in_a_hook and git_commit_runs_in(folder):
        if time.monotonic() > deadline:
            raise GitError("another commit is under way; commit the task files when it is over")
        time.sleep(0.01)


def _identity(file: Path | int) -> tuple[int, ...]:
    try:
        status = os.stat(file)
    except FileNotFoundError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class _Commit:
    def __init__(self, git: Git, index: Path, scratch: Path, paths: list[str]) -> None:
        self._git = git
        self._index = index
        self._private = scratch / "index"
        self._before = scratch / "index-before"
        self._staged: tuple[int, ...] | None = None  # The real index as this commit last left it.
        self._message = scratch / "COMMIT_EDITMSG"
        self._env = {"GIT_INDEX_FILE": str(self._private)}
        self._paths = paths
        self._built: tuple[str | None, Entries] | None = None  # The commit and the entries in the private index.

    def make(self, subject: str) -> None:
        branch = self._git.branch()
        self._start_from(parent := self._git.commit_id("HEAD"))
        names = os.fsencode("".join(f"{path}\0" for path in self._paths))
        self._git.run("update-index", "--add", "--remove", "-z", "--stdin", data=names, env=self._env)
        self._message.write_bytes(os.fsencode(f"{subject}\n"))
        hooked = self._hook("pre-commit")
        hooked |= self._hook("prepare-commit-msg", str(self._message), "message")
        hooked |= self._hook("commit-msg", str(self._message))
        # Read after the hooks, which may have reformatted these files, or staged others.
        wanted = self._entries(self._env)
        self._built = None if hooked else (parent, wanted)
        self._copy_index(self._before)
        try:
            made = self._put_on(branch, wanted, subject)
        except (GitError, OSError):
            with contextlib.suppress(GitError, OSError):
                if self._entries({}) == wanted:
                    self._stage(self._entries({"GIT_INDEX_FILE": str(self._before)}))
            raise
        if self._staged != _identity(self._index):
            self._stage(wanted)
        if made:
            with contextlib.suppress(GitError):
                self._hook("post-commit", private=False)

    def _put_on(self, branch: str, entries: Entries, subject: str) -> bool:
        """Commit the entries on whatever HEAD is by now. False if it already has them."""
        git, deadline = self._git, 0.0
        signing = [] if git.config("commit.gpgSign").lower() in ("", "false", "no", "off", "0") else ["-S"]
        while commit := self._build(parent := git.commit_id("HEAD"), entries, signing):
            _require_quiet(git)
            if git.branch() != branch:
                raise GitError("another branch was checked out in the meantime")
            deadline = deadline or time.monotonic() + 2 * _PATIENCE_SECONDS
            _await_other_commits(git.folder, deadline)
            # The index goes first: with the old files in it, someone else's commit would revert this one.
            self._stage(entries)
            _await_other_commits(git.folder, deadline)
            moved = git.attempt("update-ref", "-m", f"commit: {subject}", "HEAD", commit, parent or "")
            if not moved.code:
                return True
            overtaken = git.commit_id("HEAD") != parent or ".lock" in moved.errors
            if not overtaken or time.monotonic() > deadline:
                raise GitError(f"git update-ref failed: {moved.cause}")
        return False

    def _copy_index(self, copy: Path) -> None:
        """The copy keeps the index's time, by which git knows the entries that it cannot trust."""
        copy.unlink(missing_ok=True)
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(self._index, copy)

    def _start_from(self, commit: str | None) -> None:
        self._copy_index(self._private)
        self._git.run("read-tree", *(["--reset", "-i", commit] if commit else ["--empty"]), env=self._env)

    def _entries(self, env: Mapping[str, str]) -> Entries:
        listing = self._git.run("ls-files", "--stage", "-z", "--", *map(literal, self._paths), env=env).text
        found = {path: entry[:-2] for entry, _, path in (line.partition("\t") for line in listing.split("\0"))}
        return {path: found.get(path) for path in self._paths}

    def _listing(self, entries: Entries) -> bytes:
        # Mode 0 removes a path, given any id of the right length.
        absent = "0 " + "0" * (64 if self._git.config("extensions.objectFormat") == "sha256" else 40)
        return os.fsencode("".join(f"{entry or absent}\t{path}\0" for path, entry in entries.items()))

    def _put(self, entries: Entries) -> None:
        self._git.run("update-index", "-z", "--index-info", data=self._listing(entries), env=self._env)

    def _hook(self, name: str, *words: str, private: bool = True) -> bool:
        """Return False if there is no such hook."""
        if not self._git.may_have_hook(name):
            return False
        env = self._env if private else {}
        result = self._git.attempt("hook", "run", "--ignore-missing", name, "--", *words, env=env)
        if result.code:
            raise GitError(f"the {name} hook rejected it: {result.cause}")
        return True

    def _build(self, parent: str | None, entries: Entries, signing: list[str]) -> str:
        """The commit; empty if `parent` already has these entries."""
        if self._built != (parent, entries):
            self._start_from(parent)
            self._put(entries)
        self._built = None
        tree = self._git.run("write-tree", env=self._env).text
        if tree == self._git.object_id(f"{parent}^{{tree}}") if parent else not any(entries.values()):
            return ""
        parents = ["-p", parent] if parent else []
        result = self._git.attempt("commit-tree", *signing, *parents, "-F", str(self._message), tree)
        if result.code:
            raise GitError(f"git commit failed: {result.cause}")
        return result.text

    def _stage(self, entries: Entries) -> None:
        """Put these entries in the real index, unless someone changes it first; then start again from theirs."""
        for _ in range(_SWAP_ATTEMPTS):
            copied = _identity(self._index)
            self._copy_index(self._private)
            self._put(entries)
            # Without their times and sizes, plumbing commands would take the files for modified.
            present = [literal(path) for path, entry in entries.items() if entry]
            if present:
                self._git.attempt("add", "--refresh", "--", *present, env=self._env)
            if self._replace_index(copied):
                return
        # It changes faster than a copy is made, or there are no hard links, so git does the work under the lock.
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while (result := self._git.attempt("update-index", "-z", "--index-info", data=self._listing(entries))).code:
            if ".lock" not in result.errors or time.monotonic() > deadline:
                raise GitError(f"git update-index failed: {result.cause}")
            time.sleep(0.02)

    def _replace_index(self, copied: tuple[int, ...]) -> bool:
        lock = self._index.with_name("index.lock")
        # Flushed now, or the file system would do it during the rename; kept open, or it would free the old one then.
        with open(self._private, "rb") as new, contextlib.ExitStack() as stack:
            os.fsync(new.fileno())
            if copied:
                stack.enter_context(open(self._index, "rb"))
            if _identity(self._index) != copied:
                return False
            try:
                os.link(self._private, lock)  # A link, so that a lock which a kill leaves is known to be ours.
            except OSError:
                time.sleep(0.05)
                return False
            try:
                if _identity(self._index) == copied:
                    os.replace(lock, self._index)
                    self._staged = _identity(new.fileno())
                    return True
            except OSError:
                pass
            lock.unlink()
            return False
