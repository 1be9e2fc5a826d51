"""init, doctor and sync."""

import pytest

from support.scripts import hook, path_with_only, script
from support.shops import AUTH, LAYOUTS, Shop, unchanged


def test_init_ships_three_profiles_and_changes_nothing_that_is_there(shop):
    shop.write("aitasks/metadata/labels.txt", "mine\n")
    shop.cli("init")
    profiles = {name: shop.snapshot(name).profile for name in ("default", "fast", "remote")}
    assert [(p.admission, p.headless) for p in profiles.values()] == [("off", False), ("off", False), ("off", True)]
    assert (shop.root / "aitasks/metadata/profiles/remote.yaml").exists()
    assert shop.read("aitasks/metadata/labels.txt") == "mine\n"
    shop.git("check-ignore", "aitasks/metadata/userconfig.yaml")
    with unchanged(shop):
        assert "already set up" in shop.cli("init").stdout


def test_init_shared_publishes_the_locks_and_ids_that_were_local(shop):
    assert "no remote named origin" in shop.refusal("init", "--shared")
    shop.add_origin()
    shop.cli("lock", 1)
    shop.cli("create", "--name", "second")
    assert "aitask-" not in shop.git("ls-remote", "origin")
    shop.cli("init", "--shared")
    other = shop.clone("other")
    assert list(other.locks) == ["1"] and "t3_" in other.cli("create", "--name", "third").stdout


def test_doctor_reports_tools_settings_and_problem_files(shop, monkeypatch, tmp_path):
    assert "problem" not in {row["health"] for row in shop.cli_json("doctor")}
    shop.task(2, status="Wat")
    shop.profile("odd", parallel_admission="block")
    shop.write("aitasks/metadata/board_config.json", "{\n,")
    monkeypatch.setenv("PATH", path_with_only(tmp_path))
    report = shop.cli("doctor").stdout
    wanted = ["git version", "tmux     not installed", "no agent", "t2_task.md:2", "odd.yaml:1", "board_config.json:2"]
    assert [text for text in wanted if text not in report] == []


@pytest.fixture(params=LAYOUTS)
def pair(tmp_path, request):
    shop = Shop.open(tmp_path / "shop", request.param)
    shop.share()
    other = shop.clone("other")
    other.cli("init")
    return shop, other


def test_sync_exchanges_task_changes_and_leaves_the_rest_alone(pair):
    shop, other = pair
    other.cli("create", "--name", "theirs", "--commit")
    other.cli("sync")
    shop.cli("update", 1, "--priority", "low")
    shop.cli("create", "--name", "private", "--draft")
    shop.write("aitasks/metadata/userconfig.yaml", "theme: light\n")
    shop.write(AUTH, "staged\n")
    shop.git("add", AUTH)
    assert "1 commit received" in shop.cli("sync").stdout
    other.cli("sync")
    assert (other.fields()["priority"], shop.status(2), shop.git("status", "--porcelain")) == (
        "low",
        "Ready",
        f"M  {AUTH}",
    )
    assert not (other.root / "aitasks/new").exists() and not (other.root / "aitasks/metadata/userconfig.yaml").exists()
    assert "0 commits received, 0 sent" in shop.cli("sync").stdout


def test_a_conflict_keeps_both_sides_and_leaves_nothing_half_done(pair):
    shop, other = pair
    other.cli("update", 1, "--status", "Postponed")
    other.cli("sync")
    shop.cli("update", 1, "--status", "Editing", "--commit")
    with unchanged(shop):
        assert "aitasks/t1_task.md. Both sides are kept" in shop.refusal("sync")
    branch = shop.data.git("branch", "--show-current")
    assert "Postponed" in shop.git("show", f"origin/{branch}:aitasks/t1_task.md") and shop.status() == "Editing"
    assert shop.project.data_git.unfinished_operation() == ""


def test_edits_to_different_keys_of_one_task_are_merged(pair):
    shop, other = pair
    other.cli("update", 1, "--priority", "low")
    other.cli("create", "--name", "theirs", "--parent", 1)
    other.cli("sync")
    shop.cli("update", 1, "--effort", "high", "--description", "Reworded.")
    shop.cli("create", "--name", "ours", "--parent", 1)
    shop.cli("sync")
    fields = shop.fields()
    assert (fields["priority"], fields["effort"], fields["children_to_implement"]) == ("low", "high", "[t1_2, t1_1]")
    assert "Reworded." in shop.read("aitasks/t1_task.md") and shop.dirt == ""


def test_sync_reaches_an_origin_given_by_a_relative_path(pair):
    shop, _ = pair
    shop.git("remote", "set-url", "origin", "../shop-origin.git")
    shop.cli("update", 1, "--priority", "low")
    assert "1 sent" in shop.cli("sync").stdout


def test_sync_says_when_it_brings_in_an_id_that_is_used_here_too(shop):
    shop.add_origin()
    other = shop.clone("other")
    for clone in (other, shop):
        clone.cli("create", "--name", clone.root.name)
        result = clone.cli("sync")
    assert "the id 2 is used twice" in result.stderr and "init --shared" in result.stderr


def test_sync_does_not_publish_code_unasked(shop):
    shop.share()
    head = shop.go_stale()
    assert "--yes" in shop.refusal("sync")
    assert head not in shop.git("ls-remote", "origin", "main")
    shop.cli("sync", "--yes")
    assert head in shop.git("ls-remote", "origin", "main")


def test_sync_tries_again_when_someone_pushes_first(shop):
    shop.share()
    other = shop.clone("other")
    other.cli("create", "--name", "theirs", "--commit")
    hook(shop, "pre-push", f"rm \"$0\"; git -C '{other.root}' push -q")
    shop.cli("update", 1, "--priority", "low")
    shop.cli("sync")
    assert shop.status(2) == "Ready" and shop.head in shop.git("ls-remote", "origin", "main")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda shop, origin: shop.git("remote", "remove", "origin"), "no remote named origin"),
        (lambda shop, origin: origin.rename(origin.with_name("away")), "cannot be reached"),
        (lambda shop, origin: script(origin / "hooks/pre-receive", "echo frozen; exit 1"), "frozen"),
        (lambda shop, origin: shop.git("switch", "-q", "--detach"), "detached"),
        (lambda shop, origin: shop.git("-c", "sequence.editor=echo break >", "rebase", "-i", "HEAD"), "rebase"),
        (lambda shop, origin: (shop.task(2), hook(shop, "pre-commit", "echo not today; exit 1")), "not today"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_sync_that_cannot_be_done_names_the_cause_and_loses_nothing(shop, fault, cause):
    origin = shop.share()
    shop.cli("update", 1, "--priority", "low", "--commit")
    fault(shop, origin)
    with unchanged(shop):
        assert cause in shop.refusal("sync")
