"""The one way that git is run: with a time limit, no prompts, no optional locks and literal paths.

Inside `one_step`, a checkout's settings are read once, and one process answers every question about refs and objects.
"""

import contextlib
import os
import re
import threading
import time
from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from . import git_objects
from .errors import Refused
from .git_objects import GitObject, ObjectReader
from .runner import NOWHERE, PIPE, Child, ProgramError, Result, collect

_QUIET = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "GIT_EDITOR": "true", "GIT_MERGE_AUTOEDIT": "no"}
# A porcelain diff refreshes the index, and so locks it, whatever GIT_OPTIONAL_LOCKS says.
_SETTINGS = ("-c", "core.quotePath=false", "-c", "diff.autoRefreshIndex=false", "-c", "log.showSignature=false")
# Git sets the first four for its hooks; inherited, they would point every call at that one checkout.
_MISLEADING = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_DIFF_OPTS"),
    *(f"GIT_{kind}_PATHSPECS" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")),
)
PLAIN_DIFF = ("--no-color", "--no-ext-diff", "--no-textconv")


class GitError(Refused):
    pass


def literal(path: str) -> str:
    """A pathspec for exactly this path. GIT_LITERAL_PATHSPECS would reach the user's hooks too."""
    return f":(literal){path}"


def network_timeout() -> float:
    return seconds_from("AITBOARD_NETWORK_TIMEOUT", 15)


def local_timeout() -> float:
    return seconds_from("AITBOARD_GIT_TIMEOUT", 60)


def seconds_from(variable: str, default: float) -> float:
    with contextlib.suppress(ValueError):
        if 0 < (seconds := float(os.environ.get(variable) or default)) <= 86400:
            return seconds
    raise Refused(f"{variable} must be a number of seconds, above 0 and at most 86400")


@cache
def _command_class() -> Any:
    try:
        from git.cmd import Git as Command
    except ImportError:
        raise GitError("git was not found: install it, or put it on PATH") from None
    return Command


@dataclass(slots=True)
class _Facts:
    """What a step has learned of one checkout."""

    settings: dict[str, list[str]] | None = None
    reader: ObjectReader | None = None
    sound_refs: set[str] = field(default_factory=set[str])  # Refs that were absent, and not just damaged.


@dataclass(slots=True)
class _StepFacts:
    by_checkout: dict[tuple[Path, object], _Facts] = field(default_factory=dict[tuple[Path, object], _Facts])
    is_over: bool = False  # A thread that was left behind may still hold it.
    mutex: "threading.RLock" = field(default_factory=threading.RLock)


_step: ContextVar[_StepFacts | None] = ContextVar("step", default=None)


@contextlib.contextmanager
def one_step() -> Generator[_StepFacts]:
    """Keep repository facts for the length of this block or function. A step inside a step is a part of it."""
    if (outer := _step.get()) and not outer.is_over:
        yield outer
        return
    token = _step.set(step := _StepFacts())
    try:
        yield step
    finally:
        _step.reset(token)
        step.is_over = True
        for facts in list(step.by_checkout.values()):
            if facts.reader:
                facts.reader.close()


def git_folder(folder: Path) -> Path:
    """Return the folder in which git keeps the index and the HEAD of this checkout."""
    pointer = folder / ".git"
    if pointer.is_dir():
        return pointer
    return (folder / os.fsdecode(pointer.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")).resolve()


@dataclass(frozen=True, slots=True)
class Git:
    folder: Path

    def attempt(
        self, *words: str, data: bytes | None = None, timeout: float = 0, env: Mapping[str, str] | None = None
    ) -> Result:
        """Run git and return whatever it said. Only a failure to run, or to finish in time, raises."""
        timeout = timeout or local_timeout()
        child = self._start(words, env, fed=data is not None)
        try:
            return collect(child, f"git {words[0]}", timeout, data)
        except ProgramError as error:
            raise GitError(str(error)) from None

    def _start(self, words: Sequence[str], env: Mapping[str, str] | None, *, fed: bool) -> Child:
        if any("\0" in word for word in words):
            raise GitError(f"git {words[0]} cannot be given a NUL byte")
        # GitPython can add to the environment, but not take from it.
        unset = [f"-u{name}" for name in _MISLEADING if name in os.environ and name not in (env or {})]
        # With -C, because GitPython falls back to the current folder when it cannot enter its own.
        handle = _command_class()("/").execute(
            [*(["env", *unset] if unset else []), "git", "-C", str(self.folder), *_SETTINGS, *words],
            as_process=True,
            istream=PIPE if fed else NOWHERE,
            env={**_QUIET, **(env or {})},
            start_new_session=True,  # With no terminal, a password prompt fails instead of hanging the board.
        )
        child, handle.proc = handle.proc, None  # GitPython would end the process when its handle goes.
        return child

    def _facts(self, step: _StepFacts) -> _Facts:
        """A change to the checkout's own settings, or a new worktree in its place, makes what was learned void."""
        pointer, version = self.folder / ".git", None
        with contextlib.suppress(OSError):
            status = (pointer / "config" if pointer.is_dir() else pointer).stat()
            version = status.st_ino, status.st_mtime_ns, status.st_size
        return step.by_checkout.setdefault((self.folder, version), _Facts())

    def objects(self, names: Sequence[str], *, contents: bool = False) -> list[GitObject | None]:
        """Return the object that each name stands for, such as `HEAD` or `COMMIT:PATH`, or None if there is none."""
        if not names:
            return []
        with one_step() as step:
            with step.mutex:
                facts = self._facts(step)
                if not (facts.reader and facts.reader.is_open):
                    facts.reader = ObjectReader(self._start(git_objects.WORDS, None, fed=True))
            try:
                return facts.reader.ask(names, contents, local_timeout())
            except ProgramError as error:
                raise GitError(str(error)) from None

    def object_id(self, name: str) -> str | None:
        (found,) = self.objects([name])
        return found and found.id

    @property
    def settings(self) -> Mapping[str, list[str]]:
        """Every value of each of git's settings, by its key as git lists it: lower case, but for the middle part."""
        with one_step() as step:
            if (facts := self._facts(step)).settings is None:
                found: dict[str, list[str]] = {}
                for row in self.attempt("config", "-z", "--list").text.split("\0"):
                    key, has_value, value = row.partition("\n")
                    found.setdefault(key, []).append(value if has_value else "true")
                facts.settings = found
            return facts.settings

    @property
    def own_folder(self) -> Path:
        """Like `git_folder`, but this folder need not be the top of a checkout."""
        is_top = (self.folder / ".git").exists()
        return git_folder(self.folder) if is_top else Path(self.text("rev-parse", "--absolute-git-dir"))

    @property
    def shared_folder(self) -> Path:
        """The folder in which git keeps what all worktrees have in common."""
        own = self.own_folder
        return own / os.fsdecode((own / "commondir").read_bytes()).rstrip() if (own / "commondir").exists() else own

    def may_have_hook(self, name: str) -> bool:
        """Return False where it is certain that git would run nothing for this hook."""
        elsewhere = any(key.startswith(("core.hookspath", "hook.")) for key in self.settings)
        return elsewhere or (self.shared_folder / "hooks" / name).exists()

    def run(
        self, *words: str, data: bytes | None = None, timeout: float = 0, env: Mapping[str, str] | None = None
    ) -> Result:
        result = self.attempt(*words, data=data, timeout=timeout, env=env)
        if result.code:
            raise GitError(f"git {words[0]} failed: {result.cause}")
        return result

    def patiently(self, *words: str, timeout: float = 0) -> Result:
        """Run a command that needs the index, waiting a few seconds for whoever else has it."""
        deadline = time.monotonic() + 5
        while (result := self.attempt(*words, timeout=timeout)).code:
            if ".lock" not in result.errors or time.monotonic() > deadline:
                raise GitError(f"git {words[0]} failed: {result.cause}")
            time.sleep(0.1)
        return result

    def text(self, *words: str) -> str:
        return self.run(*words).text

    def fields(self, *words: str) -> list[str]:
        """The output of a command that was given -z."""
        return os.fsdecode(self.run(*words).data).split("\0")[:-1]

    def succeeds(self, *words: str) -> bool:
        return self.attempt(*words).code == 0

    def commit_id(self, name: str) -> str | None:
        return self.object_id(f"{name}^{{commit}}")

    def ref_tip(self, ref: str) -> str | None:
        """The commit at a full ref name. Unlike `commit_id`, it tells a damaged ref from one that is absent."""
        with one_step() as step:
            (found,), sound = self.objects([ref]), self._facts(step).sound_refs
            if found is None and ref not in sound:
                listing = self.run("for-each-ref", "--format=%(objecttype)", ref)
                if f"broken ref {ref}\n" not in listing.errors:
                    sound.add(ref)
            if found.kind != "commit" if found else ref not in sound:
                raise GitError(f"{ref} is damaged: it names no commit")
            return found and found.id

    def branch(self) -> str:
        """The branch that is checked out; empty when HEAD is detached."""
        with contextlib.suppress(OSError, GitError):
            head = os.fsdecode((self.own_folder / "HEAD").read_bytes()).rstrip()
            # A reftable leaves a stand-in in that file.
            if head.startswith("ref: refs/heads/") and not head.endswith("/.invalid"):
                return head.removeprefix("ref: refs/heads/")
        return self.attempt("symbolic-ref", "--quiet", "HEAD").text.removeprefix("refs/heads/")

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.succeeds("merge-base", "--is-ancestor", older, newer)

    def exclude(self, pattern: str, example: str) -> None:
        """Keep a folder of ours out of `git status`, without touching any committed file."""
        if not self.succeeds("check-ignore", "--quiet", "--no-index", example):
            path = self.shared_folder / "info/exclude"
            path.parent.mkdir(exist_ok=True)
            with path.open("ab") as file:
                file.write(os.fsencode(f"\n{pattern}\n"))

    def ignored(self, paths: list[str]) -> set[str]:
        if not paths:
            return set()
        names = os.fsencode("".join(f"./{path}\0" for path in paths))
        listing = self.attempt("check-ignore", "-z", "--stdin", data=names).text
        return {name.removeprefix("./") for name in listing.split("\0") if name}

    def remote(self) -> str:
        """Return the name of the remote that the team shares, or nothing if there is none.

        That is `origin` if it exists, else the one that git's settings prefer, else the one that most branches track.
        """
        rows = [(key, value) for key, values in self.settings.items() for value in values]
        names = [named[1] for key, _ in rows if (named := re.fullmatch(r"remote\.(.+)\.url", key))]
        preferred = [value for key, value in rows if key in ("checkout.defaultremote", "remote.pushdefault")]
        tracked = Counter(value for key, value in rows if re.fullmatch(r"branch\..+\.remote", key))
        ranked = ("origin", *preferred, *(name for name, _ in tracked.most_common()), *names)
        return next((name for name in ranked if name in names and not name.startswith("-")), "")

    def has_origin(self) -> bool:
        return bool(self.remote())

    def branch_tip(self, branch: str) -> str | None:
        """Return the commit of a local branch, or else of the remote's branch as it was last fetched."""
        return self.commit_id(f"refs/heads/{branch}") or self.commit_id(f"refs/remotes/{self.remote()}/{branch}")

    def version(self) -> str:
        return self.text("version")

    def knows_committer(self) -> bool:
        return self.succeeds("var", "GIT_COMMITTER_IDENT")

    def config(self, key: str) -> str:
        """Return the last value of a setting, or nothing if it has none."""
        section, *middle, name = key.split(".")
        return self.settings.get(".".join([section.lower(), *middle, name.lower()]), [""])[-1]

    def origin_tip(self, branch: str) -> str | None:
        return self.remote_tip(self.remote() or "origin", f"refs/heads/{branch}")

    def remote_tip(self, remote: str, ref: str) -> str | None:
        """The commit that `ref` has on the remote, fetched. No ref moves, so no other fetch can fail on a lock."""
        listing = self.run("ls-remote", remote, ref, timeout=network_timeout()).text
        commit = next((line.split()[0] for line in listing.split("\n") if line.endswith(f"\t{ref}")), None)
        if commit and not self.commit_id(commit):
            quietly = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")
            self.run("fetch", *quietly, "--refmap=", remote, ref, timeout=4 * network_timeout())
        return commit

    def unfinished_operation(self) -> str:
        """`rebase`, `merge` and so on, while one is under way in this working tree."""
        folder = self.own_folder
        for mark, name in {"rebase-merge": "rebase", "rebase-apply": "rebase", "MERGE_HEAD": "merge"}.items():
            if (folder / mark).exists():
                return name
        # These two are refs, and a reftable keeps no file for them.
        heads = self.objects(["CHERRY_PICK_HEAD", "REVERT_HEAD"])
        for head, name in zip(heads, ("cherry-pick", "revert"), strict=True):
            if head:
                return name
        # Between two commits of a series, only the list of those to come is left.
        return "cherry-pick or revert" if (folder / "sequencer" / "todo").exists() else ""
