"""Short messages: each stays above the key bar for long enough to be read, and in a list after that."""

import time
from collections import deque
from dataclasses import dataclass

from ..store.styled_text import Line, Tone, line, muted

_AT_ONCE = 3
_KEPT = 200


@dataclass(slots=True)
class _Message:
    text: str
    tone: Tone
    at: str
    seconds_left: float


class Messages:
    """This keeps the latest messages, and knows which of them are still to be shown."""

    def __init__(self) -> None:
        self._all: deque[_Message] = deque(maxlen=_KEPT)

    def add(self, text: str, tone: Tone) -> None:
        for earlier in self._all:
            if earlier.text == text:
                earlier.seconds_left = 0
        self._all.append(_Message(text, tone, time.strftime("%H:%M:%S"), min(15, 3 + len(text) / 20)))

    def age(self, seconds: float) -> None:
        for message in self._all:
            message.seconds_left -= seconds

    def current(self) -> list[Line]:
        showing = [message for message in self._all if message.seconds_left > 0][-_AT_ONCE:]
        return [text for message in showing for text in _lines(message, "» " if message.tone is Tone.PLAIN else "! ")]

    def history(self) -> list[Line]:
        lines = [text for message in reversed(self._all) for text in _lines(message, f"{message.at} ")]
        return lines or [muted("There has been no message yet.")]


def _lines(message: _Message, lead: str) -> list[Line]:
    first, *rest = message.text.split("\n")
    mark = lead, Tone.ACCENT if message.tone is Tone.PLAIN else message.tone
    return [line(mark, (first, message.tone)), *(line((text, message.tone), indent=len(lead)) for text in rest)]
