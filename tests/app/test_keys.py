import pytest

from aitboard.app.keys import BY_ID, KeyNames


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
        {"pick": "f5,+,alt+x", "save": "ctrl+t"},
        {id: binding.key for id, binding in BY_ID.items()},
    ],
)
def test_swapped_keys_and_keys_of_different_screens_are_no_mistake(keymap):
    assert KeyNames(keymap).mistakes == []


def test_a_key_that_does_not_exist_leaves_the_usual_one():
    assert KeyNames({"pick": "retrun"}).written("pick") == "p"
