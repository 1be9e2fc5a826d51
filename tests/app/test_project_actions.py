from support.boards import open_board


async def run_command(board, name):
    await board.press("ctrl+p")
    await board.type(name)
    await board.press("enter")


async def test_doctor_names_a_problem_file_first(repo):
    repo.write("aitasks/t4_broken.md", "---\nstatus: [\n---\n")
    async with open_board(repo) as board:
        await board.press(":doctor")
        await board.shows("Doctor", "git version")
        assert board.app.screen.view.lines[0].text.startswith("problem  tasks      aitasks/t4_broken.md")


async def test_a_task_is_locked_listed_and_unlocked_from_the_palette(repo):
    repo.task(1)
    async with open_board(repo) as board:
        await run_command(board, "lock")
        await board.shows("t1 is locked.")
        await run_command(board, "locks")
        await board.shows("locked by")
        await run_command(board, "unlock")
        await board.shows("1 Release the lock")
        await board.press("1")
        await board.shows("t1 is unlocked.")
    assert not repo.snapshot().locks.held


async def test_a_conclusion_that_is_refused_keeps_what_was_typed(repo):
    async with open_board(repo) as board:
        await run_command(board, "conclude")
        await board.shows("Rests on")
        await board.press(*"why", "enter")
        await board.shows("needs a subject and a decision")
        await board.press("escape")
        await board.shows("Rests on")
        await board.press("tab", *"so", "enter")
        await board.shows("Recorded ")
    assert [(each.subject, each.decision) for each in repo.snapshot().conclusions.records] == [("why", "so")]
