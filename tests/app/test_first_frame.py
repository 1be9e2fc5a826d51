import json
import os
import sys
import time

from aitboard.store.formats.schema import parse_settings
from aitboard.store.snapshot import SnapshotReader
from support.waiting import wait_for

# The program as it is run, up to its first paint.
FIRST_PAINT = """
import json, os, sys
from aitboard.app.board import BoardApp
from aitboard.app.cli.main import main

def painted(app):
    lanes = app.screen_stack[0].lanes
    with open(sys.argv[0] + ".part", "w") as file:
        json.dump({"modules": list(sys.modules), "cards": lanes.on_screen}, file)
    os.rename(file.name, sys.argv[0] + ".json")
    os._exit(0)

BoardApp.post_display_hook = painted
main()
"""
LATER = (
    *("tree_sitter", "mcp", "psutil", "watchfiles", "msgspec", "click", "git", "markdown_it"),
    *(
        "aitboard.checks",
        "aitboard.workflow.pick",
        "aitboard.workflow.land",
        "aitboard.workflow.agent",
        "aitboard.app.actions",
    ),
)


def test_the_first_frame_has_cards_and_waits_for_no_check_or_heavy_library(repo, tmux, tmp_path):
    repo.task(1)
    script, result = tmp_path / "paint", tmp_path / "paint.json"
    script.write_text(FIRST_PAINT)
    terminal = tmux.open([sys.executable, str(script)], repo.root)
    wait_for(result.exists, terminal.screen)
    frame = json.loads(result.read_text())
    assert frame["cards"] == ["1"]
    assert [name for name in frame["modules"] if f"{name}.".startswith(tuple(f"{each}." for each in LATER))] == []


def test_the_first_frame_takes_remembered_settings_only_while_their_text_is_the_same(repo):
    for theme in ("light", "light", "dark"):
        repo.write("aitasks/metadata/userconfig.yaml", f"theme: {theme}\n")
        parse_settings.cache_clear()
        snapshot, keep = SnapshotReader(repo.project).read_opening(1)
        assert snapshot.settings.theme == theme
        keep()
    assert (repo.project.state / "cache/opening-texts").exists()


def test_a_large_backlog_opens_with_its_leading_tasks_as_they_now_are(repo):
    for number in range(1, 702):
        repo.write(f"aitasks/t{number}_task.md", f"---\npriority: {'high' if number > 700 else 'low'}\n---\n")
    last = os.stat(repo.root / "aitasks/t701_task.md").st_ctime
    wait_for(lambda: time.time() > last + 0.2)  # A file that has only just changed is not cached.
    repo.snapshot()
    repo.write("aitasks/t701_task.md", "---\npriority: high\nlabels: [edited]\n---\n")
    reader = SnapshotReader(repo.project)
    opening = reader.read_tasks_only(60).backlog
    assert opening.unread and len(opening.tasks) < 100
    assert opening.in_pick_order()[0].labels == ("edited",)
    whole = reader.read_tasks_only(60).backlog
    assert (len(whole.tasks), whole.unread) == (701, 0)
