import pytest

from aitboard.app.controller import action_function
from aitboard.app.keys import ACTIONS, AGENT, BOARD, BY_ID, GROUPS, PROJECT, TASK, KeyNames


@pytest.mark.parametrize(
    ("keymap", "mistake"),
    [
        ({"pik": "z"}, "maps pik, which is not a key's id"),
        ({"pick": "control+p"}, "maps pick to control+p, which is not the name of a key"),
        ({"pick": "retrun"}, "maps pick to retrun, which is not the name of a key"),
        ({"pick": "n"}, "gives n to both pick and new"),
        ({"pick": "?"}, "gives ? to both help and pick"),
    ],
)
def test_a_mistake_in_the_key_map_is_named(keymap, mistake):
    assert KeyNames(keymap).mistakes == [mistake]


@pytest.mark.parametrize(
    "keymap",
    [
        {"pick": "n", "new": "p"},
        {"pick": "f5,*,alt+x", "save": "ctrl+t"},
        {id: binding.key for id, binding in BY_ID.items()},
    ],
)
def test_swapped_keys_and_keys_of_different_screens_are_no_mistake(keymap):
    assert KeyNames(keymap).mistakes == []


def test_a_key_that_does_not_exist_leaves_the_usual_one():
    assert KeyNames({"pick": "retrun"}).written("pick") == "p"


@pytest.mark.parametrize("action", ACTIONS.values(), ids=ACTIONS)
def test_every_action_names_a_function(action):
    assert callable(action_function(action.function))


def test_no_id_is_declared_twice():
    ids = [binding.id for group in GROUPS.values() for binding in group]
    assert [id for id in BY_ID if ids.count(id) > 1] == []


def test_no_key_of_the_board_does_two_things():
    keys = [key for binding in (*BOARD, *TASK, *AGENT, *PROJECT) for key in binding.key.split(",")]
    assert sorted({key for key in keys if keys.count(key) > 1}) == []


def test_the_users_choice_takes_a_key_from_its_usual_action():
    names = KeyNames({"pick": "n,k"})
    assert [names.written(id, 2) for id in ("pick", "new", "go_up")] == ["n k", "", "↑"]
