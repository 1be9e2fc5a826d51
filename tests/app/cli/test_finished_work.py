import io
import tarfile

import zstandard

from support.shops import unchanged

OLD = "---\nstatus: Done\nanchor: 3\ncompleted_at: 2025-01-01 10:00\n---\nThe ancient exporter.\n"


def bundle(shop, path, files):
    """Pack files as `ait zip-old` does."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    shop.write(path, zstandard.compress(packed.getvalue()))


def archived(shop, *words):
    return [row["id"] for row in shop.cli_json("ls", "--archived", *words)]


def test_a_finished_task_is_listed_searched_shown_and_brought_back(any_shop):
    plan = any_shop.plan(1, "The plan.")
    any_shop.save()
    any_shop.cli("archive", 1)
    assert (archived(any_shop), archived(any_shop, "login"), archived(any_shop, "absent")) == (["1"], ["1"], [])
    shown = any_shop.cli_json("show", 1)
    assert (shown["status"], shown["archived"]) == ("Done", True) and "The plan." in any_shop.cli("show", 1).stdout
    any_shop.cli("unarchive", 1)
    assert (any_shop.status(), any_shop.cli_json("show", 1)["plan"], any_shop.dirt) == ("Ready", plan, "")
    assert "completed_at" not in any_shop.fields() and archived(any_shop) == []


def test_a_child_brings_its_archived_parent_back(shop):
    shop.cli("create", "--name", "child", "--parent", 1, "--commit")
    shop.cli("archive", "1_1")
    assert "with its parent t1" in shop.cli("unarchive", "1_1").stdout
    assert (shop.status(1), shop.fields(1)["children_to_implement"], shop.dirt) == ("Ready", "[t1_1]", "")


def test_a_task_in_a_bundle_is_found_and_copied_out_while_the_bundle_stays(shop):
    bundle(shop, path := "aitasks/archived/_b0/old1.tar.zst", {"t150_old.md": OLD, "../t151_out.md": OLD})
    bundle(shop, "aiplans/archived/_b0/old1.tar.zst", {"p150_old.md": "The old plan."})
    shop.save()
    assert archived(shop, "ancient") == ["150"] and shop.cli_json("show", 150)["bundle"] == path
    assert shop.fields(shop.cli_json("create", "--name", "more", "--followup-of", 150)["path"])["anchor"] == "3"
    shop.cli("unarchive", 150)
    assert (shop.status(150), shop.read("aiplans/p150_old.md"), archived(shop)) == ("Ready", "The old plan.", [])
    assert path not in shop.git("show", "--stat") + shop.dirt


def test_a_damaged_bundle_is_named_and_the_rest_is_listed(shop):
    shop.write("aitasks/archived/_b0/old0.tar.zst", "not a bundle")
    shop.write("aitasks/archived/t7_loose.md", OLD)
    listing = shop.cli("ls", "--archived")
    assert "t7" in listing.stdout and "old0.tar.zst" in listing.stderr and "old0.tar.zst" in shop.refusal("show", 8)


def test_an_archived_task_with_an_older_word_for_done_is_done(shop):
    shop.write("aitasks/archived/t7_old.md", "---\nstatus: Completed\n---\n")
    assert shop.cli_json("show", 7)["status"] == "Done"
    shop.cli("unarchive", 7)
    assert shop.status(7) == "Ready"


def test_only_an_archived_task_can_be_brought_back(shop):
    with unchanged(shop):
        assert "is not archived" in shop.refusal("unarchive", 1) and "no archived task" in shop.refusal("unarchive", 9)
