import os

import pytest

from aitboard.workflow.agent import launch, pane_input
from support.scripts import use_agent
from support.shops import LAYOUTS, Shop


@pytest.fixture
def shop(tmp_path):
    return Shop.open(tmp_path / "shop")


@pytest.fixture(params=LAYOUTS)
def any_shop(tmp_path, request):
    return Shop.open(tmp_path / "shop", request.param)


@pytest.fixture
def agent(tmp_path, monkeypatch):
    """A script that writes down each line that is typed to it."""
    return use_agent(monkeypatch, tmp_path)


@pytest.fixture
def holder(monkeypatch):
    """The caller stands for a live process, so it can prove that a lock is its own."""
    monkeypatch.setenv("AIT_AGENT_PID", str(os.getppid()))


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    """A script needs less time than a real agent to show that it has started, or is at its prompt."""
    monkeypatch.setattr(launch, "_GRACE_SECONDS", 0)
    monkeypatch.setattr(pane_input, "_STILL_SECONDS", 0.05)
