import re

import pytest

from support.shops import AUTH, CART, unchanged

TIME = r"\d{4}-\d\d-\d\d \d\d:\d\d"


def create(shop, *words, **options):
    return shop.cli("create", "--name", "Add CSV export!", *words, **options).stdout.strip()


def test_create_writes_every_field_and_prints_the_path(any_shop):
    flags = "--priority HIGH --effort low --type bug --status editing --labels ui,csv --deps t1,10_2 --commit"
    path = create(any_shop, "--desc", "Export it.", *flags.split())
    assert path == "aitasks/t2_add_csv_export.md"
    assert re.sub(TIME, "T", any_shop.read(path)) == (
        "---\npriority: high\neffort: low\ndepends: [1, t10_2]\nissue_type: bug\nstatus: Editing\nlabels: [ui, csv]\n"
        "created_at: T\nupdated_at: T\n---\n\n<!-- title: Add CSV export! -->\n\nExport it.\n"
    )
    assert (any_shop.data.git("log", "-1", "--format=%s"), any_shop.dirt) == ("ait: Add task t2: add csv export", "")


def test_without_commit_the_task_has_its_id_and_is_not_committed(shop):
    assert f"?? {create(shop)}" == shop.dirt


def test_a_description_comes_from_a_file_or_from_input(shop):
    assert shop.read(create(shop, "--desc-file", shop.root / CART)).endswith("\ncart\n")
    assert shop.read(create(shop, "--desc-file", "-", input=b"---\npiped\n")).endswith("\n---\npiped\n")


def test_a_new_id_is_above_every_live_and_archived_one_and_never_used_twice(shop):
    shop.write("aitasks/archived/t40_old.md", "")
    (shop.root / create(shop)).unlink()
    assert create(shop).startswith("aitasks/t42_")


def test_a_child_is_listed_in_its_parent(shop):
    paths = [create(shop, "--parent", "t1", "--commit") for _ in range(2)]
    assert paths == ["aitasks/t1/t1_1_add_csv_export.md", "aitasks/t1/t1_2_add_csv_export.md"]
    assert (shop.snapshot().backlog.tasks["1"].children, shop.dirt) == (("1_1", "1_2"), "")
    assert "is a child itself" in shop.refusal("create", "--name", "x", "--parent", "1_1")


def test_a_name_that_starts_with_a_number_makes_no_child(shop):
    shop.cli("create", "--name", "3 日本語 things")
    assert shop.cli_json("show", 2)["title"] == "3 日本語 things"


@pytest.mark.parametrize(
    ("words", "stamps"),
    [
        (["--file-ref", f"{AUTH}:1-2", "--file-ref", CART], True),
        (["--verifies", "9"], True),
        (["--followup-of", 1], False),
        ([], False),
    ],
)
def test_only_a_scope_stamps_the_baseline(shop, words, stamps):
    head = shop.head
    baseline = shop.fields(create(shop, *words, "--commit")).get("premise_baseline", "")
    assert re.fullmatch(f"{head} @ {TIME}" if stamps else "", baseline)


def test_a_follow_up_joins_the_topic_of_its_source(shop):
    create(shop, "--followup-of", 1)
    shop.cli("archive", 2)
    fields = shop.fields(create(shop, "--followup-of", 2))
    assert fields["anchor"] == "1" and "file_references" not in fields


@pytest.mark.parametrize("flag", ["--draft", "--batch"])
def test_a_draft_is_ignored_by_git_and_stamped_when_it_is_finalized(any_shop, flag):
    draft = create(any_shop, flag, "--file-ref", AUTH, "--parent", 1)
    assert re.fullmatch(r"aitasks/new/draft_\d{8}_\d{4}_add_csv_export\.md", draft)
    assert ("premise_baseline" in any_shop.fields(draft), any_shop.dirt) == (False, "")
    assert [row["path"] for row in any_shop.cli_json("ls", "--drafts")] == [draft]
    head = any_shop.commit()
    path = any_shop.cli("create", "--finalize", draft, "--commit").stdout.strip()
    assert (path, any_shop.baseline("1_1"), any_shop.dirt) == ("aitasks/t1/t1_1_add_csv_export.md", head, "")
    assert "parent" not in any_shop.fields(path) and not (any_shop.root / draft).exists()


def test_batch_with_commit_makes_a_task(shop):
    assert create(shop, "--batch", "--commit").startswith("aitasks/t2_")


def test_finalize_all_takes_every_draft_and_names_one_that_cannot_be_read(shop):
    assert create(shop, "--draft") != create(shop, "--draft")
    shop.write("aitasks/new/draft_20200101_0000_bad.md", "---\nlabels: [\n---\n")
    assert "bad.md" in shop.cli("create", "--finalize-all", code=1).stderr.splitlines()[-1]
    assert sorted(shop.snapshot().backlog.tasks) == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--name", "?!"], "no letter or digit"),
        (["--type", "epic"], "unknown type"),
        (["--deps", "soon"], "not a task id"),
        (["--parent", 9], "no live task"),
        (["--followup-of", 9], "no live task"),
        (["--file-ref", "../x"], "outside the repository"),
        (["--file-ref", "/etc/x"], "absolute"),
        (["--desc-file", "/no/such"], "No such file"),
        (["--desc", "x" * 2**21], "2 MB"),
        (["--desc", "<<<<<<< a\n=======\n>>>>>>> b"], "merge markers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_value_makes_no_task_and_uses_up_no_id(shop, words, cause):
    with unchanged(shop):
        assert cause in shop.refusal("create", "--name", "x", *words)
