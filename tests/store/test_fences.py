import pytest

from aitboard.store.fences import FenceTracker


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("a|```py|b|```|c", "outside opens inside closes outside"),
        ("````md|```sh|b|```|````|c", "opens inside inside inside closes outside"),
        ("~~~|```|~~~", "opens inside closes"),
        ("```|```sh|`````", "opens inside closes"),
        ("- ```sh|  b|  ```", "opens inside closes"),
        ("```a``` is inline|b", "outside outside"),
    ],
)
def test_only_a_bare_mark_of_the_same_kind_and_length_closes_a_fence(text, places):
    tracker = FenceTracker()
    assert [tracker.read(line).name.lower() for line in text.split("|")] == places.split()


def test_the_language_is_that_of_the_outer_fence():
    tracker = FenceTracker()
    tracker.read("````Markdown")
    tracker.read("```sh")
    assert tracker.language == "markdown"
