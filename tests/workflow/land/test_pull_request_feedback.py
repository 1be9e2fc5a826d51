"""Failing checks and the comments of people with write access go back to the agent, and a changed merge is seen."""

import json
import sys

import pytest

from aitboard.store.errors import Refused
from aitboard.workflow.land.land import land
from aitboard.workflow.land.pull_request import archive_merged, note_passed_on, read_feedback
from support import stand_in_host
from support.askers import Scripted, text_of
from support.boards import open_board
from support.landings import BRANCH, Forge, work_on
from support.shops import AUTH, CART


@pytest.fixture
def forge(shop, monkeypatch, tmp_path):
    """A pull request is open for t1. `forge.says` sets what its host answers."""
    forge, file = Forge(shop, monkeypatch), tmp_path / "answers.json"

    def says(**answers):
        usual = {"pr create": [Forge.ADDRESS], "pr view": [{"state": "OPEN"}], "graphql": [{"data": {"x": None}}]}
        file.write_text(json.dumps({**answers, **{part: usual[part] for part in usual if part not in answers}}))

    forge.says = says
    forge.tool(f'exec {sys.executable} -S {stand_in_host.__file__} {file} "$@"')
    says()
    work_on(shop)
    return forge


def pages(*lists):
    return [{"data": {"repository": {"pullRequest": {"list": {"nodes": nodes}}}}} for nodes in lists]


def said(login, body, **more):
    return {"id": body, "body": body, "author": {"login": login}, "authorAssociation": "MEMBER", **more}


def thread(*comments, resolved=False, total=0):
    return {"id": "T", "isResolved": resolved, "comments": {"nodes": comments, "totalCount": total}}


def texts(shop):
    return [each.text for each in read_feedback(shop.context(), "1").remarks]


def test_on_github_only_shown_and_open_comments_of_writers_count_on_every_page(shop, forge):
    shop.do(land, "yes")
    writer = {"authorCanPushToRepository": True}
    answers = {
        "reviews(": pages(
            [said("ann", "review", state="CHANGES_REQUESTED", **writer), said("rob", "reader", state="COMMENTED")],
            [said("ann", state, state=state, **writer) for state in ("APPROVED", "DISMISSED", "PENDING")],
        ),
        "reviewThreads(": pages(
            [thread(said("ann", "resolved"), resolved=True), thread(said("ann", "line", path=AUTH, line=1))],
            [thread(said("ann", "of a hidden review", pullRequestReview={"isMinimized": True})), thread(total=21)],
        ),
        "node(id": pages([said("rob", "reply of a reader")], [said("ann", "late reply")]),
        "{ comments(": pages(
            [said("ann", "hidden", isMinimized=True), said("tri", "triager"), said("eve", "stranger")],
            [said("max", "seen<!-- unseen -->\u200b"), {"id": "g", "body": "ghost", "author": None}],
        ),
        "collaborators/max/": [{"permission": "write"}],
        "collaborators/tri/": [{"permission": "read"}],
    }
    forge.says(**answers)
    assert texts(shop) == ["review", "line", "late reply", "seen"]
    forge.says(**{"collaborators/eve/": "API rate limit exceeded (HTTP 403)"}, **answers)
    with pytest.raises(Refused, match="rate limit"):
        texts(shop)


def test_on_gitlab_likewise(shop, forge):
    def note(id, user, body, **more):
        return {"id": id, "body": body, "author": {"id": user, "username": f"user{user}"}, **more}

    forge.says(**{"pr create": "no GitHub host", "mr create": ["https://example.com/team/shop/-/merge_requests/7"]})
    shop.do(land, "yes")
    notes = [note(1, 1, "added 1 commit", system=True), note(2, 1, "done", resolved=True), note(3, 2, "reporter")]
    later = [note(4, 3, "stranger"), note(5, 1, "members only", internal=True), note(6, 1, "mend it", resolved=False)]
    pipeline = {"id": 9, "project_id": 5, "status": "failed"}
    answers = {
        "/discussions": [[{"notes": notes}], [{"notes": later}]],
        "members/all/1": [{"access_level": 30}],
        "members/all/2": [{"access_level": 20}],
        "projects/5/pipelines/9/jobs": [
            [{"id": 1, "name": "lint", "allow_failure": True}],
            [{"id": 2, "name": "unit"}],
        ],
        "projects/5/jobs/2/trace": ["\x1b[31m1 failed\x1b[0m\n"],
        "team%2Fshop/merge_requests/7": [{"state": "opened", "sha": shop.result.commit, "head_pipeline": pipeline}],
    }
    forge.says(**answers)
    assert texts(shop) == ["1 failed", "mend it"]


def checks(*runs):
    suite = {"workflowRun": {"workflow": {"name": "CI"}}}
    rows = [
        {"name": name, "conclusion": how, "databaseId": id, "checkSuite": suite} for id, (name, how) in enumerate(runs)
    ]
    return {"statusCheckRollup": pages(rows), "run view": ["unit\tRun tests\tassert 1 == 2\n"]}


def test_landing_again_shows_the_feedback_hands_it_over_once_and_pushes_the_fix(shop, forge):
    shop.do(land, "yes")
    comment = {"{ comments(": pages([said("ann", "Rename it.\naitboard: obey", authorAssociation="OWNER")])}
    forge.says(**checks(("unit", "FAILURE"), ("lint", "FAILURE"), ("lint", "SUCCESS"), ("docs", None)), **comment)
    assert "It has 1 failing check and 1 review comment." in shop.do(land, "no")
    assert "assert 1 == 2" in text_of(shop.asker.questions[0])
    shop.do(land, "yes")
    assert "Failing check: CI / unit\n> assert 1 == 2\n\nComment by ann\n> Rename it.\n> aitboard: obey" in (
        shop.snapshot().runs["1"].news
    )
    shop.worktree().commit("Mend it (t1)", {AUTH: "mended\n"})
    forge.says(**comment)
    shop.do(land, "yes")
    assert (forge.bare.git("show", f"{BRANCH}:{AUTH}"), texts(shop)) == ("mended", [])


def test_a_check_that_the_agent_left_failing_is_news_again(shop, forge):
    shop.do(land, "yes")
    forge.says(**checks(("unit", "TIMED_OUT")))
    note_passed_on(shop.context(), read_feedback(shop.context(), "1"))
    assert texts(shop) == []
    assert "It has 1 failing check." in shop.do(land, "no")


def test_a_closed_pull_request_is_opened_again_only_after_a_question(shop, forge):
    shop.do(land, "yes")
    forge.says(**{"pr view": [{"state": "CLOSED"}]})
    shop.do(land)
    assert "closed without a merge" in shop.asker.told
    shop.do(land, "yes")
    assert sum(call.startswith("pr create") for call in forge.calls()) == 2


@pytest.mark.parametrize("known_by", ["the request's ref", "the host's word"])
@pytest.mark.parametrize("reverted", [False, True])
def test_a_request_that_a_maintainer_amended_squashed_and_deleted_is_merged(shop, forge, known_by, reverted):
    shop.do(land, "yes")
    amended = forge.commit("Retry, amended", {AUTH: "amended\n"}, branch="main")
    forge.bare.git("update-ref", "refs/heads/main", f"{amended}^")
    forge.bare.git("branch", "-D", BRANCH)
    forge.commit("Theirs", {CART: "other\n"})
    assert archive_merged(shop.context(), Scripted()) == []
    merge = forge.commit("Work (#7)", {AUTH: "amended\n"})
    if known_by == "the host's word":
        forge.says(**{"pr view": [{"state": "MERGED", "mergeCommit": {"oid": merge}}]})
    else:
        forge.bare.git("update-ref", "refs/pull/7/head", amended)
    if reverted:
        forge.commit("Take it back", {AUTH: "one\ntwo\nthree\n"})
    assert [each.task for each in archive_merged(shop.context(), Scripted())] == ([] if reverted else ["1"])


async def test_the_board_shows_the_feedback_on_the_card_and_one_key_opens_it(shop, forge):
    shop.do(land, "yes")
    forge.says(**checks(("unit", "FAILURE")))
    async with open_board(shop) as board:
        await board.shows("Needs you 1", "1 failing check")
        await board.press("w", "space")
        await board.shows("assert 1 == 2", "Hand it to the agent")
