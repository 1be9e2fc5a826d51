"""OpenCode."""

from .interface import Launch, Program, option


class OpenCode(Program):
    def arguments(self, launch: Launch) -> list[str]:
        return [*option("--model", launch.model), "--prompt", launch.prompt]
