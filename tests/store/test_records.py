import json
from dataclasses import dataclass

import pytest

from aitboard.store.formats.file_changes import FileChange
from aitboard.store.records import RecordKind, UnreadableRecord, unreadable_records
from aitboard.store.state import trust
from aitboard.store.state.queue_ledger import LedgerFile
from aitboard.store.state.undo_journal import JournalEntry, UndoJournal


@dataclass(frozen=True)
class Basket:
    owner: str
    items: tuple[str, ...] = ()


BASKET = RecordKind(Basket, "the basket", remedy="Buy a new one")
UNREADABLE = {
    b'{"format": 99, "owner": "a"}': "has format 99.*Upgrade aitboard",
    b'{"format": 1, "owner": 7}': "damaged.*owner.*Buy a new one",
    b'{"format": 1}': "damaged.*owner",
    b'{"format": [], "owner": "a"}': "damaged",
    b'{"format": 1, "own': "damaged",
    b"[]": "damaged",
    b"": "damaged",
    b"\xff\x00\xfe": "damaged",
    b"[" * 100_000: "damaged",
}


def test_a_record_reads_back_as_it_was_written_even_with_a_name_that_is_not_utf8(tmp_path):
    basket = Basket("caf\udce9", ("日本", 'a"b'))
    BASKET.write(tmp_path / "a.json", basket)
    assert BASKET.read(tmp_path / "a.json") == basket
    assert json.loads((tmp_path / "a.json").read_text())["format"] == 1
    assert BASKET.read(tmp_path / "absent.json") is None


@pytest.mark.parametrize("data", UNREADABLE, ids=range(len(UNREADABLE)))
def test_a_record_that_cannot_be_read_is_named_with_its_remedy_and_never_replaced(tmp_path, data):
    (path := tmp_path / "a.json").write_bytes(data)
    for attempt in (lambda: BASKET.read(path), lambda: BASKET.write(path, Basket("b"))):
        with pytest.raises(UnreadableRecord, match=f"the basket .*a.json.*{UNREADABLE[data]}"):
            attempt()
    assert path.read_bytes() == data


@pytest.mark.parametrize("data", UNREADABLE, ids=range(len(UNREADABLE)))
def test_a_cache_that_cannot_be_read_is_made_again(tmp_path, data):
    cache = RecordKind(Basket, "the basket", is_cache=True)
    (path := tmp_path / "a.json").write_bytes(data)
    assert cache.read(path) is None
    cache.write(path, Basket("b"))
    assert cache.read(path) == Basket("b")


def test_an_older_format_is_upgraded_step_by_step():
    upgrades = {1: lambda old: {"person": old["user"]}, 2: lambda old: {"owner": old["person"]}}
    kind = RecordKind(Basket, "the basket", format=3, upgrades=upgrades)
    assert kind.decode(b'{"user": "a"}', "here") == Basket("a")


def test_records_as_the_last_release_wrote_them_still_open(repo):
    repo.write(".git/aitboard/trusted.json", '{"test_command": "make test"}')
    change = '{"path": "a.md", "before": null, "after": "aGk="}'
    repo.write(".git/aitboard/undo/5.json", f'{{"format": 1, "label": "x", "committed": true, "changes": [{change}]}}')
    assert trust.is_trusted(repo.project, "test_command", "make test")
    assert UndoJournal(repo.project).last() == JournalEntry("x", (FileChange("a.md", None, b"hi"),), True)


def test_a_newer_ledger_is_kept_and_can_be_found(repo):
    path = repo.write(".git/aitboard/queue/ledger.json", '{"format": 99, "budgets": 5}')
    with pytest.raises(UnreadableRecord, match="format 99"):
        LedgerFile(repo.project).set(paused=True)
    assert "budgets" in path.read_text()
    (problem,) = unreadable_records(repo.project.common)
    assert "ledger.json" in problem
