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
