import re
from pathlib import Path

import pytest

from aitboard.app.controller import action_function
from aitboard.app.keymap import KeyNames, keys_of_page
from aitboard.app.keys import BOARD, BY_ID, PAGES, SECTIONS, TAKES

RELEASED_IDS = """
details filter panels view fold mark clear_marks move_left move_right move_up move_down clear quit pick pick_with
tree undo lock unlock enqueue assess opt edit title status priority effort labels dependencies finalize archive
jump approve send land abort restart diff review done who try_notify flight waiting finished import release_old
doctor init locks record_conclusion sync refresh theme queue suggest conclusions messages restore new browse triage
go_up go_down go_page_up go_page_down go_first go_last go_left go_right open next_part back command_palette help
leave search_finished bring_back task_from_lines find_file mark_lines extend_down extend_up run_queue stop_queue
pause_queue unqueue queue_log comment comment_on_all drop_comment send_comments send_failure land_reviewed
run_tests test_output next_change previous_change next_file previous_file to_files to_diff reload_review keep_valid
postpone_stale close_obsolete mark_stale mark_alike audit_stale review_rewrite show_sound cancel read_on read_back
tick save save_draft finish_text new_line
"""


@pytest.mark.parametrize(
    ("keymap", "mistake"),
    [
        ({"pik": "z"}, "maps pik, which is not a key's id"),
        ({"pick": "control+p"}, "maps pick to control+p, which is not the name of a key"),
        ({"pick": "retrun"}, "maps pick to retrun, which is not the name of a key"),
        ({"pick": "y", "new": "y"}, "gives y to both pick and new"),
        ({"pick": "?", "help": "question_mark"}, "gives ? to both pick and help"),
    ],
)
def test_a_mistake_in_the_key_map_is_named(keymap, mistake):
    assert KeyNames(keymap).mistakes == [mistake]


@pytest.mark.parametrize(
    "keymap",
    [
        {"pick": "n", "new": "p"},
        {"pick": "f5,*,alt+x", "save": "ctrl+t"},
        {id: key.keys for id, key in BY_ID.items()},
    ],
)
def test_swapped_keys_and_keys_of_different_screens_are_no_mistake(keymap):
    assert KeyNames(keymap).mistakes == []


def test_every_released_id_can_still_be_mapped():
    assert [id for id in RELEASED_IDS.split() if "f9" not in str(KeyNames({id: "f9"}).keymap)] == []


def test_the_manuals_example_maps_its_keys_without_a_warning(repo):
    manual = (Path(__file__).parents[2] / "docs/keys.md").read_text("utf-8")
    repo.write("aitasks/metadata/userconfig.yaml", re.search(r"```yaml\n(.*?)```", manual, re.S)[1])
    snapshot = repo.snapshot()
    names = KeyNames(snapshot.settings.keys)
    assert (list(snapshot.problems), names.mistakes, names.written("pick")) == ([], [], "P")


def test_a_key_that_does_not_exist_leaves_the_usual_one():
    assert KeyNames({"pick": "retrun"}).written("pick") == "p"


def test_a_command_without_a_key_is_written_as_the_way_to_it_through_the_palette():
    assert KeyNames({}).written("sync") == "ctrl+p sync"


def test_every_action_names_a_function():
    assert all(callable(action_function(BY_ID[id].runs)) for id in TAKES)


def test_no_id_is_declared_twice():
    assert len(BY_ID) == sum(len(section.keys) for section in SECTIONS)


def test_the_board_has_few_keys_and_none_does_two_things():
    rows = [key for section in (BOARD, *BOARD.also) for key in section.keys if key.keys]
    keys = [name for key in rows for name in key.keys.split(",")]
    assert len(keys) == len(set(keys)) and len(rows) <= 27
    assert [key for key in keys_of_page(BOARD) if key.keys and key not in (*rows, *PAGES.keys)] == []


def test_the_users_choice_takes_a_key_from_its_usual_action():
    names = KeyNames({"pick": "n,k"})
    assert ([names.keys(id, 2) for id in ("pick", "new", "go_up")], names.mistakes) == (["n k", "", "↑"], [])
