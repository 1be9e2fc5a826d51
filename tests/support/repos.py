import json
import os
import subprocess
import sys
from pathlib import Path

from aitboard.store.project import Project
from aitboard.store.snapshot import SnapshotReader
from aitboard.workflow.context import Context

AITBOARD = [sys.executable, "-P", "-m", "aitboard.app.cli"]
EMAIL = "dev@example.com"


class Repo:
    """A real git repository with a backlog."""

    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, *init_options):
        repo = cls(root)
        repo.root.mkdir(parents=True)
        repo.git("init", "-q", "-b", "main", *init_options)
        return repo

    def git(self, *words, cwd=None):
        run = subprocess.run(["git", *map(str, words)], cwd=cwd or self.root, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr
        return run.stdout.removesuffix("\n")

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def commit(self, subject="Change", files=None):
        """Commit everything, after writing `files`; None deletes one."""
        for path, content in (files or {}).items():
            (self.root / path).unlink() if content is None else self.write(path, content)
        self.git("add", "--all")
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        return self.head

    def task(self, id, name="task", body="", **fields):
        """Write a task, with each field's value as raw YAML, and return its path."""
        parent, _, child = str(id).partition("_")
        path = f"aitasks/{f't{parent}/' if child else ''}t{id}_{name}.md"
        lines = "".join(f"{key}: {value}\n" for key, value in {"status": "Ready", **fields}.items())
        self.write(path, f"---\n{lines}---\n{body}\n")
        return path

    def plan(self, id, body, name="task", edits=None):
        parent, _, child = str(id).partition("_")
        path = f"aiplans/{f'p{parent}/' if child else ''}p{id}_{name}.md"
        self.write(path, (f"---\nedits: {json.dumps(edits)}\n---\n" if edits is not None else "") + body + "\n")
        return path

    def profile(self, name="default", **keys):
        self.write(f"aitasks/metadata/profiles/{name}.yaml", "".join(f"{k}: {v}\n" for k, v in keys.items()))

    def add_origin(self):
        origin = self.root.with_name(f"{self.root.name}-origin.git")
        self.git("clone", "-q", "--bare", self.root, origin)
        self.git("remote", "add", "origin", origin)
        self.git("fetch", "-q", "origin")
        return origin

    def clone(self, name, email="other@example.com"):
        """Another clone of this repository's origin."""
        other = Repo(self.root.with_name(name))
        self.git("clone", "-q", self.git("remote", "get-url", "origin"), other.root)
        other.git("config", "user.email", email)
        return other

    def start(self, *words, env=None, cwd=None):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        env = {**os.environ, **(env or {})}
        return subprocess.Popen([*AITBOARD, *map(str, words)], cwd=cwd or self.root, env=env, text=True, **pipes)

    def run(self, *words, code=0, env=None, cwd=None):
        """Run aitboard with no terminal, and check its exit code unless `code` is None."""
        process = self.start(*words, env=env, cwd=cwd)
        output, errors = process.communicate(timeout=180)
        assert code in (None, process.returncode), f"exit {process.returncode}\n{output}\n{errors}"
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    def json(self, *words, **options):
        return json.loads(self.run(*words, "--json", **options).stdout)

    @property
    def project(self):
        return Project.find(self.root)

    def context(self, profile=None):
        return Context(SnapshotReader(self.project, profile))

    def snapshot(self, profile=None):
        return SnapshotReader(self.project, profile).read()
