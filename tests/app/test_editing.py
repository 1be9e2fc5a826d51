import json

from support.boards import open_board, stale_task


def with_columns(repo):
    columns = [{"id": "now", "title": "Now"}, {"id": "later", "title": "Later"}]
    repo.write("aitasks/metadata/board_config.json", json.dumps({"columns": columns}))


async def test_the_form_makes_a_committed_task_and_selects_it(repo):
    repo.task(1, priority="high")
    repo.commit()
    async with open_board(repo, (80, 24)) as board:
        await board.type("nFix it")
        await board.press("tab", *"Why", "tab", "tab", "tab", "tab", *"ui", "ctrl+s")
        await board.until(lambda: board.lanes.selected == "2")
    text = repo.read("aitasks/t2_fix_it.md")
    assert "labels: [ui]" in text and text.endswith("Why\n")
    assert repo.git("status", "--porcelain") == ""


async def test_a_mistake_in_the_form_is_named_and_loses_nothing(repo):
    async with open_board(repo) as board:
        await board.type("nKeep me")
        await board.press("shift+tab", *"/etc/x", "enter")
        await board.shows("absolute path")
        await board.press("escape", "escape")
        await board.shows("Keep me", "again discards what you typed")
        await board.press("escape")
        await board.hides("Keep me")
    assert not list(repo.root.glob("aitasks/**/*.md"))


async def test_a_draft_is_set_aside_until_it_is_finalized(repo):
    repo.task(1, priority="high")
    async with open_board(repo) as board:
        await board.type("nIdea")
        await board.press("ctrl+r")
        await board.shows("Set aside 1", "space give it an id")
        await board.press("space")
        await board.until(lambda: board.layout() == {"Ready": ["1", "2"]} and board.lanes.selected == "2")


async def test_the_browser_makes_a_task_from_selected_lines(repo):
    repo.commit("Add", {"lib/auth_tokens.py": "a = 1\nb = 2\nc = 3\nd = 4\n", "lib/other.py": ""})
    repo.task(1, "old_one", file_references="[lib/auth_tokens.py:4]")
    head = repo.commit()
    async with open_board(repo) as board:
        await board.press(":browse", *"autok")
        await board.shows("1 file", "b = 2", "t1 old one", "lib/auth_tokens.py:4")
        await board.press("enter")
        await board.shows("make a task")
        await board.press("down", "shift+down", "enter", *"Tidy", "enter")
        await board.shows("Made aitasks/t2_tidy.md")
    text = repo.read("aitasks/t2_tidy.md")
    assert "file_references: [lib/auth_tokens.py:2-3]" in text and f"premise_baseline: {head} @" in text


async def test_status_priority_and_labels_change_from_menus(repo):
    path = repo.task(1, labels="[old, kept]")
    repo.commit()
    async with open_board(repo) as board:
        await board.press(":priority", "1", ":effort", "3", ":labels", "ctrl+u", *"kept, new", "enter", ":status", "3")
        await board.shows("Set aside 1", "postponed")
    assert repo.read(path).split("\n")[1:5] == [
        "status: Postponed",
        "labels: [kept, new]",
        "priority: high",
        "effort: low",
    ]


async def test_among_columns_a_move_writes_one_file_and_the_selection_follows(repo):
    with_columns(repo)
    for id in (1, 2, 3):
        repo.task(id, boardcol="now", boardidx=1024 * id)
    repo.commit()
    async with open_board(repo) as board:
        await board.press("v", "shift+down", "shift+down")
        await board.until(lambda: board.layout()["Now"] == ["2", "3", "1"])
        await board.press("shift+up")
        await board.until(lambda: board.layout()["Now"] == ["2", "1", "3"])
        await board.press("shift+right")
        await board.until(lambda: board.layout() == {"Now": ["2", "3"], "Later": ["1"]})
        assert board.lanes.selected == "1"
    assert repo.git("status", "--porcelain") == " M aitasks/t1_task.md"


async def test_among_status_lanes_a_move_never_takes_a_task_into_or_out_of_flight(repo):
    repo.task(1)
    repo.task(2, status="Implementing")
    async with open_board(repo) as board:
        await board.press("shift+right")
        await board.until(lambda: board.layout() == {"In flight": ["2"], "Set aside": ["1"]})
        await board.shows("▌t1", "editing")
        await board.press("left")
        await board.shows("▌t2")
        await board.press("shift+left")
        await board.shows("t2 is in flight: land it or abort it")


async def test_an_inferred_view_is_adopted_with_the_ticked_files_and_can_be_left_again(repo, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-01-01T10:00:00")
    repo.git("commit", "--amend", "--no-edit")
    creation = repo.commit("Add", {"lib/a.py": "1", "lib/b.py": "1"})
    path = repo.task(1, body="Change lib/a.py and lib/b.py.", created_at="2026-01-02 10:00")
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    repo.commit("Move on (t9)", {"lib/b.py": "2"})
    async with open_board(repo) as board:
        await board.shows("lib/b.py changed")
        assert repo.git("status", "--porcelain") == ""
        await board.press(":opt")
        await board.shows("[x] lib/a.py")
        await board.press("space")
        await board.shows("[ ] lib/a.py")
        await board.press("1")
        await board.shows("stale: 1 file changed")
        assert "file_references: [lib/b.py]" in repo.read(path) and f"premise_baseline: {creation}" in repo.read(path)
        await board.press(":opt")
        await board.shows("Opting t1 out")
        await board.press("1")
        await board.hides("● stale")
    assert "premise_baseline" not in repo.read(path)


async def test_a_lapsed_conclusion_opens_with_the_diff_of_what_moved(repo):
    repo.run("conclusion", "record", "--subject", "Name", "--decision", "A shop", "--evidence", "README.md")
    repo.commit("Rename", {"README.md": "A store.\n"})
    async with open_board(repo) as board:
        await board.press(":conclusions")
        await board.shows("review Name", "changed since: README.md")
        await board.press("enter")
        await board.shows("+A store.")


async def test_sync_brings_in_a_task_from_another_clone(repo):
    stale_task(repo)
    repo.add_origin()
    other = repo.clone("other")
    other.task(50, "from_afar")
    other.commit()
    other.git("push", "-q")
    async with open_board(repo) as board:
        await board.press(":sync")
        await board.shows("t50 from afar", "1 commit received")
