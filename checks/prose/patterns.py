"""The reader's patterns take a tenth of a second to compile, and most commands use few of them or none."""

import re
from typing import Any, cast


class _CompiledOnUse:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        found = self.__dict__[name] = getattr(re.compile(self._source, self._flags), name)
        return found


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Return what acts as `re.compile` would, but is compiled only when one of its methods is first called."""
    return cast(re.Pattern[str], _CompiledOnUse(source, flags))
