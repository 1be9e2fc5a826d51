"""These tests start the real agent programs, so they exist only under run.sh, which cuts them off from the network."""

import os
import socket

import pytest

collect_ignore_glob = [] if "REAL_AGENTS" in os.environ else ["test_*.py"]


@pytest.fixture(params=["claude", "codex", "opencode", "gemini"])
def real(request, tmp_path, monkeypatch, tmux):
    """One real program with a fresh home, a project, and the scripted model."""
    from agents.sessions import Session

    if [name for _, name in socket.if_nameindex() if _is_up(name)] != ["lo"]:
        pytest.exit("The real agent programs run only where loopback is the only network: use `make test-agents`.", 1)
    session = Session(request.param, tmp_path, monkeypatch, tmux)
    yield session
    session.close()


def _is_up(interface):
    import psutil

    return psutil.net_if_stats()[interface].isup
