"""Run records that cannot be used get a clear message."""

import json

import pytest

from support.shops import Shop


@pytest.fixture
def shop(tmp_path):
    shop = Shop.open(tmp_path / "shop")
    shop.claim()
    return shop


def rewrite(shop, without="", **values):
    path = shop.project.state / "runs/1.json"
    record = json.loads(path.read_text()) | values
    record.pop(without, None)
    path.write_text(json.dumps(record))
    return path


def test_a_record_of_another_format_is_named_and_never_overwritten(shop):
    path = rewrite(shop, format=7)
    before = path.read_text()
    for words in (("recover",), ("abort", 1, "--yes")):
        assert "has format 7" in shop.cli(*words, code=1).stderr
    assert "has format 7" in shop.cli("ls").stderr
    assert path.read_text() == before


@pytest.mark.parametrize("answer", ["--finish", "--undo"])
@pytest.mark.parametrize("step", ["approve", "land", "archive", "release"])
def test_a_step_that_lacks_a_key_is_refused_by_name(shop, step, answer):
    rewrite(shop, step=step, detail={})
    message = shop.refusal("recover", answer)
    assert "runs/1.json" in message and f"its {step} step, Object missing required field" in message


def test_a_step_with_a_wrong_value_is_refused_by_name(shop):
    rewrite(shop, step="release", detail={"path": 3, "lines": {}, "lock": {}})
    assert "$.path" in shop.refusal("recover", "--finish")


def test_a_record_that_lacks_a_key_is_named(shop):
    rewrite(shop, without="task")
    assert "missing required field `task`" in shop.cli("recover", code=1).stderr
