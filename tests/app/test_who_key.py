from support.boards import open_board
from support.flights import TEXT, flying, lay_out, worktree


async def test_w_shows_who_edits_a_file_by_its_name_alone_or_every_file(repo):
    lay_out(repo)
    flying(repo, 1, "lib/auth.py", "lib/cart.py")
    flying(repo, 2, "Makefile")
    worktree(repo, 2).write("lib/auth.py", TEXT.replace("line 3\n", "three\n"))
    async with open_board(repo) as board:
        await board.press(":who", *"auth.py")
        await board.press("enter")
        await board.shows("lib/auth.py  2 tasks", "t2 task: has changed line 3 of it", "t1 task: plans to change it")
        assert "lib/cart.py" not in board.text()
        await board.press("escape", ":who", "enter")
        await board.shows("lib/cart.py", "Makefile")
