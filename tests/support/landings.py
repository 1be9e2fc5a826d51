"""Steps that the tests of landing, aborting and restoring share."""

import os

from aitboard.workflow.worktree.setup import prepare_worktree
from support.askers import Scripted
from support.repos import Repo
from support.scripts import script
from support.shops import AUTH

BRANCH = "aitask/t1_task"


def work_on(shop, id=1, files=None):
    """Claim a task, commit something in its worktree, and return that worktree."""
    shop.claim(id=id)
    shop.worktree(id).commit(f"Retry (t{id})", files or {AUTH: "retry\n"})
    return shop.worktree(id)


def set_up(shop, id=1):
    shop.asker = Scripted()
    return Repo(prepare_worktree(shop.context(), shop.asker, shop.snapshot().backlog.require(str(id))))


def add_submodule(shop, monkeypatch, path="vendor/kit"):
    """Give the project a submodule with one file, and return its upstream repository."""
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'protocol.file.allow=always'")
    kit = Repo.create(shop.root.with_name("kit"))
    kit.commit("Start", {"kit.txt": "one\n"})
    shop.git("submodule", "-q", "add", kit.root, path)
    shop.commit("Add the kit")
    return kit


def sparse_file(path, megabytes):
    with open(path, "wb") as file:
        file.truncate(megabytes * 1_000_000)


def subjects(repo, span):
    return repo.git("log", "--reverse", "--format=%s", span).splitlines()


class Forge:
    """A remote for pull requests, a colleague's clone of it, and a script that stands in for `gh` and `glab`."""

    ADDRESS = "https://example.com/team/shop/pull/7"

    def __init__(self, shop, monkeypatch):
        shop.use_profile(create_worktree="true", land_by="pull_request")
        self.bare = Repo(shop.add_origin())
        self._clone = shop.clone("colleague")
        self._tools = shop.root.with_name("tools")
        self.tool(f"echo {self.ADDRESS}")
        monkeypatch.setenv("PATH", str(self._tools), prepend=os.pathsep)

    def tool(self, body):
        for name in ("gh", "glab"):
            script(self._tools / name, f'echo "$@" | head -1 >> {self._tools}/calls\n{body}')

    def calls(self):
        return (self._tools / "calls").read_text().splitlines() if (self._tools / "calls").exists() else []

    def hook(self, body):
        script(self.bare.root / "hooks/pre-receive", body)

    def _switch(self, branch):
        self._clone.git("fetch", "-q")
        self._clone.git("switch", "-q", "--detach", f"origin/{branch}")

    def commit(self, subject, files, branch="main"):
        self._switch(branch)
        commit = self._clone.commit(subject, files)
        self._clone.git("push", "-q", "origin", f"HEAD:{branch}")
        return commit

    def merge(self, *, squash):
        """Merge the first task's pull request, and delete its branch."""
        self._switch("main")
        self._clone.git("merge", "-q", "--no-commit", "--squash" if squash else "--no-ff", f"origin/{BRANCH}")
        self._clone.commit("Work (#7)")
        self._clone.git("push", "-q", "origin", "HEAD:main", f":{BRANCH}")
