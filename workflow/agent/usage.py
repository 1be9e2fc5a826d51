"""The tokens and money that a task's agents have spent, as far as their programs report them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0  # Cached tokens are included.
    output_tokens: int = 0
    cost: float | None = None  # In dollars. None where the program reports no cost.

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            sum(costs) if costs else None,
        )

    def __str__(self) -> str:
        tokens = f"{_rounded(self.tokens)} tokens"
        return tokens if self.cost is None else f"{tokens}, ${self.cost:.2f}"


def _rounded(number: int) -> str:
    if number >= 999_500:
        return f"{number / 1e6:.1f}M"
    return f"{number / 1e3:.0f}k" if number >= 10_000 else str(number)
