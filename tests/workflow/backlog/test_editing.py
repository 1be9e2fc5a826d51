"""What only the board does to a task: placing its card, opting in and out, and the editor."""

import pytest

from aitboard.checks.staleness.premise_result import Decision
from aitboard.store.errors import Refused
from aitboard.workflow.backlog.editing import open_in_editor, place_card
from aitboard.workflow.backlog.opt_in import adopt, inferred_view, opt_out
from support.askers import Scripted
from support.scripts import script
from support.shops import AUTH, CART


@pytest.mark.parametrize(
    ("positions", "place", "writes"),
    [([], 0, 1), ([0, 1024], 0, 1), ([0, 1024], 1, 1), ([0, 1024], 2, 1), ([5, 6], 1, 2), ([0, None, None], 2, 2)],
)
def test_a_move_writes_one_file_wherever_there_is_room(shop, positions, place, writes):
    ids = [str(id) for id in range(2, 2 + len(positions))]
    for id, position in zip(ids, positions, strict=True):
        shop.task(id, **{} if position is None else {"boardidx": position})
    shop.save()
    tasks = shop.snapshot().backlog.tasks
    place_card(shop.context(), [tasks[id] for id in ids], tasks["1"], place, "now")
    placed = sorted(shop.snapshot().backlog.tasks.values(), key=lambda t: (t.position is None, t.position or 0, t.id))
    assert [task.id for task in placed] == [*ids[:place], "1", *ids[place:]]
    assert len(shop.dirt.splitlines()) == writes
    assert (shop.fields()["boardcol"], shop.fields()["updated_at"]) == ("now", "2026-01-01 10:00")


def test_adopting_the_inferred_view_opts_in_and_opting_out_keeps_the_references(shop):
    shop.task(2, body=f"See {AUTH} and {CART}.", created_at="2020-01-01 10:00", file_references=f"[{AUTH}:2]")
    shop.go_stale()
    context, snapshot = shop.context(), shop.snapshot()
    task = snapshot.backlog.tasks["2"]
    view = inferred_view(context, snapshot, task)
    adopt(context, Scripted(), task, view.files, shop.first)
    assert shop.cli_json("premise", 2)["decision"] == Decision.ASK_STALE
    opt_out(context, Scripted(), task)
    assert (shop.baseline(2), shop.fields(2)["file_references"], shop.dirt) == ("", f"[{AUTH}:2, {CART}]", "")


def test_the_editor_gets_the_path_as_one_word(shop, monkeypatch, tmp_path):
    path = shop.task(2, "a b; $(touch ran)")
    monkeypatch.setenv("EDITOR", f"""{script(tmp_path / "edit", 'echo "$1" >> "$2"')} --wait""")
    open_in_editor(shop.context(), Scripted(), path)
    assert shop.read(path).endswith("--wait\n")
    monkeypatch.setenv("EDITOR", "false")
    with pytest.raises(Refused, match="exited with 1"):
        open_in_editor(shop.context(), Scripted(), path)
