import pytest

from aitboard.store.git import Git, GitError, one_step
from support.gits import FAIL, HANG, WrappedGit


def test_one_process_answers_a_whole_step_and_still_sees_what_others_change(repo, tmp_path, monkeypatch):
    git, first = Git(repo.root), repo.head
    git.version()
    wrapped = WrappedGit(tmp_path, monkeypatch)
    with one_step():
        assert wrapped.runs_of(lambda: [(git.commit_id("HEAD"), git.remote(), git.branch()) for _ in range(5)]) == 2
        second = repo.commit("More", {"a.py": "a\n"})
        repo.git("gc", "--quiet", "--prune=now")
        repo.git("switch", "--quiet", "-c", "other", first)
        repo.git("remote", "add", "up.stream", "/nowhere")
        assert (git.commit_id("main"), git.commit_id("HEAD")) == (second, first)
        assert (git.branch(), git.remote()) == ("other", "up.stream")
        assert [each and each.data for each in git.objects(["main:a.py", "HEAD:a.py"], contents=True)] == [b"a\n", None]


@pytest.mark.parametrize("name", ["", "no such", "HEAD\nHEAD", "HEAD@{99}", "--all", "HEAD:README.md", "0" * 40])
def test_a_name_that_is_no_commit_does_not_spoil_the_next_answer(repo, name):
    with one_step():
        assert Git(repo.root).commit_id(name) is None
        assert Git(repo.root).commit_id("HEAD") == repo.head


@pytest.mark.parametrize(("fault", "cause"), [(FAIL, "on fire"), (HANG, "did not finish")])
def test_a_reader_that_fails_or_hangs_is_an_error_and_not_an_absence(repo, tmp_path, monkeypatch, fault, cause):
    WrappedGit(tmp_path, monkeypatch, cat_file=fault)
    if fault == HANG:
        monkeypatch.setenv("AITBOARD_GIT_TIMEOUT", "0.05")
    with pytest.raises(GitError, match=cause):
        Git(repo.root).commit_id("HEAD")
