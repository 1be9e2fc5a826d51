"""What lands is whole, is work, and is tested. Anything else waits for a person, who is told why."""

import pytest

from aitboard.store.errors import Refused
from aitboard.store.secrets import has_secret_name, looks_secret
from aitboard.workflow.land.errors import FailedTests, HeldBack, Hold
from aitboard.workflow.land.land import land, land_unattended
from aitboard.workflow.pick.approve import approve, submit
from support.askers import text_of
from support.landings import sparse_file, work_on
from support.queues import use_tests
from support.repos import Repo
from support.shops import AUTH, CART, unchanged

TASK, ARCHIVED, CONFIG = "aitasks/t1_task.md", "aitasks/archived/t1_task.md", "aitasks/metadata/project_config.yaml"
MARKED = "<<<<<<< HEAD\none\n=======\ntwo\n>>>>>>> main\n"


@pytest.fixture
def night(shop):
    use_tests(shop, "true")
    shop.use_profile(create_worktree="true", headless="true")
    return shop


def hold_of(shop):
    with unchanged(shop), pytest.raises(HeldBack) as held:
        shop.do(land_unattended)
    return held.value.reason


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({AUTH: MARKED}, Hold.CONFLICT_MARKERS),
        ({".gitattributes": "*.lock -diff\n", "uv.lock": "a\n>>>>>>> main\n"}, Hold.CONFLICT_MARKERS),
        ({AUTH: "retry\n", CONFIG: "commit_prefix: ''\n"}, Hold.SETTINGS),
        ({AUTH: "retry\n", CONFIG: "test_command: 'true'\nsetup_command: rm -r tests\n"}, Hold.SETTINGS),
        ({AUTH: "retry\n", "aitasks/metadata/profiles/default.yaml": "headless: true\n"}, Hold.SETTINGS),
        ({".worktreeinclude": "*\n"}, Hold.SETTINGS),
        ({"deploy/.env.production": "KEY=1\n"}, Hold.SECRETS),
        ({"aiplans/notes.md": "I could not find out how.\n"}, Hold.ONLY_NOTES),
    ],
)
def test_the_queue_holds_it_back_and_a_person_who_is_told_can_land_it(night, files, reason):
    work_on(night, files=files)
    assert hold_of(night) is reason
    if reason is not Hold.ONLY_NOTES:
        assert "--yes, since t1" in night.refusal("land", 1)
    assert "t1 is archived" in night.cli("land", 1, "--yes").stdout


@pytest.mark.parametrize(
    "files",
    [
        {AUTH: "Title\n=======\n", ".env.example": "KEY=\n"},
        {AUTH: "retry\n", CONFIG: "test_command: 'true'\ncommit_prefix: 'chore: '\n"},
        {"cases/marked.txt": None, "moved/marked.txt": MARKED},
    ],
)
def test_work_that_only_resembles_those_lands_unattended_with_its_uncommitted_files(night, files):
    night.commit("A test case", {"cases/marked.txt": MARKED})
    work_on(night, files=files).write("new.py", "new\n")
    night.do(land_unattended)
    assert (night.read("new.py"), night.status(ARCHIVED)) == ("new\n", "Done")


def test_with_no_test_command_a_person_is_told_first_and_the_queue_lands_nothing(shop):
    shop.use_profile(create_worktree="true", headless="true")
    work_on(shop)
    assert hold_of(shop) is Hold.NO_TESTS
    shop.use_profile(create_worktree="true")
    assert shop.do(land, "yes").endswith("It is not tested.")
    assert "not tested" in text_of(shop.asker.questions[0])


def test_only_the_approval_of_the_plan_that_was_last_handed_in_counts(shop):
    use_tests(shop, "true")
    work_on(shop)
    assert hold_of(shop) is Hold.UNAPPROVED_PLAN
    shop.plan(1, "Retry.", edits=[AUTH])
    shop.do(approve)
    shop.plan(1, "Rewrite it all.", edits=[AUTH, CART])
    submit(shop.context(), "1")
    assert hold_of(shop) is Hold.UNAPPROVED_PLAN
    shop.do(approve)
    assert "t1 is archived" in shop.do(land_unattended)


def test_a_yes_to_uncommitted_work_is_no_yes_to_new_test_settings(night):
    work_on(night).write(CONFIG, "commit_prefix: ''\n")
    assert "--yes, since t1 changes how work is tested" in night.refusal("land", 1, "--commit-changes")


def test_the_queue_does_not_land_work_that_leaves_a_stash_behind(night):
    (tree := work_on(night)).write(CART, "stashed\n")
    tree.git("stash", "-q")
    assert hold_of(night) is Hold.LEFT_OUT


def test_in_the_shared_checkout_an_uncommitted_file_cannot_make_the_tests_pass(shop):
    use_tests(shop, "test -f helper.py")
    shop.use_profile(create_worktree="false")
    shop.claim()
    shop.commit("Retry (t1)", {AUTH: "retry\n"})
    shop.write("helper.py", "\n")
    with pytest.raises(FailedTests):
        shop.do(land, "yes")
    shop.commit("Help (t1)")
    assert "t1 is archived" in shop.do(land, "yes")


def staged_secret(tree):
    tree.write(".env.local", "KEY=hunter2\n")
    tree.git("add", "--all")


@pytest.mark.parametrize(
    ("leave", "name"),
    [
        (lambda tree: tree.write(".env.local", "KEY=hunter2\n"), ".env.local"),
        (staged_secret, ".env.local"),
        (lambda tree: tree.write("notes.txt", f"token: ghp_{'a1' * 18}\n"), "notes.txt"),
        (lambda tree: sparse_file(tree.root / "model.bin", 25), "model.bin"),
        (lambda tree: Repo.create(tree.root / "fixture"), "fixture/"),
    ],
)
def test_nobody_lands_work_without_one_of_its_files_until_git_ignores_that(night, leave, name):
    leave(tree := work_on(night))
    assert hold_of(night) in (Hold.SECRETS, Hold.LEFT_OUT)
    assert name in night.refusal("land", 1, "--yes", "--commit-changes")
    tree.git("reset", "-q")
    tree.write(".gitignore", f"{name}\n")
    night.do(land_unattended)
    assert night.git("log", "--all", "--format=%s", "--", name) == ""


@pytest.mark.parametrize(
    ("name", "is_secret"),
    [
        *(
            (name, True)
            for name in (".env", "a/.env.test", "prod.env", "id_ed25519", "tls.key", "gcp-credentials.json")
        ),
        *((name, False) for name in (".env.example", ".envrc", "secrets.py", "id_rsa.pub", "tokens.css", "env.ts")),
    ],
)
def test_a_secret_is_known_by_its_name(name, is_secret):
    assert has_secret_name(name) is is_secret


def test_a_pem_file_is_a_secret_only_if_it_holds_a_private_key(tmp_path):
    for kind, is_secret in (("RSA PRIVATE KEY", True), ("CERTIFICATE", False)):
        (file := tmp_path / "server.pem").write_text(f"-----BEGIN {kind}-----\nMIIEowIBAAKCAQEA\n")
        assert looks_secret(file) is is_secret


@pytest.mark.parametrize("place", [ARCHIVED, None, "aitasks/t1_renamed.md"])
def test_work_that_moves_or_deletes_its_own_task_lands_and_ends_the_claim(night, place):
    night.claim()
    night.worktree().commit("Retry (t1)", {AUTH: "retry\n", TASK: None, **({place: night.read(TASK)} if place else {})})
    night.do(land_unattended)
    snapshot = night.snapshot()
    assert (night.read(AUTH), night.locks, snapshot.runs, snapshot.backlog.tasks, night.dirt) == (
        "retry\n",
        {},
        {},
        {},
        "",
    )
    assert [night.status(f"aitasks/archived/{path.name}") for path in night.root.glob("aitasks/archived/*")] == (
        ["Done"] if place else []
    )


@pytest.mark.parametrize("files", [{ARCHIVED: "---\nstatus: Done\n---\n"}, {TASK: "---\nstatus: [\n---\n"}])
def test_work_that_doubles_or_breaks_its_own_task_is_refused_with_advice(night, files):
    work_on(night, files={AUTH: "retry\n", **files})
    with unchanged(night), pytest.raises(HeldBack, match="breaks its own task file") as held:
        night.do(land_unattended)
    assert TASK in held.value.advice


def test_a_conflict_with_another_task_is_said_before_a_pick_an_approval_and_a_landing(shop):
    shop.use_profile(create_worktree="true", parallel_admission="off")
    shop.task(2)
    shop.plan(1, "Retry.", edits=[AUTH])
    shop.save()
    work_on(shop, 2)
    shop.claim()
    assert "conflict with t2" in shop.asker.told
    shop.do(approve)
    assert "conflict with t2" in shop.asker.told
    shop.worktree().commit("Other (t1)", {AUTH: "other\n"})
    shop.do(land, "no")
    assert "conflict with t2" in text_of(shop.asker.questions[0])
    shop.do(land, "yes", id=2)
    shop.do(approve)
    assert f"conflicts with its base in {AUTH}" in shop.asker.told
    with pytest.raises(Refused, match="conflicts"):
        shop.do(land, "no")
