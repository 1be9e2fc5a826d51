import pytest

from support.shops import unchanged

TITLES = [
    "Fix C++ & OAuth2: v1.2 (#45)",
    "Use snake_case",
    "مرحبا بالعالم!",
    "a --> b <!-- c",
    "Two  Spaces",
    "X" * 300,
]


def ids(shop, *words):
    return [row["id"] for row in shop.cli_json("ls", *words)]


@pytest.mark.parametrize("title", TITLES, ids=lambda title: title[:12])
def test_a_title_is_kept_as_typed_and_is_no_part_of_the_description(shop, title):
    assert shop.cli_json("create", "-n", title, "-d", "Words.", "--silent")["title"] == title
    shop.cli("update", 2, "--description", "Other words.")
    task = shop.cli_json("show", 2)
    assert (task["title"], task["description"]) == (title, "Other words.")


def test_a_name_that_is_a_file_name_already_reads_with_spaces(shop):
    made = shop.cli_json("create", "--name", "add_export")
    assert made["title"] == "add export" and "<!--" not in shop.read(made["path"])


def test_a_description_copied_from_another_task_does_not_bring_its_title(shop):
    assert shop.cli_json("create", "-n", "plain", "-d", "<!-- title: Other -->\n\nWords.")["title"] == "plain"


def test_a_title_outlives_a_tool_that_rewrites_the_front_matter(shop):
    path = shop.cli_json("create", "--name", TITLES[0])["path"]
    shop.write(path, "---\nstatus: Ready\n---\n" + shop.read(path).rpartition("---\n")[2])
    assert shop.cli_json("show", 2)["title"] == TITLES[0]


def test_a_draft_keeps_its_title_when_it_gets_an_id(shop):
    shop.cli("create", "--name", TITLES[0], "--draft")
    assert [row["title"] for row in shop.cli_json("create", "--finalize-all")] == [TITLES[0]]


def test_a_new_title_adds_one_note_and_the_old_one_takes_it_away(shop):
    before = "---\r\nstatus: Ready\r\n---\r\n# A heading\r\n  text"
    shop.write(path := "aitasks/t5_old_name.md", before)
    assert shop.cli_json("show", 5)["title"] == "old name"
    assert shop.cli_json("update", 5, "--title", "New:\nname")["title"] == "New: name"
    assert shop.read(path) == before.replace("# A", "<!-- title: New: name -->\r\n\r\n# A")
    shop.cli("update", 5, "--title", "old name")
    assert shop.read(path) == before and "cannot be empty" in shop.refusal("update", 5, "--title", " ")


def test_ls_finds_words_in_descriptions_whatever_their_case_and_line_breaks(shop):
    shop.task(2, "export", "The CAFÉ menu\nis slow.", labels="[ui]")
    shop.task(3, "menu", "Nothing else.")
    assert (ids(shop, "menu"), ids(shop, "café", "MENU"), ids(shop, '"menu is"')) == (["2", "3"], ["2"], ["2"])
    assert ids(shop, "--search", "menu -label:ui") == ["3"] and ids(shop, "absent") == []
    assert "runs no checks" in shop.cli("ls", "is:stale", code=2).stderr


def test_update_changes_several_tasks_in_one_commit(any_shop):
    any_shop.task(2)
    any_shop.save()
    rows = any_shop.cli_json("update", 1, "t2", "--priority", "low", "--commit")
    assert [(row["id"], row["priority"]) for row in rows] == [("1", "low"), ("2", "low")]
    assert (any_shop.data.git("log", "-1", "--format=%s"), any_shop.dirt) == ("ait: Update t1, t2", "")


@pytest.mark.parametrize("words", [[9, "--priority", "low"], [2, "--remove-file-ref", "lib/auth.py"]])
def test_if_one_task_cannot_be_changed_none_is(shop, words):
    shop.task(2)
    with unchanged(shop):
        shop.refusal("update", 1, *words)


def test_a_search_finds_a_word_with_or_without_its_accents(shop):
    for title in ("Café in Łódź", "Cafe\u0301 in Lodz", "Coffee"):
        shop.cli("create", "--name", title)
    for words in (["cafe", "łódź"], ["café", "lodz"]):
        assert [row["id"] for row in shop.cli_json("ls", *words)] == ["2", "3"]
