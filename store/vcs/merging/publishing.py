"""Pushing a task's branch for review."""

import re

from ...errors import Refused
from ...git import Git, GitError
from .merges import HOOK_SECONDS


def fetch_branch(git: Git, branch: str) -> str | None:
    """Return the commit that `branch` has on the remote now, or None if the remote has no such branch."""
    try:
        tip = git.origin_tip(branch)
    except GitError as error:
        raise Refused(f"{git.remote()} cannot be reached ({error}): check the network") from None
    tracking = f"refs/remotes/{git.remote()}/{branch}"
    if tip != git.commit_id(tracking):
        git.attempt("update-ref", *([tracking, tip] if tip else ["-d", tracking]))
    return tip


def replace_branch(git: Git, branch: str, old: str, new: str) -> str:
    """Move the remote's branch from `old` to `new`, where an empty commit means no branch.

    Return the web address that the server printed, if it printed one.
    """
    ref, remote = f"refs/heads/{branch}", git.remote()
    options = ("--no-follow-tags", "--recurse-submodules=no", f"--force-with-lease={ref}:{old}")
    result = git.attempt("push", "--quiet", *options, remote, f"{new}:{ref}", timeout=HOOK_SECONDS)
    if result.code:
        raise Refused(f"{remote} did not take {branch}: {result.cause}")
    printed = re.search(r"^remote:\s+(https?://\S+)\s*$", result.errors, re.M)
    return printed[1] if printed else ""


def remote_address(git: Git) -> str:
    return git.config(f"remote.{git.remote()}.url")


def has_several_remotes(git: Git) -> bool:
    return len(git.text("remote").split()) > 1
