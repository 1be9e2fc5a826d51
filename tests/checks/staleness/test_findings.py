import pytest

from aitboard.checks.staleness import report
from support.stale_projects import commit_on, facts, staleness, written_against

AUTH = """LIMIT = 3


def check_token(token):
    if token.age > LIMIT * 60:
        return None
    return token.user
"""
LONG = "".join(f"def step_{n}(order):\n    return order.part_{n} + order.cost_{n}\n" for n in range(20))


def test_a_deleted_file_breaks_the_task_and_the_finding_quotes_the_line_and_names_the_commit(repo):
    path = written_against(repo, {"lib/auth.py": AUTH}, "Intro.\n\nRetry in lib/auth.py.")
    commit = commit_on(repo, "04-01", "Drop auth (t9)", {"lib/auth.py": None})
    result = staleness(repo)
    (finding,) = result.findings
    assert (result.grade, finding.kind, finding.commit.id) == ("broken", "path_gone", commit)
    assert repo.read(path).split("\n")[finding.line.number - 1] == finding.line.text == "Retry in lib/auth.py."
    assert commit[:7] in report.says(finding) and "Retry in lib/auth.py." in report.says(finding)
    assert report.card_label(result)[0] == "1 file gone"


def test_a_file_is_followed_through_several_renames(repo):
    written_against(repo, {"lib/auth.py": AUTH}, "Fix `check_token` in lib/auth.py.")
    commit_on(repo, "04-01", "Move", {"lib/auth.py": None, "src/auth.py": AUTH})
    commit_on(repo, "04-02", "Move again", {"src/auth.py": None, "src/tokens.py": AUTH})
    assert facts(staleness(repo)) == [("path_moved", "lib/auth.py", "", "src/tokens.py")]


@pytest.mark.parametrize("body", ["Fix auth.py.", "Fix lib/auth.py, soon to be src/auth.py."])
def test_a_move_is_no_finding_while_the_tasks_words_still_lead_to_the_file(repo, body):
    written_against(repo, {"lib/auth.py": AUTH}, body)
    commit_on(repo, "04-01", "Move", {"lib/auth.py": None, "src/auth.py": AUTH})
    assert staleness(repo).grade == "touched"


@pytest.mark.parametrize("body", ["Tidy everything in lib/.", "Create lib/retry.py."])
def test_a_renamed_folder_is_found_also_where_only_a_new_file_was_to_go_in_it(repo, body):
    written_against(repo, {"lib/auth.py": AUTH}, body)
    commit_on(repo, "04-01", "Move", {"lib/auth.py": None, "src/shop/auth.py": AUTH})
    assert facts(staleness(repo)) == [("folder_moved", "lib/", "", "src/shop/")]


def test_a_gutted_file_says_where_its_content_went(repo):
    written_against(repo, {"orders.py": LONG}, "Add logging to orders.py.")
    commit_on(repo, "04-01", "Split", {"orders.py": "from steps import *\n", "steps.py": LONG})
    result = staleness(repo)
    assert (result.grade, facts(result)) == ("broken", [("file_gutted", "orders.py", "", "steps.py")])


def test_a_name_is_checked_although_the_task_names_no_file_and_documents_do_not_keep_it_alive(repo):
    written_against(repo, {"lib/auth.py": AUTH, "CHANGELOG.md": "Added check_token.\n"}, "Make check_token retry.")
    commit_on(repo, "04-01", "Drop", {"lib/auth.py": "LIMIT = 3\n# This had check_token.\n"})
    assert facts(staleness(repo)) == [("name_gone", "lib/auth.py", "check_token", "")]


def test_a_file_in_any_other_language_is_searched_as_text(repo):
    written_against(repo, {"cart.rb": "def grand_total\n  1\nend\n# More.\n"}, "Round `grand_total` in cart.rb.")
    commit_on(repo, "04-01", "Drop", {"cart.rb": "def sum\n  1\nend\n# More.\n"})
    assert facts(staleness(repo)) == [("name_gone", "cart.rb", "grand_total", "")]


def test_a_heading_that_the_task_quotes_is_followed(repo):
    written_against(repo, {"guide.md": "# Guide\n## Daily use\nText.\n"}, 'Extend "Daily use" in guide.md.')
    commit_on(repo, "04-01", "Drop", {"guide.md": "# Guide\n## Other\nText.\n"})
    assert facts(staleness(repo)) == [("name_gone", "guide.md", "Daily use", "")]


def test_quoted_code_that_vanished_is_put_down_to_the_commit_that_removed_it(repo):
    written_against(repo, {"auth.py": AUTH}, "In auth.py this is wrong:\n```\nif token.age > LIMIT * 60:\n```")
    commit_on(repo, "04-01", "Reformat", {"auth.py": AUTH.replace(" * ", "*")})
    fix = commit_on(repo, "04-02", "Fix", {"auth.py": AUTH.replace(">", ">=")})
    commit_on(repo, "04-03", "Tune", {"auth.py": AUTH.replace(">", ">=").replace("60", "90")})
    result = staleness(repo)
    assert [(each.kind, each.commit.id) for each in result.findings] == [("quote_gone", fix)]
    assert result.grade == "broken"


def test_a_faulty_line_that_is_still_there_outweighs_a_change_around_it(repo):
    written_against(repo, {"auth.py": AUTH}, "`check_token` in auth.py is wrong: `token.age > LIMIT * 60`.")
    commit_on(repo, "04-01", "Edit", {"auth.py": AUTH.replace("token.user", "token.owner")})
    result = staleness(repo)
    assert (result.grade, report.card_label(result)) == ("touched", None)
    assert {each.kind for each in result.findings} == {"body_changed", "quote_holds"}


def test_cited_lines_count_when_they_are_rewritten_and_not_when_they_shift(repo):
    written_against(repo, {"auth.py": AUTH}, "See auth.py:5-6.")
    commit_on(repo, "04-01", "Shift", {"auth.py": f"import os\n\n{AUTH}"})
    assert staleness(repo).grade == "touched"
    commit_on(repo, "04-02", "Edit", {"auth.py": f"import os\n\n{AUTH.replace('return None', 'raise Expired')}"})
    assert facts(staleness(repo)) == [("lines_rewritten", "auth.py", "lines 5-6", "")]


def test_a_file_to_create_that_now_exists_breaks_the_task(repo):
    written_against(repo, {"lib/auth.py": AUTH}, "## Files to create\n\n- lib/export.py")
    commit_on(repo, "04-01", "Something", {"lib/export.py": "x = 1\n"})
    result = staleness(repo)
    assert (result.grade, facts(result)) == ("broken", [("already_exists", "lib/export.py", "", "")])


def test_words_that_were_added_after_a_change_know_of_it(repo):
    written_against(repo, {"lib/auth.py": AUTH}, "Change lib/auth.py.")
    commit_on(repo, "04-01", "Something", {"lib/export.py": "x = 1\n"})
    repo.task(1, "work", "Change lib/auth.py. Use the new lib/export.py.", created_at="2024-03-01 12:00")
    commit_on(repo, "05-01", "Update the task")
    assert staleness(repo).findings == ()


def test_the_work_of_prerequisites_is_expected_also_through_an_archived_one(repo):
    repo.write("aitasks/archived/t2_middle.md", "---\nstatus: Done\ndepends: [3]\n---\n")
    written_against(repo, {"auth.py": AUTH, "b.py": AUTH}, "Change auth.py and b.py.", depends="[2]")
    commit_on(repo, "04-01", "Drop auth (t3_1)", {"auth.py": None})
    result = staleness(repo)
    assert (result.grade, [each.expected for each in result.findings]) == ("touched", [True])
    commit_on(repo, "04-02", "Drop b (t4)", {"b.py": None})
    assert facts(staleness(repo)) == [("path_gone", "b.py", "", "")]


def test_a_merged_change_is_put_down_to_its_own_commit(repo):
    written_against(repo, {"auth.py": AUTH}, "Change auth.py.", depends="[2]")
    repo.git("switch", "-qc", "side")
    commit = commit_on(repo, "04-01", "Drop auth (t2)", {"auth.py": None})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "side", "-m", "Merge")
    assert [(each.commit.id, each.expected) for each in staleness(repo).findings] == [(commit, True)]


def test_the_plan_counts_and_struck_out_text_does_not(repo):
    written_against(repo, {"a.py": AUTH, "b.py": LONG}, "~~Change a.py.~~")
    plan = repo.plan(1, "Edit b.py.", name="work")
    commit_on(repo, "04-01", "Drop", {"a.py": None, "b.py": None})
    assert [(each.path, each.line.file) for each in staleness(repo).findings] == [("b.py", plan)]


@pytest.mark.parametrize(("edit", "kinds"), [("2", ["body_changed"]), ("1  # Why.", [])])
def test_a_method_in_a_large_file_is_judged_like_any_other(repo, edit, kinds):
    methods = "".join(f"    def step_{n}(self):\n        return {n} + 1\n\n" for n in range(700))
    code = f"class Big(\n    Base,\n):\n{methods}"
    written_against(repo, {"big.py": code}, "Fix `Big.step_350` in big.py.")
    commit_on(repo, "04-01", "Edit", {"big.py": "import os\n" + code.replace("350 + 1\n", f"350 + {edit}\n")})
    assert [(each.kind, each.name) for each in staleness(repo).findings] == [(kind, "Big.step_350") for kind in kinds]


def test_a_function_that_leaves_a_huge_file_is_found_beside_a_string_that_looks_like_code(repo):
    steps = "".join(f"def step_{n}(order):\n    return order.cost_{n}\n\n\n" for n in range(700))
    sample = 'def {}():\n    return """\n\ndef inner(): pass\n"""\n'
    written_against(repo, {"big.py": steps + sample.format("old_sample")}, "Fix `old_sample` in big.py.")
    commit_on(repo, "04-01", "Rename", {"big.py": steps + sample.format("new_sample")})
    assert facts(staleness(repo)) == [("name_renamed", "big.py", "old_sample", "new_sample")]


def test_a_change_in_a_named_folder_only_touches_the_task(repo):
    written_against(repo, {"lib/auth.py": AUTH}, "Tidy everything in lib/.")
    commit_on(repo, "04-01", "Edit", {"lib/auth.py": AUTH + "x = 1\n"})
    result = staleness(repo)
    assert (result.grade, result.changed) == ("touched", ("lib/",))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_code_between_tildes_is_a_quote_whatever_the_line_ends(repo, line_end):
    body = "In auth.py:\n~~~\nif token.age > LIMIT * 60:\n~~~\n".replace("\n", line_end)
    written_against(repo, {"auth.py": AUTH}, body)
    commit_on(repo, "04-01", "Fix", {"auth.py": AUTH.replace(">", ">=")})
    assert [each.kind for each in staleness(repo).findings] == ["quote_gone"]
