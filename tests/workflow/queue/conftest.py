import pytest

from support.queue_agent import QueueAgent


@pytest.fixture
def worker(tmp_path, monkeypatch):
    agent = QueueAgent(tmp_path)
    for name, value in agent.env.items():
        monkeypatch.setenv(name, value)
    return agent
