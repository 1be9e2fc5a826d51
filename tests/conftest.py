import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support.repos import EMAIL, Repo
from support.terminals import TmuxServer

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    (folder / "template/hooks").mkdir(parents=True)
    (folder / "template/info").mkdir()
    (folder / "template/info/exclude").touch()
    (folder / ".gitconfig").write_text(
        f"[user]\nname = Dev\nemail = {EMAIL}\n[init]\ndefaultBranch = main\ntemplateDir = {folder}/template\n"
        # Git would start a process to tidy up after each commit, fetch and push, and wait for the disk.
        "[maintenance]\nauto = false\n[receive]\nautoGc = false\n[core]\nfsync = none\n"
    )
    # Agents that are really installed are shadowed, so that no test can start one.
    for agent in ("claude", "codex", "opencode", "gemini"):
        if shutil.which(agent):
            (folder / agent).write_text("#!/bin/sh\necho 'no test starts a real agent' >&2\nexit 1\n")
            (folder / agent).chmod(0o755)
    return folder


@pytest.fixture(autouse=True)
def tmux(home, monkeypatch):
    """Every test has its own home, git identity and tmux socket. The server starts only if something uses it."""
    for name in list(os.environ):
        if name.startswith(("GIT_", "TMUX", "AITBOARD_", "AIT_", "XDG_")) or name in ("NO_COLOR", "VISUAL", "EDITOR"):
            monkeypatch.delenv(name)
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="tmux-") as folder:
        server = TmuxServer(Path(folder, "socket"))
        monkeypatch.setattr(os, "fsync", lambda handle: None)  # No test cuts the power.
        monkeypatch.setenv("HOME", str(home))
        monkeypatch.setenv("PATH", str(home), prepend=os.pathsep)
        monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        monkeypatch.setenv("TMUX_TMPDIR", folder)
        monkeypatch.setenv("AITBOARD_TMUX_SOCKET", server.socket)
        yield server
        if os.path.exists(server.socket):
            monkeypatch.undo()
            server.stop()


@pytest.fixture
def repo(tmp_path):
    """A repository with one commit."""
    made = Repo.create(tmp_path / "shop")
    made.commit("Start", {"README.md": "A shop.\n"})
    return made
