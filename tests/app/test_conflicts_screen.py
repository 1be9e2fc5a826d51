from support.boards import open_board
from support.flights import TEXT, flying, lay_out, worktree


async def test_one_page_assesses_a_task_and_shows_who_edits_every_file_or_one_by_its_name(repo):
    lay_out(repo)
    flying(repo, 1, "lib/auth.py", "lib/cart.py")
    flying(repo, 2, "Makefile")
    worktree(repo, 2).write("lib/auth.py", TEXT.replace("line 3\n", "three\n"))
    async with open_board(repo) as board:
        await board.press(":assess")
        await board.shows("Conflicts of t1", "t2 task · shares files", "lib/cart.py", "Makefile")
        await board.press("/", *"auth.py")
        await board.press("enter")
        await board.shows("lib/auth.py  2 tasks", "t2 task: has changed line 3 of it", "t1 task: plans to change it")
        await board.hides("lib/cart.py")
        await board.press("/", "ctrl+u", "enter")
        await board.shows("lib/cart.py", "Makefile")
