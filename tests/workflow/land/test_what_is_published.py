"""Only the task's own work is published, and only to where the user sent it."""

import pytest

from aitboard.store.vcs.merging.publishing import route_for
from aitboard.workflow.land.errors import HeldBack
from aitboard.workflow.land.land import land, land_unattended
from aitboard.workflow.land.pull_request import archive_merged
from aitboard.workflow.queue.sharing import Sharing
from support.askers import Scripted
from support.landings import BRANCH, Forge, work_on
from support.queues import use_tests
from support.repos import Repo
from support.shops import AUTH, CART

UPSTREAM, FORK = "https://github.example/acme/shop.git", "git@github.example:dev/shop.git"


@pytest.fixture
def forge(shop, monkeypatch):
    return Forge(shop, monkeypatch)


@pytest.mark.parametrize(
    ("remotes", "settings", "route"),
    [
        ({"origin": UPSTREAM, "deploy": "https://heroku.example/shop"}, {}, ("origin", "origin")),
        ({"origin": FORK, "upstream": UPSTREAM}, {"branch.main.remote": "origin"}, ("upstream", "origin")),
        ({"origin": FORK, "acme": UPSTREAM}, {"branch.main.remote": "acme"}, ("acme", "origin")),
        ({"origin": UPSTREAM, "mine": FORK}, {"remote.pushDefault": "mine"}, ("origin", "mine")),
        ({"origin": UPSTREAM, "mine": FORK}, {"branch.main.pushRemote": "mine"}, ("origin", "mine")),
        ({"origin": FORK, "upstream": UPSTREAM}, {"remote.origin.gh-resolved": "base"}, ("origin", "origin")),
        ({"origin": FORK, "upstream": "https://github.example/acme/template"}, {}, ("origin", "origin")),
        ({"origin": "https://git.private.example/dev/shop", "upstream": UPSTREAM}, {}, ("origin", "origin")),
    ],
)
def test_gits_settings_say_where_a_pull_request_and_its_branch_go(repo, remotes, settings, route):
    for key, value in ({f"remote.{name}.url": url for name, url in remotes.items()} | settings).items():
        repo.git("config", key, value)
    found = route_for(repo.project.git, "main")
    assert (found.upstream, found.fork) == route


@pytest.mark.parametrize("by_push_address", [False, True])
def test_the_branch_goes_to_the_fork_and_the_merge_is_seen_upstream(shop, forge, by_push_address):
    fork = Repo(shop.root.with_name("fork.git"))
    shop.git("clone", "-q", "--bare", forge.bare.root, fork.root)
    for bare, url in ((forge.bare, UPSTREAM), (fork, FORK)):
        shop.git("config", f"url.{bare.root}.insteadOf", url)
    shop.git("remote", "set-url", "origin", UPSTREAM if by_push_address else FORK)
    shop.git(
        *(("config", "remote.origin.pushurl", FORK) if by_push_address else ("remote", "add", "upstream", UPSTREAM))
    )
    work_on(shop)
    forge.commit("Theirs", {CART: "other\n"})
    shop.do(land, "yes")
    assert (forge.bare.git("branch", "--list", BRANCH), fork.git("show", f"{BRANCH}:{CART}")) == ("", "other")
    assert (
        f"--head=dev:{BRANCH} " in forge.calls()[0] and "--repo=https://github.example/acme/shop " in forge.calls()[0]
    )
    forge.commit("Work (#7)", {AUTH: "retry\n"})
    assert [each.task for each in archive_merged(shop.context(), Scripted())] == ["1"]


def private_branch(shop):
    shop.git("switch", "-qc", "diary")
    shop.commit("Private", {"diary.txt": "private\n"})
    shop.git("switch", "-q", "main")


def test_a_pull_request_never_brings_unpushed_commits_of_another_branch(shop, forge):
    private_branch(shop)
    tree = work_on(shop)
    tree.commit("Unnamed", {CART: "more\n"})
    tree.git("branch", "backup")
    tree.git("merge", "-q", "--no-edit", "diary")
    assert "1 unpushed commit of another branch" in shop.refusal("land", 1, "--yes")
    tree.git("reset", "-q", "--hard", "backup")
    shop.do(land, "yes")
    assert forge.bare.git("diff", "--name-only", "main", BRANCH).split() == [AUTH, CART]


@pytest.mark.parametrize(
    ("issue", "sibling", "said"),
    [
        ("https://github.example/acme/shop/issues/41", False, "Closes https://github.example/acme/shop/issues/41"),
        ("https://github.example/acme/shop/issues/41", True, "Part of https://github.example/acme/shop/issues/41"),
        ("https://jira.example/browse/SHOP-41", False, "It came from https://jira.example/browse/SHOP-41"),
    ],
)
def test_a_pull_request_names_its_issue_and_closes_it_with_the_last_task(shop, forge, tmp_path, issue, sibling, said):
    shop.git("config", f"url.{forge.bare.root}.insteadOf", UPSTREAM)
    shop.git("remote", "set-url", "origin", UPSTREAM)
    for id in (1, 2) if sibling else (1,):
        shop.task(id, issue=issue)
    shop.save()
    forge.tool(f'echo "$@" > {tmp_path}/words; echo {Forge.ADDRESS}')
    work_on(shop).commit("Ring \x07 and \x1b[2Jclear", {CART: "more\n"})
    shop.do(land, "yes")
    assert (tmp_path / "words").read_text().endswith(f"- Ring and clear\n\n{said}\n")


def test_a_squash_keeps_each_trailer_once_and_no_control_byte(shop):
    shop.use_profile(create_worktree="true", land_by="squash")
    tree, signed = work_on(shop), "Signed-off-by: Dev <dev@example.com>"
    tree.commit(f"One \x1b]0;owned\x07more\n\n{signed}\nFixes: #3\x1b[0m", {CART: "one\n"})
    tree.commit(f"Two\n\nWhy: it is prose, since\nmore lines follow.\n\n{signed}", {CART: "two\n"})
    shop.do(land, "yes")
    message = shop.git("log", "-1", "--format=%B", shop.result.commit).strip()
    assert message == f"task (t1)\n\n* Retry (t1)\n* One more\n* Two\n\n{signed}\nFixes: #3"


@pytest.fixture
def shared(shop):
    use_tests(shop, "true")
    shop.use_profile(create_worktree="true", headless="true", queue_lands="true")
    return Repo(shop.share())


def land_as_the_queue(shop, meanwhile=lambda: None):
    log = []
    with Sharing(shop.context(), log.append).landing(shop.snapshot(), "1"):
        meanwhile()
        shop.do(land_unattended)
    return "\n".join(log)


def test_the_queue_pushes_what_it_landed_and_no_tag_of_the_users(shop, shared):
    shop.git("config", "push.followTags", "true")
    work_on(shop)
    shop.git("tag", "-am", "Private", "private")
    land_as_the_queue(shop)
    assert (shared.git("show", f"main:{AUTH}"), shared.git("tag")) == ("retry", "")


@pytest.mark.parametrize("files", [{"notes.txt": "private\n"}, {}])
def test_a_commit_of_the_users_keeps_the_queue_from_pushing_even_if_it_comes_during_the_landing(shop, shared, files):
    work_on(shop)
    assert "main is not pushed" in land_as_the_queue(shop, lambda: shop.commit("Private", files))
    assert shop.read(AUTH) == "retry\n" and "Private" not in shared.git("log", "--all", "--format=%s")


def test_the_queue_does_not_land_what_it_could_only_push_with_another_branchs_commits(shop, shared):
    private_branch(shop)
    work_on(shop).git("merge", "-q", "--no-edit", "diary")
    with pytest.raises(HeldBack, match="unpushed commit of another branch"):
        land_as_the_queue(shop)
