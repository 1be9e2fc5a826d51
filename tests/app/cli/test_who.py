from support.flights import TEXT, flying, lay_out, worktree


def test_who_names_the_tasks_that_changed_or_plan_a_file_from_any_folder(repo):
    lay_out(repo)
    flying(repo, 1, "lib/auth.py")
    flying(repo, 2, "lib/cart.py", prose="Read lib/deep/pay.py first.")
    other = worktree(repo, 2)
    other.commit("Work (t2)", {"lib/auth.py": TEXT.replace("line 3\n", "three\n")})
    rows = repo.json("who", "lib/auth.py")
    assert [(row["task"], row["source"], row["lines"]) for row in rows] == [
        ("2", "observed", [[3, 3]]),
        ("1", "declared", []),
    ]
    assert repo.json("who", "../auth.py", cwd=other.root / "lib/deep") == rows
    assert repo.json("who", "lib/auth.py", cwd=repo.root / "docs") == rows
    assert repo.json("--repo", repo.root, "who", other.root / "lib/auth.py", cwd=repo.root.parent) == rows
    assert [row["path"] for row in repo.json("who", "lib/")] == ["lib/auth.py", "lib/auth.py", "lib/cart.py"]
    assert repo.json("who", "lib/deep/pay.py") == []
    assert "t2 task: has changed line 3 of it" in repo.run("who", "lib/auth.py").stdout


def test_what_could_not_be_read_is_said_beside_the_answer(repo):
    repo.task(1, status="Implementing")
    (repo.root / ".git/refs/heads/aitask-locks").write_text("1" * 40 + "\n")
    run = repo.run("who", "README.md", "--json")
    assert run.stdout == "[]\n"
    assert "the locks could not be read" in run.stderr
    assert "not known which files t1 will edit" in run.stderr


def test_a_path_outside_the_project_is_refused(repo):
    assert "outside the project" in repo.run("who", "../elsewhere.py", code=1).stderr


def test_an_old_claim_with_no_changes_is_named_but_is_no_editor(repo):
    flying(repo, 1, "README.md", updated_at="2020-01-01 10:00")
    for path in ("README.md", "."):
        run = repo.run("who", path, "--json")
        assert run.stdout == "[]\n" and "dead or old and holds no changes: t1" in run.stderr
