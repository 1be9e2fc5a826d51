import os

import pytest

from aitboard.checks.redundancy import background
from aitboard.checks.search.index import with_index
from aitboard.checks.search.indexing import index_changes, index_files
from aitboard.checks.search.terms import term_set
from support.stores import EXPORT_FIX, open_shop


def found(repo, words):
    def search(index):
        index_files(index, repo.project.git, repo.head)
        return [path for path, _ in index.files.search(dict.fromkeys(term_set(words), 1), 5)]

    return with_index(repo.project, search)


@pytest.mark.parametrize(
    ("prose", "code"),
    [
        ("empty carts", "is_empty_cart"),
        ("exporting policies", "src/ExportPolicy.ts"),
        ("parsed HTTP headers", "parseHTTPHeader"),
        ("résumé", "resume"),
        ("корзина", "корзины"),
        ("购物车", "清空购物车"),
    ],
)
def test_prose_and_code_meet_in_the_same_terms(prose, code):
    assert term_set(prose) and term_set(prose) <= term_set(code)


def test_the_index_follows_head_and_leaves_out_what_nobody_writes(repo):
    repo.commit("Add", {"a.py": "wombat", "yarn.lock": "wombat", "vendor/x.js": "wombat", "b.bin": b"\0wombat"})
    assert found(repo, "wombats") == ["a.py"]
    odd = os.fsdecode(b'c"\xff.py')
    repo.commit("Move", {"a.py": None, odd: "wombat"})
    assert found(repo, 'wombats" OR NEAR(') == [odd]


def test_a_damaged_index_is_made_again(repo):
    assert found(repo, "shop") == ["README.md"]
    (file,) = (repo.project.state / "cache").glob("search-*.db")
    file.write_bytes(b"not a database" * 100)
    assert found(repo, "shop") == ["README.md"]


def test_a_commit_whose_file_git_lacks_costs_only_its_own_lines(repo):
    lost, kept = repo.commit("One", {"a.py": "wombat\n"}), repo.commit("Two", {"b.py": "quokka\n"})
    (repo.root / "a.py").unlink()
    blob = repo.git("rev-parse", "HEAD:a.py")
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()

    def read(index):
        index_changes(index, repo.project.git, repo.context().code.history(kept), range(3))
        return index.changes.get(lost)[1], index.changes.get(kept)[1]

    assert with_index(repo.project, read) == ([], ["quokka"])


def test_another_process_builds_the_index_and_tells_how_far_it_is(repo, monkeypatch):
    monkeypatch.setattr(background, "_SMALL_PROJECT", 0)
    fix, told = open_shop(repo).commit("Fix export for empty carts", EXPORT_FIX), []
    context = repo.context()
    results = background.search_in_background(context.code, repo.snapshot(), lambda *p: told.append(p), for_board=True)
    assert results["1"].done.commits[0].id == fix
    assert told == [("commit messages", 0, 4), ("commits", 0, 4), ("tasks", 0, 3), ("files", 0, 6)]
