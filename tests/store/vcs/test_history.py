import os
import random
import subprocess

import pytest

from aitboard.store.vcs.history.index import HistoryReader
from aitboard.store.vcs.history.objects import Shape, entries
from support.gits import FAIL, WrappedGit
from support.repos import Repo

PATHS = ["a.py", "lib/b.py", "lib/c.py", "lib/deep/d.py", "lib.txt", "lib0"]
ODD_PATHS = ["é 直.py", "*.py", "[a].py", ":(top)x", "-n", 'q"\\', "tab\there", "line\nbreak", "a@{u}", "a~1", " edge "]


def index(repo):
    return HistoryReader(repo.project).at(repo.head)


def tangle(repo, size, seed=1):
    """Commits on branches that fork and merge at random, with dates in no order. Returns their ids."""
    chance, stream, tips = random.Random(seed), "", [1]
    for mark in range(1, size + 1):
        parents = chance.sample(tips, 2 if len(tips) > 1 and chance.random() < 0.3 else 1) if mark > 1 else []
        if mark == size:
            parents = tips
        tips = [tip for tip in tips if tip not in parents or chance.random() < 0.25] + [mark] * (mark > 1)
        stream += (
            f"commit refs/heads/main\nmark :{mark}\ncommitter A <a@b.c> {chance.randrange(10**9, 2 * 10**9)} +0000\n"
        )
        stream += f"data <<.\nChange (t{mark})\n.\n"
        stream += "".join(f"{'merge' if place else 'from'} :{parent}\n" for place, parent in enumerate(parents))
        for path in chance.sample(PATHS, chance.randrange(3)):
            stream += f"D {path}\n" if chance.random() < 0.2 else f"M 644 inline {path}\ndata <<.\n{mark % 4}\n.\n"
    subprocess.run(["git", "fast-import", "--quiet", "--force"], cwd=repo.root, input=stream.encode(), check=True)
    return repo.git("rev-list", "--topo-order", "--reverse", "main").split()


def since(history, baseline, path):
    return {history.ids[n] for n in history.since(history.numbers[baseline]).of(history.touching(path))}


def by_git(repo, baseline, head, path):
    """Git's own list, less the merges that took the file from one of their parents."""
    rows = repo.git("log", "--full-history", "--format=%H", f"{baseline}..{head}", "--", path).split()
    merges = {
        row.split()[0]: row.split()[1:]
        for row in repo.git("rev-list", "--merges", "--parents", head).split("\n")
        if row
    }
    names = [(id, other) for id in rows for other in merges.get(id, ())]
    same = {id for id, other in names if not repo.git("diff-tree", "-r", id, other, "--", path)}
    return set(rows) - same


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_the_index_agrees_with_git_on_a_tangled_history(tmp_path, object_format):
    repo = Repo.create(tmp_path / "shop", f"--object-format={object_format}")
    commits = tangle(repo, 40)
    history = index(repo)
    assert sorted(history.ids) == sorted(commits)
    assert sum(len(parents) > 1 for parents in history.parents) > 3
    for baseline in commits[::7]:
        for path in PATHS[:3]:
            assert since(history, baseline, path) == by_git(repo, baseline, "main", path)


def test_an_index_that_follows_head_anywhere_equals_one_read_afresh(repo):
    def facts(history):
        spans = {(base, path): since(history, base, path) for base in history.ids for path in (*PATHS, "lib")}
        return history.head, sorted(history.ids), spans

    commits, reader = tangle(repo, 60, seed=2), HistoryReader(repo.project)
    for head in [*commits[::5], *random.Random(3).sample(commits, 20)]:
        assert facts(reader.at(head)) == facts(HistoryReader(repo.project).at(head))


def test_a_folder_stands_for_what_is_under_it_and_not_for_similar_names(repo):
    commits = {path: repo.commit(path, {path: "x"}) for path in PATHS}
    history = index(repo)
    assert [history.ids[n] for n in history.touching("lib")] == [commits[path] for path in PATHS[1:4]]


def test_rewritten_history_is_forgotten_also_when_its_commits_are_gone(repo):
    reader = HistoryReader(repo.project)
    old = repo.commit("Old (t1)", {"old.py": "x"})
    reader.at(old)
    repo.git("mv", "old.py", "new.py")
    repo.git("commit", "-q", "--amend", "-m", "New (t2)")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("prune")
    history = reader.at(repo.head)
    assert old not in history.numbers
    assert (history.touching("old.py"), history.of_family("1"), history.of_family("2")) == ([], [], [1])


def test_the_next_process_reads_the_index_from_the_cache_and_survives_a_damaged_one(repo, tmp_path, monkeypatch):
    tangle(repo, 120)
    first, file = index(repo), repo.project.state / "cache/history"
    with monkeypatch.context() as patch:
        WrappedGit(tmp_path, patch, log=FAIL)
        assert index(repo) == first
    file.write_bytes(file.read_bytes()[:-9])
    assert index(repo) == first


def test_a_shallow_clone_has_what_it_has_until_it_is_deepened(repo):
    for number in (1, 2, 3):
        repo.commit(f"Change (t{number})", {f"{number}.py": "x"})
    shallow = Repo(repo.root.with_name("shallow"))
    repo.git("clone", "-q", "--depth=2", repo.root.as_uri(), shallow.root)
    reader = HistoryReader(shallow.project)
    history = reader.at(shallow.head)
    assert (len(history.ids), history.of_family("2"), history.of_family("3")) == (2, [], [1])
    shallow.git("fetch", "-q", "--unshallow")
    history = reader.at(shallow.head)
    assert [history.changes[n] for n in history.of_family("2")] == [("2.py",)]


def test_no_commits_make_an_empty_index(tmp_path):
    history = HistoryReader(Repo.create(tmp_path / "new").project).at(None)
    assert (history.head, history.touching("a.py"), history.as_of(0)) == (None, [], None)


def test_odd_paths_and_subjects_are_kept_exactly(repo):
    start = repo.head
    head = repo.commit("\x01" + "0" * 40 + " 1 --all %n é (t1)", dict.fromkeys(ODD_PATHS, "x"))
    repo.git("commit", "-q", "--allow-empty", "--allow-empty-message", "-m", "")
    history = index(repo)
    assert sorted(history.changes[1]) == sorted(ODD_PATHS)
    assert (history.subjects[1:], history.changes[2]) == ([repo.git("log", "-1", "--format=%s", head), ""], ())
    found = entries(repo.project.git, [(commit, path) for commit in (start, head) for path in ODD_PATHS])
    assert {place for place, entry in found.items() if entry} == {(head, path) for path in ODD_PATHS}


def test_a_path_that_is_not_utf8_is_kept(repo):
    path, blob = os.fsdecode(b"caf\xe9.py"), repo.git("rev-parse", "HEAD:README.md")
    repo.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
    repo.git("commit", "-q", "-m", "Add")
    assert index(repo).touching(path) == [1]


def test_a_submodule_is_a_path_like_any_other(repo):
    repo.git("config", "diff.ignoreSubmodules", "all")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor/lib")
    repo.git("commit", "-q", "--allow-empty", "-m", "Add")
    assert index(repo).touching("vendor/lib") == [1]
    found = entries(
        repo.project.git, [(repo.head, "vendor/lib"), (repo.head, "vendor/lib/x"), (repo.head, "README.md/x")]
    )
    assert [entry and (entry.id, entry.shape) for entry in found.values()] == [("1" * 40, Shape.SUBMODULE), None, None]


def test_the_users_log_settings_do_not_change_the_index(repo):
    repo.git("mv", "README.md", "é.md")
    repo.commit("Move é")
    before = index(repo)
    settings = {"log.showRoot": "false", "diff.renames": "copies", "color.ui": "always", "format.pretty": "oneline"}
    for key, value in {**settings, "i18n.logOutputEncoding": "latin1", "log.decorate": "full"}.items():
        repo.git("config", key, value)
    assert index(repo) == before
