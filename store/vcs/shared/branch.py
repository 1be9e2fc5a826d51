"""A branch of small files that many clones change by compare and swap: `aitask-locks` and `aitask-ids`."""

import contextlib
import os
import random
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ...errors import Refused
from ...files import exclusive
from ...git import GitError, literal, network_timeout, one_step
from ...project import Project
from ...records import RecordKind
from ..history.objects import contents, listing

_RETRY_SECONDS = 60
# The new content of some files; None removes one.
BranchEdit = Mapping[str, bytes | None]


@dataclass(frozen=True, slots=True)
class Tip:
    commit: str | None  # None when there is no such branch.
    shared: bool = False  # Whether this is origin's branch.
    seen_at: float | None = None  # When origin last answered.
    cached: bool = False  # There is an origin, and it was not asked just now, or did not answer.
    error: str = ""
    unknown: bool = False  # Origin's branch, if it has one, is not in this clone.


@dataclass(frozen=True, slots=True)
class _Seen:
    """What origin said of the branch when it last answered."""

    commit: str | None = None
    at: float | None = None
    tracked: str | None = None  # A tracking branch that origin's answer showed to be out of date.


_SEEN = RecordKind(_Seen, "origin's last answer", is_cache=True)


class SharedBranch:
    def __init__(self, project: Project, name: str, *, by_url: bool = False) -> None:
        """A push `by_url` leaves the remote-tracking ref alone, which another tool may be reading."""
        self._git = project.git
        self._by_url = by_url
        self._name = name
        self._ref = f"refs/heads/{name}"
        self._seen = project.state / f"{name}.json"
        self._mutex = project.state / f"{name}.lock"

    @property
    def _tracking(self) -> str:
        return f"refs/remotes/{self._git.remote()}/{self._name}"

    @one_step()
    def last_known(self, error: str = "") -> Tip:
        """The tip, without asking origin."""
        if not (remote := self._git.remote()):
            return Tip(self._git.ref_tip(self._ref))
        seen = _SEEN.read(self._seen) or _Seen()
        commit = self._git.commit_id(seen.commit) if seen.commit else None
        # A `git fetch` since origin last answered may know better.
        tracked = self._git.commit_id(f"refs/remotes/{remote}/{self._name}")
        fetched = tracked and tracked not in (commit, seen.tracked)
        if tracked and fetched and (not commit or self._git.is_ancestor(commit, tracked)):
            commit = tracked
        if commit or seen.commit:
            return Tip(commit, True, seen.at, True, error, unknown=not commit)
        return Tip(self._git.ref_tip(self._ref), False, seen.at, True, error, unknown=bool(error) and seen.at is None)

    def current(self) -> Tip:
        """The tip as origin has it now; the last known one, with the cause, if origin does not answer."""
        if not self._git.has_origin():
            return Tip(self._git.ref_tip(self._ref))
        try:
            commit = self._git.origin_tip(self._name)
        except GitError as error:
            return self.last_known(str(error))
        self._remember(commit)
        return Tip(commit or self._git.ref_tip(self._ref), commit is not None, time.time())

    def _remember(self, commit: str | None) -> None:
        with contextlib.suppress(Refused):
            # A tracking branch outlives the branch on origin, and must then count for nothing.
            tracked = None if commit else self._git.commit_id(self._tracking)
            _SEEN.write(self._seen, _Seen(commit, time.time(), tracked))

    def _require_reachable(self, tip: Tip) -> None:
        if tip.shared and tip.error:
            raise Refused(f"origin holds {self._name} and cannot be reached ({tip.error}): check the network")
        # In a clone of every branch, the lack of a tracking branch says that origin had none.
        if tip.unknown and "refs/heads/*" not in self._fetch_rules():
            raise Refused(f"origin may hold {self._name} and cannot be reached ({tip.error}): check the network")

    def _fetch_rules(self) -> str:
        return " ".join(self._git.settings.get(f"remote.{self._git.remote()}.fetch", []))

    def last_subject(self, name: str) -> str:
        """Return the subject of the last known commit that changed this file."""
        tip = self.last_known().commit
        return self._git.attempt("log", "-1", "--format=%s", tip, "--", literal(name)).text if tip else ""

    def last_content(self, name: str) -> bytes:
        """Return what this file last held, also if a later commit has dropped it."""
        tip = self.last_known().commit
        search = ("log", "-1", "--format=%H", "--diff-filter=AM")
        commit = self._git.attempt(*search, tip, "--", literal(name)).text if tip else ""
        return self._git.attempt("cat-file", "blob", f"{commit}:{name}").data if commit else b""

    def _entries(self, commit: str | None) -> dict[str, str]:
        """Return each name with its mode, kind and id, as `git mktree` takes them."""
        rows = listing(self._git, commit) if commit else ()
        return {name: f"{mode} {entry.shape} {entry.id}" for name, mode, entry in rows}

    def files(self, commit: str | None, suffix: str) -> dict[str, bytes]:
        entries = self._entries(commit).items()
        blobs = {name: entry.split()[2] for name, entry in entries if name.endswith(suffix) and " blob " in entry}
        return dict(zip(blobs, contents(self._git, blobs.values()), strict=True))

    @one_step()
    def change(self, suffix: str, decide: Callable[[dict[str, bytes]], BranchEdit], subject: str) -> None:
        """Commit what `decide` makes of the files. If another writer was faster, read and decide again."""
        with exclusive(self._mutex):
            deadline = time.monotonic() + _RETRY_SECONDS
            failure, failed_on = "", None
            while True:
                tip = self.current()
                self._require_reachable(tip)
                # A failure that no other writer explains is a real one, such as a rejecting hook.
                if failure and (failed_on == (tip.commit, True) or time.monotonic() > deadline):
                    raise Refused(f"{self._name} could not be changed: {failure}")
                edit = decide(self.files(tip.commit, suffix))
                if not edit:
                    return
                failure = self._swap(tip, self._commit(tip.commit, edit, subject))
                if not failure:
                    return
                failed_on = (tip.commit, failed_on is not None and failed_on[0] == tip.commit)
                time.sleep(random.uniform(0.02, 0.15))

    def _commit(self, parent: str | None, edit: BranchEdit, subject: str) -> str:
        entries = self._entries(parent)
        for name, data in edit.items():
            entries.pop(name, None)
            if data is not None:
                entries[name] = "100644 blob " + self._git.run("hash-object", "-w", "--stdin", data=data).text
        listing = os.fsencode("".join(f"{entry}\t{name}\0" for name, entry in entries.items()))
        tree = self._git.run("mktree", "-z", data=listing).text
        # Without the nonce, two clones could make the very same commit, and both pushes would succeed.
        message = f"{subject}\n\nNonce: {os.urandom(8).hex()}"
        return self._git.text("commit-tree", "--no-gpg-sign", "-m", message, *(["-p", parent] if parent else []), tree)

    def _swap(self, tip: Tip, commit: str) -> str:
        """Move the branch to `commit` if it is still at `tip`; otherwise say why not."""
        if not tip.shared:
            result = self._git.attempt("update-ref", self._ref, commit, tip.commit or "")
            return result.cause if result.code else ""
        # The user's pre-push hook is about code, and may run a whole test suite.
        alone = ("--no-verify", "--no-follow-tags", "--recurse-submodules=no")
        result = self._git.attempt(
            "push", *alone, self._destination(), f"{commit}:{self._ref}", timeout=network_timeout()
        )
        if result.code:
            return result.cause
        self._remember(commit)
        return ""

    def _destination(self) -> str:
        remote = self._git.remote()
        return self._git.text("remote", "get-url", "--push", remote) if self._by_url else remote

    def publish(self, first: BranchEdit) -> bool:
        """Put the local branch on origin, starting it with `first` if need be. False if origin has one."""
        if not self._git.has_origin():
            raise Refused("there is no remote named origin: add one with `git remote add origin URL`")
        with exclusive(self._mutex):
            tip = self.current()
            if tip.error:
                raise Refused(f"origin cannot be reached ({tip.error}): check the network")
            if tip.shared:
                return False
            commit = tip.commit or self._commit(None, first, f"ait: Start {self._name}")
            if failure := self._swap(Tip(None, shared=True), commit):
                raise Refused(f"{self._name} could not be pushed: {failure}")
            return True
