"""A program written against a release keeps working. `released_names.txt` has a module and its names on each line."""

import subprocess
import sys
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest

from aitboard.store import moved_names
from support.askers import Scripted
from support.boards import open_board
from support.imports import SOURCE, imports
from support.shops import Shop

RELEASED = {
    words[0]: words[1:]
    for words in map(str.split, Path(__file__).with_name("released_names.txt").read_text().splitlines())
}


def old(module):
    return import_module(f"aitboard.{module}")


@pytest.mark.parametrize("module", RELEASED)
def test_every_released_name_is_still_in_its_old_module(module):
    attrgetter(*RELEASED[module])(old(module))


def test_the_table_lists_only_released_names():
    released = {f"{module}.{name}" for module, names in RELEASED.items() for name in names}
    assert {*moved_names.NAMES, *moved_names.SENTENCES} - released == set()
    assert moved_names.MODULES.keys() - RELEASED.keys() == set()


def test_the_source_uses_no_old_name():
    found = [(path, name.removeprefix("aitboard.")) for layer in SOURCE for path, name in imports(layer)]
    gone = moved_names.MODULES.keys() | moved_names.NAMES.keys()
    assert [(path, name) for path, name in found if {name, name.rpartition(".")[0]} & gone] == []


@pytest.mark.parametrize(
    "statement",
    [
        "import aitboard.workflow.pick as m; m.Options(launch=False)",
        "from aitboard.checks.wording import *; Line()",
        "from aitboard.store import git; git.Git",
        "from aitboard.checks.premise.result import Kind; Kind.CHANGED",
        "from aitboard.app.desk import Desk",
    ],
)
def test_an_old_name_works_as_the_first_import_of_a_program(statement):
    subprocess.run([sys.executable, "-P", "-c", statement], check=True)


def test_an_old_name_is_the_same_object_as_the_new_one():
    assert old("store.nodes").Kind is old("store.formats.nodes").NodeKind
    assert old("store.task").Task is old("store.formats.task").Task


def test_setting_a_name_on_an_old_module_reaches_the_new_one(monkeypatch):
    monkeypatch.setattr(old("store.locks"), "BRANCH", "other")
    assert old("store.state.locks").BRANCH == "other"


def test_a_name_that_never_existed_is_still_an_error():
    assert not hasattr(old("store.git"), "nothing") and not hasattr(old("store.project"), "nothing")
    with pytest.raises(ModuleNotFoundError):
        old("store.nothing")


def test_released_workflows_still_return_their_sentences(tmp_path):
    shop = Shop.open(tmp_path / "shop")
    assert "wrote aitasks/metadata/labels.txt" in old("workflow.setup").init(shop.context().project, shared=False)
    shop.save()
    picking = old("workflow.pick")
    picked = picking.pick(shop.context(), Scripted(), "1", picking.Options(launch=False))
    assert (picked.outcome, picked.message) == (picking.Outcome.CLAIMED, "t1 is claimed.")
    assert shop.context().reader.glance().in_flight == ("1",)
    assert old("workflow.abort").abort(shop.context(), Scripted("keep"), "1") == "t1 is Ready again."
    assert old("workflow.archive").archive(shop.context(), Scripted(), "1") == "t1 is archived."


async def test_the_board_still_has_its_desk(tmp_path):
    async with open_board(Shop.open(tmp_path / "shop")) as board:
        assert isinstance(board.app.desk, old("app.desk").Desk)
