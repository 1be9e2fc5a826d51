"""Reading the transcripts that programs keep: files of JSON lines that only grow."""

import contextlib
import functools
import json
import re
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import cast

from ....store.state.agent_records import AgentRecord, Usage
from .interface import AgentReport, HookState, Json

# The programs' formats are their own affair, so data of an unexpected shape is passed over.
ODD_SHAPE = (LookupError, TypeError, ValueError, AttributeError)
_OPENING_BYTES = 512 * 1024  # The first prompt comes after the program's own instructions.
_mutex = threading.Lock()
_found: dict[AgentRecord, Path] = {}


@dataclass(slots=True)
class Transcript:
    """What the entries read so far add up to."""

    session: str = ""
    state: HookState | None = None
    at: float = 0
    reason: str = ""
    usages: dict[str, Usage] = field(default_factory=dict[str, Usage])  # By message, since entries repeat one.
    prompted_at: float = 0
    reply: str = ""
    offset: int = 0

    def enter(self, state: HookState, entry: Json, reason: str = "") -> None:
        self.state, self.reason, self.at = state, reason, datetime.fromisoformat(entry["timestamp"]).timestamp()
        self.reply = ""

    def take_prompt(self, entry: Json, reason: str = "") -> None:
        self.enter(HookState.WORKING, entry, reason)
        self.prompted_at = self.at


Reader = Callable[[Transcript, Json], None]


def json_object(line: bytes | str) -> Json:
    """Return the object on this line, or an empty one if it holds anything else."""
    try:
        value: object = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return cast("Json", value) if isinstance(value, dict) else {}


def json_file(path: Path) -> Json:
    """Return the object in a program's own file. One that is missing or half written reads as empty."""
    try:
        return json_object(path.read_bytes())
    except OSError:
        return {}


def error_message(text: str) -> str:
    """Return the message inside an API's JSON error, or the text as it is."""
    match = re.search(r'"message":\s*"((?:[^"\\]|\\.)+)"', text)
    return match[1] if match else text


@functools.lru_cache(maxsize=512)
def _progress(path: Path) -> Transcript:
    return Transcript()


def read_transcript(path: Path, reader: Reader) -> AgentReport:
    """Give `reader` the entries that are new since the last call, and return the sum of all."""
    with _mutex:
        known = _progress(path)
        with contextlib.suppress(OSError), open(path, "rb") as file:
            # A file that has shrunk was rewritten. Reading it again is harmless, since entries are keyed.
            known.offset = known.offset if known.offset <= path.stat().st_size else 0
            file.seek(known.offset)
            for line in file:
                if not line.endswith(b"\n"):
                    break
                known.offset += len(line)
                with contextlib.suppress(*ODD_SHAPE):
                    reader(known, json_object(line))
        usage = sum(known.usages.values(), Usage())
        return AgentReport(
            known.state, known.at, known.reason, known.session, str(path), usage, known.prompted_at, known.reply
        )


def usage_in(paths: Iterable[Path], reader: Reader) -> Usage:
    """Add up these transcripts. One that was forked from another repeats its messages, which count once."""
    usages: dict[str, Usage] = {}
    for path in set(paths):
        read_transcript(path, reader)
        with _mutex:
            usages |= _progress(path).usages
    return sum(usages.values(), Usage())


def written_since(moment: float, paths: Iterable[Path]) -> list[Path]:
    """Return those that have changed since then, the one that changed last at the end."""
    times: dict[Path, float] = {}
    for path in paths:
        with contextlib.suppress(OSError):
            times[path] = path.stat().st_mtime
    return sorted((path for path in times if times[path] >= moment), key=times.__getitem__)


def own_transcripts(record: AgentRecord, in_its_folder: Sequence[Path]) -> list[Path]:
    """Choose this start's conversations among those that were held in its folder since, with the current one last.

    In a task's own worktree they all are, which is how one that follows `/clear` is found. In a shared checkout,
    only its first prompt tells a conversation from another agent's.
    """
    resumed = [Path(record.transcript)] if record.transcript else []
    if record.own_worktree:
        return [*resumed, *in_its_folder]
    if not resumed and record not in _found:
        cue = json.dumps(record.cue, ensure_ascii=False)[1:-1].encode()
        for path in in_its_folder:
            with contextlib.suppress(OSError), open(path, "rb") as file:
                if cue in file.read(_OPENING_BYTES):
                    _found.setdefault(record, path)
    return resumed or ([_found[record]] if record in _found else [])


def latest(hooks: AgentReport, transcript: AgentReport, record: AgentRecord) -> AgentReport:
    """Return the transcript's facts with the newer of the two states. A state from before this start is dropped."""
    if transcript.at > max(hooks.at, record.started):
        return transcript
    return replace(transcript, state=hooks.state, at=hooks.at, reason=hooks.reason)
