from support.boards import open_board
from support.trackers import backlog_md_task


def tasks(repo):
    return repo.snapshot().backlog.tasks


async def test_marked_cards_change_at_once_and_one_undo_restores_them(repo):
    for id in (1, 2, 3):
        repo.task(id)
    repo.commit()
    async with open_board(repo) as board:
        await board.press("z", "z", ":priority")
        await board.shows("The priority of 2 tasks")
        await board.press("1")
        await board.shows("Changed the priority of 2 tasks")
        assert [tasks(repo)[id].priority for id in "123"] == ["high", "high", "medium"]
        await board.press("u")
        await board.shows("Undone: the priority of 2 tasks")
    assert {task.priority for task in tasks(repo).values()} == {"medium"}


async def test_marked_cards_move_together(repo):
    for id in (1, 2, 3):
        repo.task(id)
    repo.commit()
    async with open_board(repo) as board:
        await board.press("z", "z", "shift+right")
        await board.until(lambda: board.layout() == {"Ready": ["3"], "Set aside": ["1", "2"]})


async def test_a_title_and_a_dependency_are_changed_and_the_tree_names_the_cycle(repo):
    repo.task(1, "first")
    repo.task(2, "second", depends="[1]")
    repo.commit()
    async with open_board(repo) as board:
        await board.press(":title", *": [/]", "enter")
        await board.shows("first: [/]")
        await board.press(":dependencies", "2", "enter")
        await board.shows("This makes a dependency cycle")
        await board.press(":tree")
        await board.shows("The dependencies of", "└─", "dependency cycle: t1 → t2 → t1")


async def test_finished_work_is_searched_read_and_brought_back(repo):
    repo.write("aitasks/archived/t1_one.md", "---\nstatus: Done\n---\nAbout the exporter.\n")
    repo.write("aitasks/archived/t2_two.md", "---\nstatus: Done\n---\nAbout logins.\n")
    repo.commit()
    async with open_board(repo) as board:
        await board.press(":finished")
        await board.shows("2 tasks", "About logins.")
        await board.press("slash", *"exporter", "enter")
        await board.shows("1 task", "About the exporter.")
        await board.press("b")
        await board.until(lambda: board.layout() == {"Ready": ["1"]})


async def test_an_import_is_shown_before_it_is_made(repo):
    backlog_md_task(repo, "task-4", "Bring me in")
    repo.commit()
    async with open_board(repo) as board:
        await board.press(":import")
        await board.shows("1 Backlog.md", "backlog/")
        await board.press("1")
        await board.shows("Would import 1 task", "Bring me in")
        assert not tasks(repo)
        await board.press("1")
        await board.shows("Imported 1 task")
        await board.until(lambda: board.layout() == {"Ready": ["4"]})
