import shutil
import threading

import pytest

from aitboard.store.state.theme_choice import chosen_theme
from aitboard.workflow.live.examining import Examiner
from support.boards import open_board, stale_task


async def test_an_empty_project_says_how_to_start_and_stays_clean(repo):
    async with open_board(repo, (80, 24), first_run=True) as board:
        await board.shows("Set it up")
        await board.press("escape")
        await board.shows("There are no tasks here yet", "makes the first one")
        await board.press("p", "down", "enter", "space", "shift+right")
        await board.shows("No task is selected")
    assert repo.git("status", "--porcelain", "--ignored") == ""


async def test_cards_show_both_checks_before_they_are_selected(repo):
    repo.task(1, "first", priority="high")
    stale_task(repo)
    repo.plan(42, "Steps.", "retry_login", edits=["lib/auth.py"])
    repo.task(57, status="Implementing")
    repo.plan(57, "Steps.", edits=["lib/"])
    async with open_board(repo) as board:
        assert board.lanes.selected == "1"
        await board.shows("● stale: 1 file changed", "● same ", " as t57", "? not checked")


async def test_the_panels_never_show_another_tasks_result(repo, monkeypatch):
    stale_task(repo, priority="high")
    repo.task(43)
    go, report = threading.Event(), Examiner.report
    monkeypatch.setattr(Examiner, "report", lambda *a: (a[2].id == "42" or go.wait(60)) and report(*a))
    async with open_board(repo) as board:
        await board.shows("● Stale", "lib/auth.py")
        await board.press("down")
        await board.shows("? Staleness not checked", "? Conflicts not checked", "on its way")
        assert "lib/auth.py" not in board.text()
        go.set()
        await board.shows("names no")


async def test_enter_on_an_evidence_row_shows_its_commits_and_diff(repo):
    stale_task(repo)
    async with open_board(repo, (80, 24)) as board:
        await board.shows("● Stale  lib/auth.py")
        await board.press("tab")
        await board.shows("1 commit: t7")
        await board.press("enter")
        await board.shows("Rework it (t7)", "-one", "+two")


async def test_selection_scroll_and_filter_survive_changes_on_disk(repo):
    for id in range(100, 160):
        repo.task(id, "wanted" if id % 2 else "other")
    async with open_board(repo) as board:
        await board.type("/wanted")
        await board.press("enter", *["j"] * 20)
        shown = list(board.lanes.on_screen)
        assert board.lanes.selected == "141"
        repo.task(7, "wanted", priority="high")
        repo.task(8, "other", priority="high")
        await board.shows("Ready 31")
        assert (board.lanes.selected, board.lanes.on_screen) == ("141", shown)
        repo.task(141, "wanted", status="Postponed")
        await board.shows("Set aside 1")
        assert board.lanes.selected == "141"
        await board.press("escape")
        await board.shows("Ready 61")


async def test_the_filter_reads_the_checks(repo):
    stale_task(repo)
    repo.task(43)
    async with open_board(repo) as board:
        await board.type("/is:stale")
        await board.until(lambda: board.layout() == {"Ready": ["42"]})
        await board.type("x")
        await board.shows("is:stalex is unknown", "No card matches")


async def test_the_board_outlives_its_task_folder(repo):
    repo.task(1)
    async with open_board(repo) as board:
        await board.press("enter")
        await board.shows("aitasks/t1_task.md")
        shutil.rmtree(repo.root / "aitasks")
        await board.shows("no longer a live task")
        await board.press("escape")
        await board.shows("There are no tasks here yet")
        repo.task(1, "back_again")
        await board.shows("t1 back again")


async def test_a_problem_card_gives_its_path_line_and_cause(repo):
    repo.write("aitasks/t5_odd.md", "---\nstatus: Ready\nstatus: Done\n---\n")
    async with open_board(repo) as board:
        await board.shows("Needs you 1", "1 needs you", "aitasks/t5_odd.md:3: duplicate key status")
        await board.press("p")
        await board.shows("leaves this file as it is")


async def test_a_broken_setting_is_shown_with_its_line_until_it_is_fixed(repo):
    repo.task(1)
    repo.profile(parallel_admission="block")
    async with open_board(repo) as board:
        await board.shows("profiles/default.yaml:1", "confirm, warn, off")
        repo.profile(parallel_admission="warn")
        await board.hides("profiles/default.yaml")


async def test_details_show_relatives_and_the_plan_and_lead_to_other_tasks(repo):
    repo.task(1, "base", "The **first** thing.", priority="high")
    repo.task(2, "later", "The second thing.", depends="[1]")
    repo.plan(1, "Touch `README.md`.", "base")
    async with open_board(repo) as board:
        await board.press("enter")
        await board.shows("The first thing.", "Waiting on it", "Touch README.md.")
        await board.press("enter")
        await board.shows("The second thing.", "Waits on")


async def test_a_parent_folds_and_unfolds(repo):
    repo.task(1)
    repo.task("1_1")
    async with open_board(repo) as board:
        await board.shows("└ t1_1")
        await board.press("down", "f")
        await board.shows("▸ 1 subtask")
        assert board.layout() == {"Ready": ["1"]}
        await board.press("f")
        await board.shows("└ t1_1")


async def test_remapped_keys_work_and_show_in_the_bar_and_in_help(repo):
    repo.task(1)
    repo.task(2)
    repo.write("aitasks/metadata/userconfig.yaml", "keys:\n  details: z\n  go_down: [u, down]\n  nonsense: y\n")
    async with open_board(repo) as board:
        await board.shows("z details", "maps nonsense")
        await board.press("j")
        assert board.lanes.selected == "1"
        await board.press("u", "z")
        await board.shows("aitasks/t2_task.md")
        await board.press("escape", "?")
        await board.shows("z              details: show its text")


async def test_the_palette_runs_a_command_and_the_theme_is_remembered(repo):
    async with open_board(repo) as board:
        await board.press("ctrl+p")
        await board.type("light theme")
        await board.shows("Switch between the dark")
        await board.hides("Make a task")
        await board.press("enter")
        await board.until(lambda: chosen_theme(board.app.state.snapshot.project))
    async with open_board(repo) as board:
        assert board.app.theme == "light"


async def test_a_changed_key_map_and_theme_apply_without_a_restart(repo):
    repo.task(1)
    async with open_board(repo) as board:
        repo.write("aitasks/metadata/userconfig.yaml", "theme: Light\nkeys: {details: z}\n")
        await board.shows("z details")
        await board.press("z")
        await board.shows("aitasks/t1_task.md")
        assert board.app.theme == "light"


async def test_the_mouse_selects_opens_and_presses_keys(repo):
    repo.task(1)
    repo.task(2, status="Implementing")
    async with open_board(repo) as board:
        await board.pilot.click(board.lanes, (50, 1))
        assert board.lanes.selected == "2"
        await board.pilot.double_click(board.lanes, (5, 1))
        await board.shows("aitasks/t1_task.md")
        await board.pilot.click("KeyBar", (board.text().split("\n")[-1].index("esc"), 0))
        await board.shows("In flight 1")


@pytest.mark.parametrize("size", [(200, 50), (80, 24), (30, 8), (5, 2)])
async def test_no_key_crashes_the_board_at_any_size(repo, size):
    stale_task(repo)
    repo.task(43, "検索を日本語に対応する" * 4 + "🔎", status="Implementing")
    async with open_board(repo, size) as board:
        for key in (
            "enter",
            "i",
            ":suggest",
            ":conclusions",
            ":assess",
            "?",
            ":browse",
            "n",
            ":status",
            ":labels",
            "tab",
            "/",
        ):
            await board.press(key, "end", "pageup", "escape")
            await board.until(lambda: len(board.app.screen_stack) == 1)
        await board.press("right", "left", "home")
        assert board.lanes.selected == "42"


async def test_text_from_files_and_commits_is_shown_as_typed(repo):
    markup = "[@click=app.quit]x[b]"
    baseline = repo.commit("Add", {"a[b].py": "one\n"})
    fields = {"premise_baseline": baseline, "file_references": '["a[b].py"]', "labels": '["[/]", "\\e[2J"]'}
    repo.task(1, f"{markup}\x1b[31m", "list[str] [/] \x9b0m", **fields)
    repo.commit("Drop [/] \x1b]0;title\x07 (t9)", {"a[b].py": None})
    async with open_board(repo) as board:
        await board.shows(f"t1 {markup}␛[31m", "• a[b].py", "Drop [/] ␛]0;title␇")
        await board.press("enter")
        await board.shows("[/], ␛[2J", "list[str] [/] \\x9b0m")
        await board.press(":labels")
        await board.shows("The labels of t1")
        assert "\x1b" not in board.text()
        await board.press("escape", "escape", "shift+down")
        await board.shows(f"{markup}␛[31m now has low priority")


async def test_the_newest_message_is_in_view_behind_long_ones(repo):
    async with open_board(repo, (80, 24)) as board:
        for text in ("long " * 100, "longer " * 100, "the newest"):
            board.app.say(text)
        await board.until(lambda: "the newest" in board.text() and "longer" in board.text())
