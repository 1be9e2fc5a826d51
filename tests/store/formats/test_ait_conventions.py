"""The rules of the `ait` tools that aitboard follows when it reads tasks."""

import hashlib

import pytest

from aitboard.store.snapshot import SnapshotReader
from support.repos import Repo
from support.shops import Shop

RULES = "gates:\n  tests_pass:\n    blocks_dependents: true\n    signal_target: signed/<task-id>\n  lint:\n"


@pytest.fixture
def shop(tmp_path):
    return Shop.open(tmp_path / "shop")


def waits(shop, id):
    backlog = shop.snapshot().backlog
    return backlog.waits_on(backlog.tasks[str(id)])


def runs(*results):
    return "## Gate Runs\n\n" + "\n\n".join(f"> **• gate:{gate}** run=1 status={status}" for gate, status in results)


@pytest.mark.parametrize(
    ("fields", "results", "blocked"),
    [
        ({"gates": "[tests_pass, lint]"}, [("tests_pass", "pass")], False),
        ({"gates": "[tests_pass]"}, [("tests_pass", "fail"), ("tests_pass", "skip")], False),
        ({"gates": "[tests_pass]"}, [("tests_pass", "pass"), ("tests_pass", "fail")], True),
        ({"gates": "[lint]"}, [("lint", "pass")], True),
        ({"gates": "[tests_pass]", "also_blocks_dependents": "[lint]"}, [("tests_pass", "pass")], True),
        ({"active_gates": "[tests_pass]", "active_gates_digest": "a.b.c"}, [("tests_pass", "pass")], True),
    ],
)
def test_a_dependent_is_released_once_all_blocking_gates_have_passed(shop, fields, results, blocked):
    shop.write("aitasks/metadata/gates.yaml", RULES)
    shop.task(2, body=runs(*results), **fields)
    shop.task(3, depends="[2]")
    assert bool(waits(shop, 3)) == blocked


def test_the_gates_that_a_claim_recorded_count_and_a_signature_for_some_code_does_not(shop):
    parts = (hashlib.sha256(text).hexdigest()[:12] for text in (b"gates=absent", b"", b"active=tests_pass|filtered="))
    shop.write("aitasks/metadata/gates.yaml", RULES)
    shop.task(2, body=runs(("tests_pass", "pass")), active_gates="[tests_pass]", active_gates_digest=".".join(parts))
    shop.task(3, depends="[2]")
    assert waits(shop, 3) == ()
    shop.write("signed/t2", "code_digest=abc\n")
    assert waits(shop, 3) == ("2",)


def test_a_task_of_another_project_blocks_until_it_is_known_to_be_done(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("AITASKS_PROJECTS_INDEX", str(index := tmp_path / "projects.yaml"))
    shop.task(2, xdeps="[1, 2, 3, 4]", xdeprepo="web")
    assert waits(shop, 2) == ("1@web", "2@web", "3@web", "4@web")
    reader, web = SnapshotReader(shop.project), Repo(tmp_path / "web")
    reader.read()
    index.write_text(f"projects:\n  - name: web\n    path: {web.root}\n")
    web.task(1, status="Done")
    web.task(2)
    web.write("aitasks/archived/t3_old.md", "---\nstatus: Done\n---\n")
    backlog = reader.read().backlog
    assert backlog.waits_on(backlog.tasks["2"]) == ("2@web", "4@web") and "t2@web" in shop.cli("deps", 2).stdout


def test_a_reference_that_lost_its_brackets_and_spaces_is_read_as_it_was(shop):
    shop.commit("Add", {"app/[id]/my page.tsx": "", "a/[x]": "", "a/ x": ""})
    shop.task(2, file_references="[app/id/mypage.tsx:3, a/x]")
    assert shop.cli_json("show", 2)["file_references"] == ["app/[id]/my page.tsx:3", "a/x"]
    shop.cli("update", 2, "--remove-file-ref", "app/[id]/my page.tsx")
    assert shop.fields(2)["file_references"] == "[a/x]"


@pytest.mark.parametrize(
    ("flags", "depends"),
    [("", []), ("--batch", ["1_1"]), ("--sibling-dep", ["1_1"]), ("--batch --no-sibling-dep", [])],
)
def test_a_child_waits_on_its_last_sibling_only_when_called_as_ait_is_or_when_asked(shop, flags, depends):
    made = [shop.cli_json("create", "-n", "child", "-P", 1, "--commit", *flags.split()) for _ in range(2)]
    assert [child["depends"] for child in made] == [[], depends]
