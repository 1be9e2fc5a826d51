import copy
import os
import shutil

import pytest

from aitboard.workflow.agent import launch, pane_input
from support.scripts import use_agent
from support.shops import LAYOUTS, Shop

_MODEL = []  # The first plain shop that a test asks for. Every test gets a copy of it.


@pytest.fixture
def shop(tmp_path, tmp_path_factory):
    if not _MODEL:
        _MODEL.append(Shop.open(tmp_path_factory.mktemp("model") / "shop"))
    made = copy.copy(_MODEL[0])
    made.root = shutil.copytree(made.root, tmp_path / "shop", copy_function=shutil.copy)
    made.git("update-index", "--refresh")
    return made


@pytest.fixture(params=LAYOUTS)
def any_shop(tmp_path, request):
    return request.getfixturevalue("shop") if request.param == "plain" else Shop.open(tmp_path / "shop", request.param)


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
