"""The one store for the JSON files that aitboard keeps. Each holds a typed value and a format number.

A field that has a default can be added within a format. Any other change needs a new number, and an upgrade.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from .errors import Refused, explain
from .files import write_bytes

_Value = TypeVar("_Value")
_Fields = dict[str, Any]
_KINDS: list["RecordKind[Any]"] = []


class UnreadableRecord(Refused):
    """A record is damaged, or of a format that this version does not know. It has been left as it is."""


@dataclass(frozen=True, slots=True)
class RecordKind(Generic[_Value]):
    """How one kind of record is stored. Its shape is a frozen dataclass, or a dict of one type of value."""

    shape: type[_Value]
    name: str  # What an error calls it, such as "the queue's ledger".
    files: str = ""  # Where such records lie, as a pattern under git's common folder, so that `doctor` finds them.
    remedy: str = "Move that file away, and aitboard makes a new one"  # For a damaged record.
    format: int = 1
    upgrades: Mapping[int, Callable[[_Fields], _Fields]] = field(default_factory=dict[int, Any])  # From each format.
    is_cache: bool = False  # A cache that cannot be read counts as absent, and is made again.

    def __post_init__(self) -> None:
        _KINDS.append(self)

    def read(self, path: Path) -> _Value | None:
        """Return None if there is no such record."""
        try:
            return self.decode(path.read_bytes(), str(path))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, UnreadableRecord):
            if self.is_cache:
                return None
            raise

    def write(self, path: Path, value: _Value) -> None:
        self.read(path)  # A record that cannot be read is never replaced.
        write_bytes(path, self.encode(value))

    def encode(self, value: _Value) -> bytes:
        import msgspec  # The board's first frame reads no record, as a rule.

        # The standard library does the text, since msgspec refuses the escapes of a path that is not UTF-8.
        return json.dumps({"format": self.format, **msgspec.to_builtins(value)}, indent=1).encode() + b"\n"

    def decode(self, data: bytes, place: str) -> _Value:
        import msgspec

        try:
            fields = msgspec.convert(json.loads(data), _Fields)
            stored = msgspec.convert(fields.pop("format", 1), int)  # The first records had no number.
            while stored in self.upgrades:
                fields, stored = self.upgrades[stored](fields), stored + 1
            if stored == self.format:
                return msgspec.convert(fields, self.shape)
        except (ValueError, msgspec.ValidationError, RecursionError) as error:
            raise self.damaged(place, error) from None
        raise UnreadableRecord(
            f"{self.name} ({place}) has format {stored}, and this aitboard reads format {self.format}. "
            "Upgrade aitboard to the version that wrote it"
        )

    def damaged(self, place: object, cause: object) -> UnreadableRecord:
        return UnreadableRecord(f"{self.name} ({place}) is damaged: {cause}. {self.remedy}")


def unreadable_records(common: Path) -> Iterator[str]:
    """Name each record of a repository that cannot be read, among the kinds that have been imported."""
    for kind in _KINDS:
        for path in sorted(common.glob(kind.files)) if kind.files else ():
            try:
                kind.read(path)
            except (OSError, UnreadableRecord) as error:
                yield explain(error)
