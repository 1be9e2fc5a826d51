"""A small project in either layout, and the steps that many tests take in it."""

import contextlib
import io
import json
import os
import socket
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from aitboard.app.cli.main import main
from aitboard.store.formats import frontmatter
from aitboard.store.processes import Process
from aitboard.store.state.locks import Lock
from aitboard.workflow.agent.panes import ClaimReader
from aitboard.workflow.pick.pick import PickOptions, pick
from support.askers import Scripted
from support.repos import Repo

AUTH, CART = "lib/auth.py", "lib/cart.py"
LAYOUTS = ("plain", "linked")


class Shop(Repo):
    @classmethod
    def open(cls, root, layout="plain", *init_options):
        """Two files of code, and the task t1, which watches one of them."""
        shop = cls.create(root, *init_options)
        shop.first = shop.commit("Start", {AUTH: "one\ntwo\nthree\n", CART: "cart\n"})
        if layout == "linked":
            empty = shop.git("commit-tree", "-m", "Start", shop.git("hash-object", "-w", "-t", "tree", os.devnull))
            shop.git("worktree", "add", "-q", "-b", "aitask-data", ".aitask-data", empty)
            shop.write(".git/info/exclude", "/.aitask-data/\n/aitasks\n/aiplans\n!/aitasks/\n!/aiplans/\n")
            for name in ("aitasks", "aiplans"):
                (shop.root / ".aitask-data" / name).mkdir()
                (shop.root / name).symlink_to(f".aitask-data/{name}")
        shop.watching(1, AUTH)
        shop.save()
        return shop

    def watching(self, id, *paths, **fields):
        watch = {"file_references": f"[{', '.join(paths)}]", "premise_baseline": f"{self.first} @ 2026-01-01 10:00"}
        return self.task(id, body="Retry the login.", **watch | {"updated_at": "2026-01-01 10:00"} | fields)

    @property
    def data(self):
        return Repo((self.root / "aitasks").resolve().parent)

    def save(self):
        self.data.commit("Tasks")

    def go_stale(self):
        return self.commit("Change the login (t9)", {AUTH: f"changed {time.time()}\n"})

    def settings(self, **keys):
        self.write("aitasks/metadata/project_config.yaml", "".join(f"{k}: {json.dumps(v)}\n" for k, v in keys.items()))
        self.save()

    def use_profile(self, **keys):
        self.profile(**keys)
        self.save()

    def share(self):
        origin = self.add_origin()
        self.cli("init", "--shared")
        self.save()
        self.git("push", "-q", "--all", "origin")
        return origin

    def clone(self, name, email="other@example.com"):
        return Shop(super().clone(name, email).root)

    def fields(self, task=1):
        """The front matter of a task, given by id or by path, as it is written."""
        path = task if "/" in str(task) else self.snapshot().backlog.require(str(task)).path
        return dict(line.partition(": ")[::2] for line in frontmatter.split(self.read(path)).yaml.splitlines())

    def status(self, id=1):
        return self.fields(id)["status"]

    def baseline(self, id=1):
        return self.fields(id).get("premise_baseline", "").partition(" ")[0]

    @property
    def locks(self):
        return dict(self.context().locks.read(ask_origin=True).held)

    def lock(self, id=1, email="other@example.com", host=None, process=None):
        lock = Lock(str(id), email, host or socket.gethostname(), time.time(), process or Process())
        self.context().locks.swap(str(id), lambda old: lock, "Lock")

    @property
    def dirt(self):
        return "".join(self.git("status", "--porcelain", cwd=folder) for folder in sorted({self.root, self.data.root}))

    def state(self):
        """Every branch, index and working file, to show that nothing was written."""
        files = (path for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts)
        contents = {path: path.read_bytes() for path in files}
        return self.git("for-each-ref", "refs/heads"), self.git("worktree", "list"), self.dirt, contents

    def pick(self, *answers, id=1, **options):
        self.asker = Scripted(*answers)
        picked = pick(self.context(), self.asker, str(id), PickOptions(**options))
        assert not self.asker.answers, "a question was not asked"
        return picked

    def claim(self, *answers, id=1, **options):
        return self.pick(*answers, id=id, launch=False, **options)

    def do(self, step, *answers, id=1, **options):
        """Run a step of the workflow, such as `approve` or `land`, with these answers."""
        self.asker = Scripted(*answers)
        self.result = step(self.context(), self.asker, str(id), **options)
        assert not self.asker.answers, "a question was not asked"
        return str(self.result)

    def worktree(self, id=1):
        return Repo(self.root / "aiwork" / f"t{id}_task")

    def row(self, id=1):
        return next(claim for claim in ClaimReader().read(self.snapshot()) if claim.task == str(id))

    def cli(self, *words, code=0, input=b""):
        """Run a command in this process, with no terminal."""
        output, errors, exit_code = io.StringIO(), io.StringIO(), 0
        argv = ["aitboard", "--repo", str(self.root), *map(str, words)]
        streams = {"stdin": io.TextIOWrapper(io.BytesIO(input)), "stdout": output, "stderr": errors}
        with mock.patch.multiple(sys, argv=argv, **streams):
            try:
                main()
            except SystemExit as exit:
                exit_code = 1 if isinstance(exit.code, str) else exit.code or 0
                errors.write(f"{exit.code}\n" if isinstance(exit.code, str) else "")
        result = SimpleNamespace(stdout=output.getvalue(), stderr=errors.getvalue())
        assert exit_code == code, f"exit {exit_code}\n{result.stdout}\n{result.stderr}"
        return result

    def cli_json(self, *words, **options):
        return json.loads(self.cli(*words, "--json", **options).stdout)

    def refusal(self, *words, **options):
        """The one line with which a command is refused."""
        (line,) = self.cli(*words, code=1, **options).stderr.splitlines()
        assert "Error:" not in line, "an exception got out"
        return line


def dead_process():
    return Process(os.getpid(), "1", "proc") if Path("/proc/self").exists() else Process(2**22 - 1)


@contextlib.contextmanager
def unchanged(shop):
    before = shop.state()
    yield
    assert shop.state() == before
