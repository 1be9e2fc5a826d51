"""Running `gh` or `glab` with nobody at the terminal, and reading the JSON that they print."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from ..errors import Refused
from ..runner import Command, Result

_Shape = TypeVar("_Shape")
_SECONDS = 120
_UNATTENDED = {
    **dict.fromkeys(("GH_PROMPT_DISABLED", "GH_NO_UPDATE_NOTIFIER", "GLAB_NO_PROMPT", "NO_COLOR"), "1"),
    "GLAB_CHECK_UPDATE": "false",
    # The first two would colour the JSON, and the rest would send a call to another repository.
    **dict.fromkeys(("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_REPO", "GITLAB_REPO", "GITLAB_HEAD_REPO")),
}


class ForgeError(Refused):
    @property
    def is_denied(self) -> bool:
        """Whether the host answered that there is no such thing, or none for this user. A rate limit is no answer."""
        return ("HTTP 404" in str(self) or "HTTP 403" in str(self)) and "rate limit" not in str(self).lower()


@dataclass(frozen=True, slots=True)
class ForgeProgram:
    name: str
    folder: Path

    def attempt(self, *words: str) -> Result:
        return Command([self.name, *words], self.folder, _UNATTENDED).run(_SECONDS)

    def pages(self, shape: type[_Shape], *words: str) -> list[_Shape]:
        """Return each JSON value that the call prints. With `--paginate`, one follows another."""
        result = self.attempt(*words)
        if result.code:
            raise ForgeError(f"{self.name} failed: {result.cause}")
        rest, pages = result.data.decode(errors="replace").strip(), list[_Shape]()
        try:
            while rest or not pages:
                value, end = json.JSONDecoder().raw_decode(rest)
                pages.append(msgspec.convert(value, shape))
                rest = rest[end:].lstrip()
        except (ValueError, msgspec.ValidationError) as error:
            raise ForgeError(f"{self.name} printed something unexpected: {error}") from None
        return pages

    def read(self, shape: type[_Shape], *words: str) -> _Shape:
        return self.pages(shape, *words)[0]
