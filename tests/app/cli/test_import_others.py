"""Importing from beads, task-master and checklists, and an import that is killed."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from aitboard.store.trackers.import_record import old_ids
from support import killer
from support.shops import Shop, unchanged
from support.trackers import bead, by_title, tagged


def test_beads_come_in_once_and_their_old_ids_are_kept(shop):
    shop.write(".beads/issues.jsonl", bead("a-x", "Top", status="closed") + bead("a-y", "Then", blocks="a-x"))
    assert "import beads" in shop.cli("doctor").stdout
    shop.cli("import", "beads")
    assert by_title(shop)["Then"]["depends"] == ["2"] and old_ids(shop.root) == {"a-x": "2", "a-y": "3"}
    with unchanged(shop):
        assert shop.cli_json("import", "beads")["imported_before"] == 2


@pytest.mark.parametrize(
    ("tracker", "path", "write"),
    [
        ("checklist", "TODO.md", lambda titles: "".join(f"- [ ] {title}\n" for title in titles)),
        (
            "task-master",
            "tasks/tasks.json",
            lambda titles: json.dumps(tagged(*({"id": n, "title": t} for n, t in enumerate(titles, 1))), indent=1),
        ),
    ],
)
def test_a_task_with_no_date_gets_that_of_the_commit_that_first_had_it(shop, tracker, path, write):
    for day, titles in (("05", ["Old"]), ("09", ["New", "Old"])):
        shop.write(path, write(titles))
        shop.git("add", "-A")
        shop.git("commit", "-m", "Plan", f"--date=2026-01-{day}T12:00")
    shop.cli("import", tracker)
    days = {title: shop.fields(row["id"]).get("created_at") for title, row in by_title(shop).items()}
    assert (days["Old"], days["New"]) == ("2026-01-05 12:00", "2026-01-09 12:00")


@pytest.mark.parametrize("moment", ["import.json 1", "t4_1_child.md 1", "imported.txt 1", "forget 1"])
def test_an_import_that_is_killed_and_run_again_gives_the_same_result(tmp_path, moment):
    def result(name, *deaths):
        shop = Shop.create(tmp_path / name)
        shop.write(
            ".beads/issues.jsonl", bead("a-4", "Four") + bead("a-4.1", "Child") + bead("a-9", "Nine", blocks="a-4")
        )
        shop.commit()
        for death in deaths:
            words = [sys.executable, Path(killer.__file__), death, "import", "beads"]
            assert subprocess.run(words, cwd=shop.root, capture_output=True).returncode == -9
        shop.cli("import", "beads")
        assert shop.dirt == ""
        return (
            shop.git("rev-parse", "HEAD^{tree}"),
            shop.git("rev-list", "--count", "HEAD"),
            shop.git("show", "aitask-ids:next_id.txt"),
        )

    assert result("killed", moment) == result("whole")
