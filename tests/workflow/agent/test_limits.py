from datetime import UTC, datetime, timedelta

import pytest

from aitboard.workflow.agent import launch, states
from aitboard.workflow.agent.busy import BusyWatch
from aitboard.workflow.agent.limits import LimitKind, limit_in_error, limit_in_pane
from aitboard.workflow.agent.news import resume
from aitboard.workflow.agent.panes import find_panes
from aitboard.workflow.pick.pick import PickOutcome
from support.askers import Scripted
from support.scripts import LISTEN, use_agent
from support.waiting import wait_for

USAGE, RATE, OUTAGE = LimitKind
NOON = datetime(2026, 12, 30, 12, 0)
NOON_UTC = NOON.replace(tzinfo=UTC)
SPENT = 'echo "You\'ve hit your usage limit. Try again in 3 hours."'


@pytest.mark.parametrize(
    ("text", "now", "kind", "wait"),
    [
        ("You've hit your usage limit. Try again in 3 hours.", NOON, USAGE, {"hours": 3}),
        ("You’ve hit your usage limit. Buy credits or try again in 4 days 2 minutes.", NOON, USAGE, {"minutes": 5762}),
        ("You've hit your usage limit. Try again at 3:05 PM.", NOON, USAGE, {"minutes": 186}),
        ("You've hit your usage limit. Try again at Jan 2nd, 2027 12:00 PM.", NOON, USAGE, {"days": 3, "minutes": 1}),
        ("You've hit your session limit · resets 4am (Asia/Tokyo)", NOON_UTC, USAGE, {"hours": 7, "minutes": 1}),
        ("Weekly limit reached ∙ resets Jan 1 at 12pm (UTC)", NOON_UTC, USAGE, {"days": 2, "minutes": 1}),
        ("5-hour limit reached ∙ resets 12pm", NOON, USAGE, {"minutes": 1}),
        ("You have exhausted your capacity. Your quota will reset after 1h2m3s.", NOON, USAGE, {"seconds": 3723}),
        (
            "You have reached your API usage limits. You regain access on 2026-12-31 at 00:00 UTC.",
            NOON_UTC,
            USAGE,
            {"hours": 12},
        ),
        ("You've hit your limit · resets 4am (Mars/Olympus)", NOON, USAGE, None),
        ("litellm.RateLimitError: please try again in 20.5s", NOON, RATE, {"seconds": 20.5}),
        ("Server is temporarily limiting requests (not your usage limit)", NOON, RATE, None),
        ("exceeded retry limit, last status: 429 Too Many Requests", NOON, RATE, None),
        ("API Error: 529 Overloaded", NOON, OUTAGE, None),
        ("We're currently experiencing high demand", NOON, OUTAGE, None),
    ],
)
def test_a_limit_has_its_kind_and_the_time_that_the_program_gave(text, now, kind, wait):
    limit = limit_in_pane(["Working", text[:40], text[40:], ">"] if text[40:41] == " " else [text], now.timestamp())
    assert (limit.kind, limit.until) == (kind, wait and (now + timedelta(**wait)).timestamp())
    assert limit_in_error(text, now.timestamp()).until == limit.until


@pytest.mark.parametrize(
    "text",
    [
        "Your credit balance is too low",
        "Quota exceeded. Check your plan and billing details.",
        "Unable to connect to API: SSL certificate has expired",
        "Invalid API key",
        "Prompt is too long: 500 tokens over",
    ],
)
def test_an_error_that_waiting_does_not_cure_is_no_limit(text):
    assert limit_in_error(text, 0) is None


def test_only_a_programs_last_words_count_and_not_its_talk_of_limits():
    assert limit_in_pane(["I added a rate limit, and a test for status 503.", "assert quota == 429"], 0) is None
    assert limit_in_pane(["API Error: 529", "Retrying", "Read a", "Read b", "Segmentation fault"], 0) is None


def test_an_agent_that_dies_of_its_limit_at_once_keeps_its_claim_and_is_resumed(shop, monkeypatch, tmp_path):
    monkeypatch.setattr(launch, "_GRACE_SECONDS", 60)
    agent = use_agent(monkeypatch, tmp_path, f'mkdir "$LOG/once" && {SPENT} && exit 1\n{LISTEN}')
    assert shop.pick().outcome is PickOutcome.LAUNCHED
    row = shop.cli_json("flight", 1)
    assert (row["state"], row["limit"]["kind"]) == ("waiting", "usage limit") and row["limit"]["until"]
    monkeypatch.setattr(launch, "_GRACE_SECONDS", 0)
    resume(shop.context(), Scripted(), "1", "The limit is over.")
    assert "The limit is over." in agent.started(2).brief and shop.row().limit is None


def test_a_limit_is_over_once_the_agent_has_been_told_to_go_on(shop, monkeypatch, tmp_path):
    monkeypatch.setattr(states, "_QUIET_SECONDS", 0)
    agent = use_agent(monkeypatch, tmp_path, f"{SPENT}; {LISTEN}")
    shop.pick()
    wait_for(lambda: shop.row().limit)
    resume(shop.context(), Scripted(), "1", "Your usage limit is over.")
    wait_for(lambda: agent.heard)
    assert shop.row().limit is None


def test_an_agent_is_busy_only_while_its_commands_use_the_processor(shop, monkeypatch, tmp_path):
    monkeypatch.setattr("aitboard.workflow.agent.busy._SHORTEST_LOOK", 0.3)
    build = 'while [ ! -e "$LOG/built" ]; do seq 99999 | cksum > /dev/null; done'
    agent, watch = use_agent(monkeypatch, tmp_path, f"{build}; {LISTEN}"), BusyWatch()
    shop.pick()
    pane = find_panes(shop.snapshot())["1"]
    wait_for(lambda: watch.is_busy("1", pane))
    (agent.log / "built").touch()
    wait_for(lambda: not watch.is_busy("1", pane))
