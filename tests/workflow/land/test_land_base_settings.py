"""A landing is not tested by settings that are older than its base's."""

import pytest

from aitboard.workflow.land.land import land
from support.landings import BRANCH, Forge, work_on
from support.shops import AUTH, unchanged

SETTINGS = "aitasks/metadata/project_config.yaml"


@pytest.mark.parametrize("older", [{}, {"test_command": "true"}])
def test_a_checkout_on_an_older_branch_does_not_skip_the_tests_of_the_base(shop, older):
    shop.settings(**older)
    work_on(shop)
    shop.git("branch", "older")
    shop.settings(test_command="false")
    shop.git("switch", "-q", "older")
    with unchanged(shop):
        assert "main has a test_command" in shop.refusal("land", 1, "--trust")


def test_a_branch_that_removed_the_test_command_does_not_skip_the_tests(shop):
    shop.settings(test_command="false")
    work_on(shop)
    shop.git("switch", "-qc", "mine")
    shop.settings()
    assert "main has a test_command" in shop.refusal("land", 1)


def test_a_pull_request_does_not_skip_the_tests_that_the_remotes_base_has_gained(shop, monkeypatch):
    forge = Forge(shop, monkeypatch)
    work_on(shop)
    forge.commit("Test it", {SETTINGS: "test_command: [lint, check]\n"})
    assert "origin/main has a test_command" in shop.refusal("land", 1)
    assert forge.bare.git("branch", "--list", BRANCH) == ""


@pytest.mark.parametrize("choice", ["an edit", "a newer branch", "a personal setting"])
def test_a_command_that_the_user_has_chosen_stands(shop, choice):
    work_on(shop)
    shop.git("branch", "older")
    shop.settings(test_command="false")
    if choice == "a personal setting":
        shop.git("switch", "-q", "older")
        shop.write("aitasks/metadata/userconfig.yaml", "test_command: 'true'\n")
    else:
        shop.write(SETTINGS, "test_command: 'true'\n")
    if choice == "a newer branch":
        shop.git("switch", "-qc", "newer")
        shop.save()
    shop.do(land, "yes", "yes")
    assert (shop.result.tests.outcome, shop.git("show", f"main:{AUTH}")) == ("passed", "retry")
