"""The one way that git is run: with a time limit, no prompts, no optional locks and literal paths."""

import contextlib
import os
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from .errors import Refused
from .runner import NOWHERE, PIPE, ProgramTimedOut, Result, collect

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


@dataclass(frozen=True, slots=True)
class Git:
    folder: Path

    def attempt(
        self, *words: str, data: bytes | None = None, timeout: float = 0, env: Mapping[str, str] | None = None
    ) -> Result:
        """Run git and return whatever it said. Only a failure to run, or to finish in time, raises."""
        timeout = timeout or local_timeout()
        if any("\0" in word for word in words):
            raise GitError(f"git {words[0]} cannot be given a NUL byte")
        # GitPython can add to the environment, but not take from it.
        unset = [f"-u{name}" for name in _MISLEADING if name in os.environ and name not in (env or {})]
        # With -C, because GitPython falls back to the current folder when it cannot enter its own.
        handle = _command_class()("/").execute(
            [*(["env", *unset] if unset else []), "git", "-C", str(self.folder), *_SETTINGS, *words],
            as_process=True,
            istream=NOWHERE if data is None else PIPE,
            env={**_QUIET, **(env or {})},
            start_new_session=True,  # With no terminal, a password prompt fails instead of hanging the board.
        )
        try:
            return collect(handle.proc, f"git {words[0]}", timeout, data)
        except ProgramTimedOut as error:
            raise GitError(str(error)) from None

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
        result = self.attempt("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")
        if result.code > 1:
            raise GitError(f"git rev-parse failed: {result.cause}")
        return result.text if result.code == 0 else None

    def ref_tip(self, ref: str) -> str | None:
        """The commit at a full ref name. Unlike `commit_id`, it tells a damaged ref from one that is absent."""
        result = self.run("for-each-ref", "--format=%(objectname) %(objecttype) %(refname)", ref)
        rows = (line.split(" ") for line in result.text.split("\n"))
        id, kind, _ = next((row for row in rows if row[-1] == ref), (None, "commit", ref))
        if kind != "commit" or f"broken ref {ref}\n" in result.errors:
            raise GitError(f"{ref} is damaged: it names no commit")
        return id

    def branch(self) -> str:
        """The branch that is checked out; empty when HEAD is detached."""
        return self.attempt("symbolic-ref", "--quiet", "HEAD").text.removeprefix("refs/heads/")

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.succeeds("merge-base", "--is-ancestor", older, newer)

    def exclude(self, pattern: str, example: str) -> None:
        """Keep a folder of ours out of `git status`, without touching any committed file."""
        if not self.succeeds("check-ignore", "--quiet", "--no-index", example):
            path = self.folder / self.text("rev-parse", "--git-path", "info/exclude")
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
        wanted = r"^(remote\..*\.url|branch\..*\.remote|checkout\.defaultremote|remote\.pushdefault)$"
        rows = [row.partition("\n") for row in self.attempt("config", "-z", "--get-regexp", wanted).text.split("\0")]
        names = [key[len("remote.") : -len(".url")] for key, _, _ in rows if key.endswith(".url")]
        preferred = [value for key, _, value in rows if key in ("checkout.defaultremote", "remote.pushdefault")]
        tracked = Counter(value for key, _, value in rows if key.startswith("branch."))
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
        return self.attempt("config", "--get", key).text

    def origin_tip(self, branch: str) -> str | None:
        """The commit that `branch` has on the remote, fetched. No ref moves, so no other fetch can fail on a lock."""
        ref, remote = f"refs/heads/{branch}", self.remote() or "origin"
        listing = self.run("ls-remote", remote, ref, timeout=network_timeout()).text
        commit = next((line.split()[0] for line in listing.split("\n") if line.endswith(f"\t{ref}")), None)
        if commit and not self.commit_id(commit):
            quietly = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")
            self.run("fetch", *quietly, "--refmap=", remote, ref, timeout=4 * network_timeout())
        return commit

    def unfinished_operation(self) -> str:
        """`rebase`, `merge` and so on, while one is under way in this working tree."""
        folder = Path(self.text("rev-parse", "--absolute-git-dir"))
        for mark, name in {"rebase-merge": "rebase", "rebase-apply": "rebase", "MERGE_HEAD": "merge"}.items():
            if (folder / mark).exists():
                return name
        # These two are refs, and a reftable keeps no file for them.
        answers = self.run("cat-file", "--batch-check=%(objecttype)", data=b"CHERRY_PICK_HEAD\nREVERT_HEAD\n").text
        for answer, name in zip(answers.split("\n"), ("cherry-pick", "revert"), strict=True):
            if answer == "commit":
                return name
        # Between two commits of a series, only the list of those to come is left.
        return "cherry-pick or revert" if (folder / "sequencer" / "todo").exists() else ""
