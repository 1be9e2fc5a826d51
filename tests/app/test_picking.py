import pytest

from support.boards import open_board, stale_task

ANSWERS = ("1 Proceed — premise still valid", "2 Review & replan", "3 Postpone task", "4 Pick a different task")


@pytest.fixture(autouse=True)
def agent(monkeypatch):
    monkeypatch.setenv("AITBOARD_AGENT", "sh -c 'echo pane says [/] $AITBOARD_TASK; cat'")


@pytest.mark.parametrize("key", ["4", "escape"])
async def test_picking_a_different_task_writes_nothing(repo, key):
    stale_task(repo)
    refs = repo.git("for-each-ref")
    async with open_board(repo) as board:
        await board.press("p")
        await board.shows(*ANSWERS)
        await board.press(key)
        await board.shows("nothing was written")
    assert (repo.git("for-each-ref"), repo.git("status", "--porcelain")) == (refs, "")


async def test_the_question_about_a_broken_task_starts_on_replanning(repo):
    stale_task(repo)
    repo.commit("Drop the login", {"lib/auth.py": None})
    async with open_board(repo, (80, 24)) as board:
        await board.press("p")
        await board.shows(*ANSWERS, "▌2 Review & replan")


async def test_an_open_question_survives_changes_and_moves_the_baseline_only_to_the_commit_shown(repo):
    path, shown = stale_task(repo), repo.head
    async with open_board(repo) as board:
        await board.press("p")
        await board.shows(*ANSWERS)
        repo.task(43)
        later = repo.commit("Later", {"lib/auth.py": "three\n"})
        await board.until(lambda: board.app.state.snapshot.head == later)
        await board.press("1")
        await board.shows("t42 is claimed")
        await board.press("i")
        await board.shows("pane says [/] 42")
    assert f"premise_baseline: {shown} @" in repo.read(path)


async def test_a_task_taken_while_the_question_is_open_is_not_claimed(repo):
    path = stale_task(repo)
    async with open_board(repo) as board:
        await board.press("p")
        await board.shows(*ANSWERS)
        repo.write(path, repo.read(path).replace("Ready", "Implementing\nassigned_to: ann@example.com"))
        await board.press("1")
        await board.shows("ann@example.com took it")
    assert repo.json("lock", "--list") == []


async def test_on_a_small_screen_all_answers_show_and_every_row_can_be_scrolled_to(repo):
    stale_task(repo, files=[f"lib/f{number:02}.py" for number in range(14)])
    async with open_board(repo, (80, 24)) as board:
        await board.press("p")
        await board.shows(*ANSWERS, "lib/f00.py", "pgdn scroll")
        await board.press("pagedown")
        await board.shows("and 4 more rows")
        await board.press("pagedown")
        await board.shows(*ANSWERS, "lib/f13.py")
        await board.press("down", "down", "enter")
        await board.shows("t42 is postponed")


async def test_a_failed_launch_is_a_dialog_and_the_task_is_ready_again(repo, monkeypatch):
    monkeypatch.setenv("AITBOARD_AGENT", "sh -c 'echo no licence [/]; exit 3'")
    path = repo.task(1)
    before = repo.read(path)
    repo.commit()
    async with open_board(repo) as board:
        await board.press("p")
        await board.shows("Picking t1: not done", "no licence [/]", "undone")
    assert repo.read(path) == before


async def test_the_assessment_is_asked_before_the_premise(repo):
    repo.profile(parallel_assessment="ask")
    stale_task(repo)
    repo.task(57, body="Rework lib/auth.py.", status="Implementing")
    async with open_board(repo) as board:
        await board.press("p")
        await board.shows("overlaps t57", "1 Pick anyway", "3 Stop")
        await board.press("1")
        await board.shows(*ANSWERS)
        await board.press("escape")
        await board.shows("nothing was written")


async def test_a_suggestion_can_be_picked_from_its_page(repo):
    repo.task(1, "first", priority="high")
    repo.task(2, "second")
    repo.commit()
    async with open_board(repo) as board:
        await board.press(":suggest")
        await board.shows("t1 first", "t2 second", "unblocked")
        await board.press("down", "p")
        await board.shows("t2 is claimed")


async def test_a_plan_is_read_and_changes_are_typed_to_its_agent(repo):
    repo.task(1)
    repo.commit()
    repo.run("pick", 1)
    repo.plan(1, "Do the <thing>.", edits=["README.md"])
    repo.run("plan", "submit", 1)
    async with open_board(repo) as board:
        await board.shows("plan to approve", "1 needs you")
        await board.press("w", "space")
        await board.shows("Do the <thing>.", "1 Approve", "2 Approve and stop")
        await board.press("3")
        await board.shows("What should the agent change?")
        await board.type("Add tests")
        await board.press("enter")
        await board.shows("Its agent was told")
        await board.press("i")
        await board.shows("Please change the plan for t1")


async def test_wrapping_in_a_small_dialog_loses_no_character_and_no_answer(repo):
    stale_task(repo, files=[f"lib/{'x' * size}/{'q' * 9}.py" for size in range(30, 58, 2)])
    async with open_board(repo, (56, 24)) as board:
        await board.press("p")
        await board.shows(*(answer[:15] for answer in ANSWERS))
        body = board.app.screen.body
        assert not any("…" in body.render_line(y).text for y in range(body.virtual_size.height))


async def test_failed_tests_show_the_end_of_their_output_with_the_cause(repo):
    repo.write("aitasks/metadata/project_config.yaml", "test_command: seq 1000 1100; exit 1\n")
    repo.task(1, status="Implementing")
    repo.commit()
    async with open_board(repo, (80, 24)) as board:
        for answer, expected in (("1", "nothing was changed"), ("2", "exited with 1")):
            await board.press(":land")
            await board.shows("1 Land")
            await board.press("1")
            await board.shows("2 Run it")
            await board.press(answer)
            await board.shows(expected)
        await board.shows("1099", "not done")
