"""What the scripted model can do in one step, whichever program it is talking to."""

import threading
from dataclasses import dataclass, field


@dataclass
class Say:
    text: str


@dataclass
class Read:
    path: object


@dataclass
class Write:
    path: object
    text: str


@dataclass
class Shell:
    command: str
    escalate: bool = False  # Only Codex makes a model ask for this; the others ask the user by themselves.


@dataclass
class Call:
    """Call a tool of aitboard's MCP server."""

    tool: str
    arguments: dict


class Ask:
    """Ask the user a question with the program's own dialog."""


class Fail:
    """Answer with an error that no retry cures."""


@dataclass
class UsageLimit:
    """Answer as the provider does when the user's allowance is spent."""

    until: int


class Outage:
    """Answer as the provider does when it is down."""


@dataclass
class Hold:
    """Keep the program waiting for an answer until the test releases it."""

    released: threading.Event = field(default_factory=threading.Event)
