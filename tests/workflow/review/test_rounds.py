"""A later round of review shows what changed since the last one, with the earlier comments beside their lines."""

import pytest

from support.shops import AUTH, CART

LINES = [f"line {number}\n" for number in range(1, 41)]


def text(**changes):
    return "".join(changes.get(f"n{number}", line) for number, line in enumerate(LINES, 1))


@pytest.fixture
def tree(shop, agent):
    """The worktree of t1, after a first round with a comment on each of three lines and one on the whole."""
    shop.commit("Longer", {AUTH: text()})
    shop.use_profile(create_worktree="true")
    shop.pick("proceed")
    shop.worktree().commit("Try (t1)", {AUTH: text(n5="first\n", n20="ignored\n", n35="fine\n"), CART: "basket\n"})
    comments = {f"{AUTH}:5": "Rename.", f"{AUTH}:20": "Why?", f"{CART}:1": "Undo.", ".": "Add tests."}
    shop.cli("review", 1, *(word for pair in comments.items() for word in ("--comment", *pair)), "--send")
    shop.worktree().commit("Mend (t1)", {AUTH: text(n1="top\nline 1\n", n5="second\n", n20="ignored\n", n35="fine\n")})
    return shop.worktree()


def shown(shop, *flags):
    return [" ".join(row.split()) for row in shop.cli("review", 1, *flags).stdout.splitlines()]


def test_only_what_is_new_is_shown_and_each_comment_follows_its_line(shop, tree):
    rows = shown(shop)
    assert "5 -first" in rows and "36 +fine" not in rows
    assert rows[rows.index("6 +second") + 1] == "« Round 1, when the line was `first`: Rename."
    assert rows[rows.index("21 ignored") + 1] == "« Round 1 (the line has not changed): Why?"
    assert rows[rows.index("1 basket") + 1].endswith("Undo.") and "« Round 1: Add tests." in rows
    rows = shown(shop, "--whole")
    assert "36 +fine" in rows and rows[rows.index("6 +second") + 1].endswith("Rename.")


def test_what_the_agent_merged_from_the_base_is_not_shown_as_new(shop, tree):
    shop.commit("Meanwhile", {"other.py": "other\n"})
    tree.git("merge", "-q", "--no-edit", "main")
    tree.git("mv", CART, "lib/basket.py")
    review = shop.cli_json("review", 1)
    assert review["changed_since_review"] == [AUTH, "lib/basket.py"]
    places = [(each["path"], each["line"], each["changed"]) for each in review["earlier_comments"]]
    assert places == [("", 0, False), (AUTH, 6, True), (AUTH, 21, False), ("lib/basket.py", 1, False)]


def test_a_third_round_starts_from_the_second_and_keeps_the_comments_of_both(shop, tree):
    shop.cli("review", 1, "--comment", f"{AUTH}:36", "And this.", "--send")
    tree.write(AUTH, tree.read(AUTH).replace("fine", "better"))
    rows = shown(shop)
    assert "6 +second" not in rows and rows[rows.index("6 second") + 1].startswith("« Round 1")
    assert rows[rows.index("36 +better") + 1].startswith("« Round 2")
