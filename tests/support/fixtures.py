import pytest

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
