import json
import sys

from support import stand_in_host
from support.landings import Forge
from support.queues import UNATTENDED, queue, rows, run_until_empty, states, use_tests


def test_a_review_comment_goes_back_to_the_agent_within_its_retries_and_the_fix_is_pushed(
    shop, worker, monkeypatch, tmp_path
):
    use_tests(shop)
    forge, answers = Forge(shop, monkeypatch), tmp_path / "answers.json"
    forge.tool(f'exec {sys.executable} -S {stand_in_host.__file__} {answers} "$@"')

    def run_with(*comments):
        nodes = [
            {"id": text, "body": text, "author": {"login": "ann"}, "authorAssociation": "OWNER"} for text in comments
        ]
        page = {"data": {"repository": {"pullRequest": {"list": {"nodes": nodes}}}}}
        usual = {"pr create": [Forge.ADDRESS], "pr view": [{"state": "OPEN"}], "graphql": [{"data": {"x": None}}]}
        answers.write_text(json.dumps({"{ comments(": [page], **usual}))
        return run_until_empty(shop)

    queue(shop, "write two 2\nfix two renamed", land_by="pull_request", queue_retries=1, **UNATTENDED)
    log = run_with()
    assert states(shop) == {"2": "in_review"}, log
    log = run_with("Rename it.")
    assert (states(shop), forge.bare.git("show", "aitask/t2_task:two")) == ({"2": "in_review"}, "renamed"), log
    run_with("Rename it.", "And again.")
    assert (states(shop), rows(shop)["2"].detail) == ({"2": "failed"}, "its pull request has 1 review comment")
