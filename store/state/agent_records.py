"""What is remembered about the last start of a preset's program, so that it can be followed and resumed."""

from dataclasses import dataclass
from pathlib import Path

from ..records import RecordKind

_FILE = "agent.json"


@dataclass(frozen=True, slots=True)
class Usage:
    """The tokens and money spent, as far as the program reports them."""

    input_tokens: int = 0  # Cached tokens are included.
    output_tokens: int = 0
    cost: float | None = None  # In dollars. None where the program reports no cost.

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __bool__(self) -> bool:
        return bool(self.tokens or self.cost)

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        cost = round(sum(costs), 6) if costs else None
        return Usage(self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens, cost)

    def since(self, earlier: "Usage") -> "Usage":
        """Return how much this running total has grown."""
        return Usage(
            max(0, self.input_tokens - earlier.input_tokens),
            max(0, self.output_tokens - earlier.output_tokens),
            None if self.cost is None else max(0, self.cost - (earlier.cost or 0)),
        )

    @property
    def short_tokens(self) -> str:
        if self.tokens >= 999_500:
            return f"{self.tokens / 1e6:.1f}M"
        return f"{self.tokens / 1e3:.0f}k" if self.tokens >= 10_000 else str(self.tokens)

    def __str__(self) -> str:
        return f"{self.short_tokens} tokens" + ("" if self.cost is None else f", ${self.cost:.2f}")


@dataclass(frozen=True, slots=True)
class AgentRecord:
    program: str  # Empty for a command line, which has a record only to carry on an earlier usage.
    work: str  # The folder that the program runs in.
    cue: str = ""  # The first words of its prompt, by which its transcript is found.
    headless: bool = False
    profile: str = ""
    started: float = 0
    session: str = ""  # The conversation that this start resumed, and its transcript.
    transcript: str = ""
    spent: Usage = Usage()  # What the task's earlier starts used.
    recounted: Usage = Usage()  # The part of that which the resumed conversation reports again.
    own_worktree: bool = False  # No other agent works in its folder.


_AGENT = RecordKind(AgentRecord, "the record of an agent", f"aitboard/agents/*/{_FILE}")


def read_agent_record(folder: Path) -> AgentRecord | None:
    return _AGENT.read(folder / _FILE)


def write_agent_record(folder: Path, record: AgentRecord) -> None:
    _AGENT.write(folder / _FILE, record)
