"""What `doctor` notices beyond the tools and the settings."""


def said(shop):
    return "\n".join(f"{row['health']} {row['text']}" for row in shop.cli_json("doctor"))


def test_a_dependency_cycle_is_a_problem(shop):
    assert "cycle" not in said(shop)
    shop.task(2, depends="[3]")
    shop.task(3, depends="[2]")
    assert any(row.startswith("problem") and "cycle" in row and "t3" in row for row in said(shop).splitlines())


def test_a_backlog_md_folder_is_offered_for_import(shop):
    assert "import backlog-md" not in said(shop)
    shop.write("backlog/config.yml", "project_name: shop\n")
    shop.write("backlog/tasks/task-1 - One.md", "---\nid: task-1\ntitle: One\n---\n")
    assert "import backlog-md" in said(shop) and "import backlog-md" in shop.cli("init").stderr


def test_a_baseline_that_another_tool_dropped_is_named_by_doctor_and_by_the_pick(shop):
    shop.task(1, priority="high")
    shop.commit("ait: Update task t1: task")
    assert "triage --restore 1" in said(shop)
    shop.claim()
    assert "triage --restore 1" in shop.asker.told


def test_each_setting_in_use_is_given_with_its_place_and_an_unknown_key_is_a_note(shop):
    shop.write("aitasks/metadata/userconfig.yaml", "test_command: ! grep -q TODO a\ncolour: red\n")
    report = said(shop)
    assert "ok test_command: ! grep -q TODO a (aitasks/metadata/userconfig.yaml:1)" in report
    assert "note aitasks/metadata/userconfig.yaml:2: colour is not a setting" in report


def test_work_that_is_handed_in_is_told_of_the_misspelt_test_command(shop):
    shop.claim()
    shop.write("aitasks/metadata/userconfig.yaml", "test_comand: make\n")
    assert "did you mean test_command?" in shop.cli("done", 1).stdout
