"""Where a pull request and its branch go, and pushing that branch."""

import re
from dataclasses import dataclass

from ...errors import Refused
from ...forges.addresses import Repository, repository_at
from ...git import Git, GitError
from .merges import HOOK_SECONDS


@dataclass(frozen=True, slots=True)
class Route:
    """Two remotes, which are one and the same unless the user works in a fork."""

    git: Git
    upstream: str  # It has the base, and gets the pull request.
    fork: str  # It gets the branch.

    def base_ref(self, base: str) -> str:
        return f"refs/remotes/{self.upstream}/{base}"

    def pushed_ref(self, branch: str) -> str:
        return f"refs/remotes/{self.fork}/{branch}"

    @property
    def upstream_url(self) -> str:
        return self.git.config(f"remote.{self.upstream}.url")

    @property
    def fork_url(self) -> str:
        return self.git.config(f"remote.{self.fork}.pushurl") or self.git.config(f"remote.{self.fork}.url")

    def fetch_base(self, base: str) -> str | None:
        """Return the commit that the base has upstream now, or None if there is no such branch."""
        return self._fetch(self.upstream, f"refs/heads/{base}", self.base_ref(base))

    def fetch_pushed(self, branch: str) -> str | None:
        source = self.git.config(f"remote.{self.fork}.pushurl") or self.fork
        return self._fetch(source, f"refs/heads/{branch}", self.pushed_ref(branch))

    def fetch_upstream(self, ref: str) -> str | None:
        """Fetch a ref that is no branch, such as the one in which a host keeps a pull request's last commit."""
        return self._fetch(self.upstream, ref, "")

    def _fetch(self, source: str, ref: str, tracking: str) -> str | None:
        try:
            tip = self.git.remote_tip(source, ref)
        except GitError as error:
            name = self.upstream if source == self.upstream else self.fork
            raise Refused(f"{name} cannot be reached ({error}): check the network") from None
        if tracking and tip != self.git.commit_id(tracking):
            self.git.attempt("update-ref", *([tracking, tip] if tip else ["-d", tracking]))
        return tip

    def push(self, branch: str, old: str, new: str) -> str:
        """Move the fork's branch from `old` to `new`, where an empty commit means no branch.

        Return the web address that the server printed, if it printed one.
        """
        ref = f"refs/heads/{branch}"
        options = ("--no-follow-tags", "--recurse-submodules=no", f"--force-with-lease={ref}:{old}")
        result = self.git.attempt("push", "--quiet", *options, self.fork, f"{new}:{ref}", timeout=HOOK_SECONDS)
        if result.code:
            raise Refused(f"{self.fork} did not take {branch}: {result.cause}")
        printed = re.search(r"^remote:\s+(https?://[!-~]+)\s*$", result.errors, re.M)
        return printed[1] if printed else ""


def route_for(git: Git, base: str) -> Route:
    """Read the route from git's settings: the branch goes where `git push` would send it, if they say where."""
    remotes = [named[1] for key in git.settings if (named := re.fullmatch(r"remote\.([^-].*)\.url", key))]

    def first(*names: str) -> str:
        return next((name for name in names if name in remotes), git.remote())

    def repository(remote: str) -> Repository | None:
        return repository_at(git.config(f"remote.{remote}.url"))

    fork = first(git.config(f"branch.{base}.pushRemote"), git.config("remote.pushDefault"))
    # `gh repo set-default` and its like in glab leave this mark.
    chosen = [
        name for name in remotes for tool in ("gh", "glab") if git.config(f"remote.{name}.{tool}-resolved") == "base"
    ]
    tracked, ours, theirs = git.config(f"branch.{base}.remote"), repository(fork), repository("upstream")
    # A remote named upstream may as well be a template, or a project on another host that this one only follows.
    is_parent = ours and theirs and (ours.host, ours.name) == (theirs.host, theirs.name)
    return Route(git, first(*chosen, "" if tracked == fork else tracked, "upstream" if is_parent else ""), fork)


def recorded_route(git: Git, upstream: str, fork: str) -> Route:
    """A record that names no remotes was written when every pull request used the remote that the team shares."""
    return Route(git, upstream or git.remote(), fork or git.remote())
