"""The screen that a project with no set-up opens on."""

from aitboard.store.formats.settings import read_settings
from aitboard.store.state.trust import is_trusted
from support.boards import open_board
from support.trackers import bead

MAKEFILE = {"Makefile": "test:\n\ttrue\n"}


async def test_one_key_sets_up_imports_and_opens_on_what_is_stale(repo, tmp_path, monkeypatch):
    repo.git("remote", "add", "origin", tmp_path / "nowhere.git")
    repo.commit("Add code", {**MAKEFILE, "lib/auth.py": "def login(): pass\n"})
    created = repo.git("log", "-1", "--format=%cI")
    repo.git("rm", "-q", "lib/auth.py")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2099-01-01T00:00")
    repo.git("commit", "-qm", "Drop the login", "--date=2099-01-01T00:00")
    issues = bead("a-1", "Retry", description="Fix `lib/auth.py`.", created_at=created) + bead(
        "a-2", "Old", status="closed"
    )
    head = repo.commit("Plan", {".beads/issues.jsonl": issues})
    async with open_board(repo, (80, 24), first_run=True) as board:
        await board.shows("[x] Import 1 open task from beads", "make test", "[x] Keep tasks on a branch of their own")
        assert not (repo.root / "aitasks").exists()
        await board.press("enter")
        await board.shows("Imported 2 tasks from beads", "t1", "Retry")
        await board.until(lambda: type(board.app.screen).__name__ == "TriageScreen")
    assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")) == (head, "")
    assert read_settings(repo.project).test_command == "make test"
    assert is_trusted(repo.project, "test_command", "make test")


async def test_what_is_unticked_is_not_done_and_the_test_command_can_be_typed(repo):
    repo.commit("Add code", {**MAKEFILE, "TODO.md": "- [ ] Add refunds\n"})
    async with open_board(repo, first_run=True) as board:
        await board.shows("[x] Import 1 open task from TODO.md", "[ ] Keep tasks on a branch")
        await board.press("home", "space", "e", "ctrl+u")
        await board.type("! false")
        await board.press("enter")
        await board.shows("[ ] Import", "! false")
        await board.press("end", "enter")
        await board.shows("There are no tasks here yet")
    assert read_settings(repo.project).test_command == "! false"
    assert (repo.git("log", "-1", "--format=%s"), repo.git("status", "--porcelain")) == ("ait: Set aitboard up", "")


async def test_a_board_that_fills_up_behind_the_first_screen_starts_on_its_first_card(repo):
    repo.commit("Add code", MAKEFILE)
    async with open_board(repo, first_run=True) as board:
        await board.shows("Set it up")
        repo.task(1, priority="low")
        board.app.controller.monitor.reread()
        await board.until(lambda: board.lanes.selected == "1")
        repo.task(2, priority="high")
        board.app.controller.monitor.reread()
        await board.until(lambda: board.layout() == {"Ready": ["2", "1"]})
        assert board.lanes.selected == "2"


async def test_a_broken_backlog_is_named_and_leaving_writes_nothing(repo):
    repo.commit("Plan", {".beads/issues.jsonl": "{"})
    async with open_board(repo, first_run=True) as board:
        await board.shows("cannot be imported", "not JSON", "No test command was found")
        await board.press("escape")
        await board.shows("There are no tasks here yet")
    assert repo.git("status", "--porcelain", "--ignored") == ""


async def test_a_project_with_tasks_is_set_up_from_the_palette(repo):
    repo.task(1)
    async with open_board(repo) as board:
        await board.press(":init")
        await board.shows("Set it up")
        await board.press("enter")
        await board.shows("Wrote the settings")
    assert (repo.root / "aitasks/metadata/profiles/default.yaml").exists()


async def test_with_nothing_stale_the_board_opens_on_the_imported_tasks(repo):
    repo.commit("Add code", {**MAKEFILE, "TODO.md": "- [ ] Add refunds\n"})
    async with open_board(repo, first_run=True) as board:
        await board.shows("Set it up")
        await board.press("enter")
        await board.shows("Ready 1", "Add refunds", "Imported 1 task")
