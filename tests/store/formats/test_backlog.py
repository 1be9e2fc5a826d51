import shutil

import pytest

from aitboard.store.errors import Refused
from aitboard.store.formats.backlog import BacklogReader, archived_paths
from aitboard.store.formats.scan import markdown_files
from support.waiting import wait_for


def backlog(repo):
    return BacklogReader(repo.project).read()


def settle(repo):
    wait_for(lambda: all(stamp for _, stamp in markdown_files(repo.root, "aitasks")))


def test_live_tasks_and_children_are_read_and_drafts_and_archived_ones_are_kept_apart(repo):
    for id in (1, "1_10", "1_2"):
        repo.task(id)
    for path in ("new/draft_20260818_1236_an_idea.md", "archived/t2_a.md", "archived/t1/t1_1_b.md", "metadata/t3_c.md"):
        repo.write(f"aitasks/{path}", "---\nstatus: Ready\n---\n")
    repo.write("aitasks/archived/_b0/old1.tar.zst", b"\xff")
    found = backlog(repo)
    assert (sorted(found.tasks), found.problems) == (["1", "1_10", "1_2"], ())
    assert [child.id for child in found.children("1")] == ["1_2", "1_10"]
    assert [(draft.id, draft.title) for draft in found.drafts] == [("", "an idea")]
    assert sorted(archived_paths(repo.project)) == ["1_1", "2"]


def test_a_task_is_blocked_while_a_dependency_is_live_and_not_done(repo):
    for id, status in {"2": "Done", "3": "Postponed", "10_2": "Ready", "102": "Done", "5": "Unreadable"}.items():
        repo.task(id, status=status)
    repo.task(1, depends="[2, t3, 10_2, 99, 5]")
    found = backlog(repo)
    assert found.waits_on(found.tasks["1"]) == ("3", "10_2", "5")
    assert [task.id for task in found.waiting_for(found.tasks["3"])] == ["1"]


def test_picks_are_ordered_unblocked_first_then_by_priority_then_by_least_effort(repo):
    repo.task(1, priority="high", effort="low", depends="[2]")
    repo.task(2, priority="low", effort="low")
    repo.task(3, priority="high", effort="high")
    repo.task(4, priority="high", effort="low")
    repo.task(10)
    repo.task(9)
    assert [task.id for task in backlog(repo).in_pick_order()] == ["4", "3", "9", "10", "2", "1"]


def test_an_id_used_twice_makes_both_files_problems_and_the_rest_works(repo):
    one, two, _ = repo.task(1, "one"), repo.task("01", "two"), repo.task(2)
    found = backlog(repo)
    assert list(found.tasks) == ["2"]
    assert {p.path: p.cause for p in found.problems} == {
        one: f"the id 1 is used twice: also by {two}",
        two: f"the id 1 is used twice: also by {one}",
    }
    with pytest.raises(Refused, match=r"t1 cannot be read.*used twice"):
        found.require("t1")


def test_only_changed_files_are_read_again(repo):
    repo.task(1)
    repo.task(2, effort="low")
    settle(repo)
    reader = BacklogReader(repo.project)
    first = reader.read()
    assert reader.read(budget=-1) is first
    repo.task(2, effort="high")
    assert reader.read(budget=-1).unread == 1
    second = reader.read()
    assert second.tasks["1"] is first.tasks["1"]
    assert (second.tasks["2"].effort, second.unread) == ("high", 0)


def test_rewrites_of_the_same_size_in_quick_succession_are_all_seen(repo):
    reader = BacklogReader(repo.project)
    for number in range(10, 60):
        repo.task(1, boardidx=number)
        assert reader.read().tasks["1"].position == number


def test_a_folder_that_goes_and_comes_back_is_followed(repo):
    reader = BacklogReader(repo.project)
    repo.task(1)
    assert list(reader.read().tasks) == ["1"]
    shutil.rmtree(repo.root / "aitasks")
    assert not reader.read().tasks
    repo.task(2)
    assert list(reader.read().tasks) == ["2"]


@pytest.fixture
def cached(repo):
    for id in range(30):
        repo.task(id, labels="[a]", file_references="[a.py:1-2, 010]", created_at="2026-01-01")
    repo.commit()
    settle(repo)
    return repo.snapshot().backlog


def test_the_next_process_parses_nothing_but_what_changed(repo, cached):
    assert BacklogReader(repo.project).read(budget=-1) == cached
    assert repo.git("status", "--porcelain", "--ignored") == ""
    repo.task(3, status="Done")
    assert backlog(repo).tasks["3"].status == "Done"


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-40], lambda data: data.replace(b"a.py", b"b.py"), lambda data: data[::-1]],
    ids=["empty", "cut short", "altered", "noise"],
)
def test_a_damaged_cache_only_costs_time(repo, cached, damage):
    file = repo.project.state / "cache/tasks"
    file.write_bytes(damage(file.read_bytes()))
    assert backlog(repo) == cached


def test_a_cache_that_cannot_be_written_only_costs_time(repo, cached):
    shutil.rmtree(repo.project.state)
    repo.project.state.write_text("in the way")
    assert repo.snapshot().backlog == cached


def test_a_read_of_touched_files_sees_those_and_the_next_full_read_sees_the_rest(repo):
    paths = [repo.task(id) for id in (1, 2, 3)]
    wait_for(lambda: all(stamp for _, stamp in markdown_files(repo.root, "aitasks")))
    reader = BacklogReader(repo.project)
    reader.read()
    repo.task(1, status="Done")
    repo.task(2, status="Done")
    repo.task(4)
    (repo.root / paths[2]).unlink()
    others = ["aitasks/README.md", "aitasks/archived/t5_old.md", "aitasks/.t6_swap.md", "aitasks/../aiplans/p1_task.md"]
    for path in others:
        repo.write(path, "Text")
    quick = reader.read(touched=(paths[0], paths[2], "aitasks/t4_task.md", *others))
    assert not quick.problems
    assert {id: task.status for id, task in quick.tasks.items()} == {"1": "Done", "2": "Ready", "4": "Ready"}
    assert reader.read().tasks["2"].status == "Done"
