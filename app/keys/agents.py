"""The keys that start an agent, talk to it, and take in its work."""

from .declare import KeyAction, KeyGroup, Needs

KEYS = (
    KeyAction(
        "p",
        "pick",
        "pick",
        "Pick the task: check it, claim it, and start an agent",
        KeyGroup.TASK,
        Needs.TASK,
        "agents.pick_task",
    ),
    KeyAction(
        "C",
        "pick_with",
        "pick with…",
        "Pick the task with an agent and a model that you choose",
        KeyGroup.TASK,
        Needs.TASK,
        "agents.pick_with",
    ),
    KeyAction("g", "jump", "go to agent", "Jump to its agent's pane", KeyGroup.AGENT, Needs.TASK, "agents.jump"),
    KeyAction(
        "a",
        "approve",
        "plan",
        "Read its plan, and approve it or ask for changes",
        KeyGroup.AGENT,
        Needs.TASK,
        "agents.review_plan",
    ),
    KeyAction("t", "send", "tell", "Send its agent a message", KeyGroup.AGENT, Needs.TASK, "agents.send"),
    KeyAction("m", "land", "land", "Land it: test, merge and archive", KeyGroup.AGENT, Needs.TASK, "agents.land_task"),
    KeyAction(
        "x",
        "abort",
        "abort",
        "Abort it: stop the agent, and make it Ready again",
        KeyGroup.AGENT,
        Needs.TASK,
        "agents.abort_task",
    ),
    KeyAction(
        "R",
        "restart",
        "restart",
        "Start its agent again, resuming its conversation",
        KeyGroup.AGENT,
        Needs.TASK,
        "agents.restart_agent",
    ),
    KeyAction(
        "i", "flight", "in flight", "Show what is in flight", KeyGroup.PROJECT, Needs.NOTHING, "agents.show_flight"
    ),
    KeyAction(
        "w",
        "waiting",
        "next waiting",
        "Go to the next agent that needs you",
        KeyGroup.PROJECT,
        Needs.NOTHING,
        "agents.next_waiting",
    ),
)
