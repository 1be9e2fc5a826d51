"""Settings and profiles."""

import os
from dataclasses import replace

import pytest

from aitboard.store.errors import Refused
from aitboard.store.formats.profiles import AdmissionMode, AssessmentMode, Profile, profile_names
from aitboard.store.formats.settings import Column, Settings, read_profile, read_settings
from aitboard.store.project import Project
from aitboard.store.snapshot import SnapshotReader
from aitboard.store.state.trust import is_trusted, trust
from support.forms import ANY_TEXT, ANY_YAML

FILES = {
    "project_config.yaml": "default_profiles:\n  pick: fast\ntmux:\n  default_session: shop\n"
    "resource_admission_command: ./admit --now\ntest_command: make test\n",
    "userconfig.yaml": "email: me@example.com\nkeys:\n  pick: [P, enter]\n",
    "board_config.json": '{"columns": [\n{"id": "a", "title": "Später", "color": "red"},\n{"id": "b"}],\n'
    '"column_order": ["b", "gone"]}\n',
    "codeagent_config.json": '{"defaults": {"pick": "claudecode/big"}}\n',
    "models_claudecode.json": '{"models": [{"name": "big", "cli_id": "model-5"}]}\n',
    "task_types.txt": "Bug\n\nspike\n",
    "labels.txt": "ui\ncafé\n",
}
SETTINGS = Settings(
    email="me@example.com",
    profile="fast",
    tmux_session="shop",
    resource_command="./admit --now",
    test_command="make test",
    pick_agent="claudecode",
    pick_model="model-5",
    keys={"pick": "P,enter"},
    columns=(Column("b", "b"), Column("a", "Später", "red")),
    types=("bug", "spike"),
    labels=("ui", "café"),
)
PROFILE = (
    "headless: true\ncreate_worktree: yes\nbase_branch: dev\nparallel_admission: Confirm\n"
    "parallel_assessment: ask\nplan_verification_stale_after_hours: 1.5\n"
)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, tmp_path / ".git")


def write(project, name, content):
    file = project.metadata / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize("form", ["clean", *ANY_YAML])
def test_settings_in_an_ordinary_form_read_like_the_clean_files(project, form):
    for name, text in FILES.items():
        write(project, name, (ANY_YAML if name.endswith(".yaml") else ANY_TEXT).get(form, str.encode)(text))
    assert read_settings(project) == SETTINGS


@pytest.mark.parametrize("form", ["clean", *ANY_YAML])
def test_a_profile_in_an_ordinary_form_reads_like_the_clean_file(project, form):
    write(project, "profiles/mine.yaml", ANY_YAML.get(form, str.encode)(PROFILE))
    expected = Profile("mine", True, True, "dev", AdmissionMode.CONFIRM, AssessmentMode.ASK, 5400)
    assert read_profile(project, "mine") == expected


def test_no_settings_and_empty_settings_are_the_defaults(project):
    assert read_settings(project) == Settings()
    write(project, "project_config.yaml", "# Nothing yet.\n")
    assert read_settings(project) == Settings()


def test_personal_settings_override_the_projects(project):
    write(project, "project_config.yaml", FILES["project_config.yaml"])
    write(project, "userconfig.yaml", "default_profiles: {pick: remote}\n")
    assert (read_settings(project).profile, read_settings(project).tmux_session) == ("remote", "shop")


@pytest.mark.parametrize(
    ("name", "content", "line", "blocks"),
    [
        ("project_config.yaml", "a: b\nemail: a: b\n", 2, True),
        ("project_config.yaml", "a: b\nA: c\n", 2, True),
        ("project_config.yaml", "a: &x b\nc: *x\n", 2, True),
        ("project_config.yaml", "a: b\ndefault_profiles: remote\n", 2, True),
        ("project_config.yaml", "test_command: {a: b}\n", 1, True),
        ("userconfig.yaml", "- email\n", 1, True),
        ("userconfig.yaml", "a: b\nkeys: [p]\n", 2, False),
        ("codeagent_config.json", '{\n"defaults": }', 2, True),
        ("models_claudecode.json", "[]", 1, True),
        ("board_config.json", '{"columns": [\n\n}', 3, False),
        ("board_config.json", '{"columns": ["now"]}', 1, False),
        ("task_types.txt", "bug\n<<<<<<< a\nx\n=======\n>>>>>>> b\n", 2, False),
    ],
)
def test_a_broken_file_gives_its_line_and_blocks_unless_defaults_are_harmless(project, name, content, line, blocks):
    write(project, "codeagent_config.json", FILES["codeagent_config.json"])
    write(project, name, content)
    snapshot = SnapshotReader(project).read_tasks_only()
    (problem,) = snapshot.problems
    assert problem.startswith(f"aitasks/metadata/{name}:{line}: ")
    if blocks:
        with pytest.raises(Refused, match=name):
            snapshot.sound_profile()
    else:
        assert snapshot.sound_profile().name == "default"


@pytest.mark.parametrize("name", ["project_config.yaml", "profiles/default.yaml"])
@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("nowhere")], ids=["pipe", "dead link"])
def test_settings_that_are_no_regular_file_do_not_pass_for_absent(project, name, make):
    (project.metadata / "profiles").mkdir(parents=True)
    make(project.metadata / name)
    with pytest.raises(Refused, match=f"{name}: not a regular file"):
        SnapshotReader(project).read_tasks_only().sound_profile()


def test_the_shipped_profiles_turn_admission_off_and_only_remote_is_headless(project):
    profiles = [read_profile(project, name) for name in profile_names(project)]
    assert [(p.name, p.headless) for p in profiles] == [("default", False), ("fast", False), ("remote", True)]
    assert {(p.admission, p.assessment) for p in profiles} == {("off", "off")}


def test_absent_keys_mean_warn_and_no_assessment(project):
    write(project, "profiles/default.yaml", "name: default\n")
    profile = read_profile(project, "default")
    assert (profile.admission, profile.assessment, profile.plan_window) == ("warn", "off", None)


@pytest.mark.parametrize("value", ['"off"', "off", "false", "OFF", "False"])
def test_off_may_be_quoted_or_bare(project, value):
    write(project, "profiles/p.yaml", f"parallel_admission: {value}\n")
    assert read_profile(project, "p").admission is AdmissionMode.OFF


@pytest.mark.parametrize("value", ["block", "true", "on", '"false"', '""', "[warn]", "0"])
def test_any_other_admission_value_is_an_error_that_lists_the_three(project, value):
    write(project, "profiles/p.yaml", f"name: p\nparallel_admission: {value}\n")
    with pytest.raises(Refused, match=r"profiles/p\.yaml:2: parallel_admission .* confirm, warn, off"):
        read_profile(project, "p")


@pytest.mark.parametrize(
    "line", ["headless: maybe", "parallel_assessment: on", "plan_verification_stale_after_hours: a"]
)
def test_a_wrong_profile_value_is_not_replaced_by_a_default(project, line):
    write(project, "profiles/default.yaml", line)
    with pytest.raises(Refused, match=line.partition(":")[0]):
        SnapshotReader(project).read_tasks_only().sound_profile()


def test_a_local_profile_wins_and_its_name_may_be_in_any_case(project):
    write(project, "profiles/fast.yaml", PROFILE)
    write(project, "profiles/local/fast.yaml", "base_branch: mine\n")
    assert read_profile(project, "Fast") == replace(Profile("fast"), base_branch="mine")


@pytest.mark.parametrize("name", ["slow", "../project_config", "a\0", "x" * 300])
def test_an_unknown_profile_lists_those_that_exist(project, name):
    write(project, "project_config.yaml", "")
    with pytest.raises(Refused, match="default, fast, remote"):
        read_profile(project, name)


def test_trust_in_a_command_ends_when_it_changes(project):
    assert not is_trusted(project, "test_command", "make")
    trust(project, "test_command", "make")
    assert is_trusted(project, "test_command", "make")
    assert not is_trusted(project, "test_command", "make; more")


@pytest.mark.parametrize(
    "command",
    [
        "! grep -q TODO src/a.txt",
        "!grep x",
        "true",
        "no",
        "[ -f built ]",
        '[ "$CI" = 1 ] || make test',
        "[[ -d a ]] && make",
        "{ make; make test; }",
        '"./run tests" --all',
        "'a' && 'b'",
        "echo result: ok",
        "grep -q ' #x' a && echo \" # y\"",
        "echo a#b",
        "`which pytest` -q",
        "> log make test",
        "@make",
        "echo it\\'s",
    ],
)
@pytest.mark.parametrize(
    "layout",
    ["test_command: {}", "test_command:\t{}  # why\r\nemail: a\r\n", "test_command:\n  {}\n", "test_command:\n- {}\n"],
)
def test_a_command_is_taken_as_typed(project, command, layout):
    write(project, "project_config.yaml", layout.format(command))
    settings = read_settings(project)
    assert (settings.test_command, settings.problems) == (f"({command})" if "- {" in layout else command, ())


@pytest.mark.parametrize(
    ("value", "command"),
    [
        ("null", ""),
        ("# later", ""),
        ('"echo \\"a\\" # b"  # why', 'echo "a" # b'),
        ("'it''s # so'", "it's # so"),
        ('"make\n  test"', "make test"),
        ("[make, make test]", "(make) && (make test)"),
        ('[ "a", "b" ]', "(a) && (b)"),
        ("\n  - ! a\n  # why\n  - 'b'\n  - |\n    c\n    - d\n", "(\n! a\n)\n(\nb\n)\n(\nc\n- d\n)"),
        ("|\n  ! a\n  x_command: ! b\n", "! a\nx_command: ! b"),
        ("make \\\n  test\n\n  all\nemail: a", "make test all"),
        ("!!str make", "make"),
    ],
)
def test_what_is_plainly_yaml_around_a_command_is_read_as_yaml(project, value, command):
    write(project, "project_config.yaml", f"test_command: {value}\n")
    settings = read_settings(project)
    assert (settings.test_command, settings.problems) == (command, ())


@pytest.mark.parametrize(
    ("name", "line", "hint"),
    [
        *(
            ("project_config.yaml", f"{key}: make", "did you mean test_command?")
            for key in (
                "test_comand",
                "tset_command",
                "test-command",
                "testCommand",
                "test_cmd",
                "test_commands",
                "tests",
            )
        ),
        ("userconfig.yaml", "set_up_command: make", "did you mean setup_command?"),
        ("project_config.yaml", "worktree_directory: ..", "did you mean worktree_dir?"),
        ("project_config.yaml", "profile: fast", "did you mean default_profiles: {pick: NAME}?"),
        ("project_config.yaml", "default_profiles: {pik: fast}", "did you mean pick?"),
        ("project_config.yaml", "tmux: {test_command: make}", "left margin"),
        ("project_config.yaml", "land_by: pull_request", "set land_by in a profile?"),
        ("project_config.yaml", "test_in_flight: ture", "did you mean true?"),
        ("project_config.yaml", "default_profiles: {pick: fsat}", "did you mean fast?"),
        ("profiles/default.yaml", "test_command: make", "set test_command in project_config.yaml?"),
        ("profiles/default.yaml", "create_worktrees: true", "did you mean create_worktree?"),
        ("profiles/default.yaml", "land_by: pull-request", "did you mean pull_request?"),
        ("profiles/default.yaml", "admission: confirm", "did you mean parallel_admission?"),
        ("profiles/default.yaml", "queue_cost_limit: $20", "a number of dollars"),
    ],
)
def test_a_near_miss_stops_work_and_gives_the_line_and_what_was_meant(project, name, line, hint):
    write(project, name, f"# Mine.\n{line}\n")
    with pytest.raises(Refused) as refusal:
        SnapshotReader(project).read_tasks_only().sound_profile()
    assert str(refusal.value).startswith(f"aitasks/metadata/{name}:2: ") and hint in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "text", "hint"),
    [
        ("userconfig.yaml", "\ntheme: drak", "did you mean dark?"),
        ("project_config.yaml", "\nkeys: {pick: P}", "move it to userconfig.yaml"),
        ("board_config.json", '{\n"colums": []}', "did you mean columns?"),
        ("board_config.json", '{"columns": [\n{"id": "a", "colour": "red"}]}', "did you mean color?"),
    ],
)
def test_a_mistake_that_can_skip_nothing_is_named_and_stops_nothing(project, name, text, hint):
    write(project, name, text)
    settings = read_settings(project)
    assert settings.problems[0].startswith(f"aitasks/metadata/{name}:2: ") and settings.problems[0].endswith(hint)
    assert not settings.blocker


def test_the_keys_of_the_ait_tools_pass_in_silence_and_other_keys_stop_nothing(project):
    theirs = "lint_command: ! grep x\nverify_build:\nproject: {name: a}\ntmux: {default_split: a, monitor: {a: 1}}\n"
    write(project, "project_config.yaml", f"{theirs}default_profiles: {{pickrem: remote}}\ndeploy_command: ship\n")
    write(project, "profiles/default.yaml", "plan_verification_required: 1\nqa_run_tests: true\ndefault_email: first\n")
    snapshot = SnapshotReader(project).read_tasks_only()
    assert snapshot.problems == ()
    (unknown,) = snapshot.settings.unknown
    assert "project_config.yaml:6: deploy_command" in unknown


def test_settings_under_the_other_yaml_ending_do_not_pass_for_absent(project):
    write(project, "project_config.yml", "test_command: make\n")
    assert "call it project_config.yaml" in read_settings(project).blocker
    write(project, "profiles/default.yml", "headless: true\n")
    assert "call it default.yaml" in SnapshotReader(project).read_tasks_only().profile_problem
