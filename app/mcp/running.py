"""Running an aitboard command for a tool.

A tool's answer is its command's JSON, so the two cannot drift apart. The command runs in a process of its own, where
neither its output nor its failure can reach the protocol.
"""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent

from ...store.errors import explain
from ...store.runner import Command, ProgramError, own_module


@dataclass(frozen=True, slots=True)
class CommandOutput:
    value: Any
    warnings: str = ""  # What the command said on standard error, such as that the locks could not be read.

    def first(self, limit: int) -> "CommandOutput":
        """Cut a long list short, and say so. A whole backlog would fill the model's context."""
        rest = len(self.value) - limit
        more = f"{rest} more are left out: raise `limit` to see them." if rest > 0 else ""
        return replace(self, value=self.value[:limit], warnings=f"{self.warnings}\n{more}".strip())

    def as_result(self) -> CallToolResult:
        """Both parts go as text, since a client that gets structured content may show the model nothing else."""
        texts = [_as_text(self.value), *filter(None, [self.warnings])]
        return CallToolResult(content=[TextContent(type="text", text=text) for text in texts])


@dataclass(frozen=True, slots=True)
class CommandRunner:
    repo: Path
    profile: str | None = None

    def run(self, name: str, /, *arguments: str, text: str = "", **options: str | list[str] | bool) -> CommandOutput:
        """Run a command with `text` as its input. No value can pass for an option, and an empty option is left out."""
        words = [*own_module(), *name.split(), "--json"]
        for key, value in {"repo": str(self.repo), "profile": self.profile, **options}.items():
            flag = f"--{key.replace('_', '-')}"
            for each in value if isinstance(value, list) else filter(None, [value]):
                words.append(flag if each is True else f"{flag}={each}")
        try:
            done = Command([*words, "--", *arguments], name="aitboard").run(None, text.encode(errors="replace"))
        except ProgramError as error:
            raise ToolError(f"the arguments cannot be passed on ({explain(error)})") from None
        said = done.errors.strip()
        if done.code:
            cause = said.rpartition("\nError: ")[2].removeprefix("aitboard: ")
            raise ToolError(cause or f"`aitboard {name}` exited with {done.code}")
        return CommandOutput(json.loads(done.data), said)


def _as_text(value: object) -> str:
    """Titles stay readable in any script. A byte that was not UTF-8 keeps its JSON escape."""
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
