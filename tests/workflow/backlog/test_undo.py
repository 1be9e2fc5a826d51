from aitboard.store.formats.task import Level
from aitboard.workflow.backlog.editing import Edit, edit_tasks
from aitboard.workflow.backlog.undo import undo_last, undoable
from aitboard.workflow.finish.archive import archive
from support.askers import Scripted


def edit(shop, *ids, **fields):
    context = shop.context()
    with undoable(context, "an edit"):
        edit_tasks(context, Scripted(), ids, Edit(**fields), commit=True)


def undo(shop):
    return undo_last(shop.context(), Scripted())


def archive_it(shop):
    context = shop.context()
    with undoable(context, "archiving"):
        archive(context, Scripted(), "1")


def test_edits_are_undone_in_turn_to_the_byte_and_committed(any_shop):
    first = any_shop.read(path := "aitasks/t1_task.md")
    edit(any_shop, "1", priority=Level.LOW)
    second = any_shop.read(path)
    edit(any_shop, "1", title="New!", description="Other.")
    assert str(undo(any_shop)) == "Undone: an edit." and any_shop.read(path) == second
    undo(any_shop)
    assert (any_shop.read(path), any_shop.dirt) == (first, "")
    assert str(undo(any_shop)) == "There is nothing to undo."


def test_a_later_edit_of_another_field_stays(shop):
    edit(shop, "1", priority=Level.LOW)
    shop.cli("update", 1, "--effort", "high", "--description", "Later.")
    undo(shop)
    task = shop.cli_json("show", 1)
    assert (task["priority"], task["effort"], task["description"]) == ("medium", "high", "Later.")


def test_a_later_edit_of_the_same_field_is_named_and_the_other_tasks_are_restored(shop):
    shop.task(2)
    edit(shop, "1", "2", priority=Level.LOW)
    shop.cli("update", 2, "--priority", "high")
    assert "later change to t2" in str(undo(shop))
    assert ("priority" in shop.fields(1), shop.fields(2)["priority"]) == (False, "high")


def test_archiving_is_undone_with_its_plan(shop):
    shop.plan(1, "The plan.")
    shop.save()
    before = shop.git("rev-parse", "HEAD^{tree}")
    archive_it(shop)
    undo(shop)
    assert (shop.git("rev-parse", "HEAD^{tree}"), shop.dirt) == (before, "")


def test_a_move_is_not_half_undone(shop):
    archive_it(shop)
    shop.write(path := "aitasks/archived/t1_task.md", shop.read(path) + "Later.\n")
    assert str(undo(shop)).startswith("Not undone")
    assert shop.read(path).endswith("Later.\n") and not shop.snapshot().backlog.tasks


def test_a_damaged_record_is_named_and_the_one_before_still_works(shop):
    edit(shop, "1", priority=Level.LOW)
    edit(shop, "1", effort=Level.LOW)
    (damaged := max((shop.project.state / "undo").iterdir())).write_text("{")
    assert f"{damaged.name}) is damaged" in shop.refusal("undo") and damaged.read_text() == "{"
    damaged.unlink()
    assert shop.cli("undo").stdout == "Undone: an edit.\n"


def test_a_new_title_is_undone_although_the_description_has_changed_since(shop):
    title = shop.cli_json("show", 1)["title"]
    edit(shop, "1", title="New!")
    shop.write(path := "aitasks/t1_task.md", shop.read(path) + "A later line.\n")
    assert str(undo(shop)) == "Undone: an edit."
    task = shop.cli_json("show", 1)
    assert task["title"] == title and task["description"].endswith("A later line.")


def test_an_edit_is_undone_only_on_the_branch_where_it_was_made(shop):
    edit(shop, "1", priority=Level.LOW)
    shop.git("switch", "-qc", "release")
    assert "was made on main: switch to that branch" in shop.refusal("undo")
    shop.git("switch", "-q", "main")
    assert str(undo(shop)) == "Undone: an edit."
    edit(shop, "1", priority=Level.HIGH)
    shop.git("branch", "-m", "trunk")
    assert "main, which is gone" in shop.refusal("undo")
    assert (str(undo(shop)), shop.fields()["priority"]) == ("There is nothing to undo.", "high")
