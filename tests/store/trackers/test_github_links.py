import pytest

from aitboard.store.trackers.github import read_links

ADDRESS = "https://github.example/shop/shop/issues/4"


@pytest.mark.parametrize(
    ("body", "blockers", "tracked"),
    [
        ("Depends on #1, #2 and #3.", ["#1", "#2", "#3"], []),
        (f"**Blocked by:** {ADDRESS}", [ADDRESS], []),
        ("<!-- Write\n'Depends on #1' here. -->", [], []),
        ("### Blocked by\n\n- [ ] #1\n- [x] #2 the schema\n\n### Parts\n- [ ] #3", ["#1", "#2"], ["#3"]),
        (f"This depends on:\n- a review\n- #1\n- {ADDRESS}\n\nSee also:\n- #2", ["#1", ADDRESS], []),
        ("## Dependencies\n1. #1", ["#1"], []),
        ("It is not blocked by:\n- #1", [], []),
        (f"- [ ] {ADDRESS}\n- [ ] see #5", [], [ADDRESS]),
    ],
)
def test_the_text_of_an_issue_says_what_it_waits_for_and_what_it_tracks(body, blockers, tracked):
    links = read_links(body)
    assert (links.blockers, links.tracked) == (blockers, tracked)
