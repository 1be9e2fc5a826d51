"""Which ports each worktree and trial checkout has. The list covers all the user's projects on this machine."""

import os
import socket
from pathlib import Path

from platformdirs import user_state_path

from ..errors import Refused
from ..files import exclusive
from ..records import RecordKind

_EACH = 10
_FIRSTS = range(20000, 32760, _EACH)  # The system hands out the ports above these by itself.
_PORTS = RecordKind(dict[str, int], "the list of ports")


def first_port(git_dir: Path) -> int:
    """Return the first of a checkout's ten ports. They are its own for as long as its git folder exists."""
    file = user_state_path("aitboard") / "ports.json"
    if port := (_PORTS.read(file) or {}).get(str(git_dir)):
        return port
    with exclusive(file.with_suffix(".lock")):
        owners = {owner: port for owner, port in (_PORTS.read(file) or {}).items() if os.path.exists(owner)}
        taken = set(owners.values())
        free = (first for first in _FIRSTS if first not in taken and all(map(_is_unused, range(first, first + _EACH))))
        if (port := owners.get(str(git_dir)) or next(free, None)) is None:
            raise Refused(f"no ten ports in a row are free between {_FIRSTS.start} and {_FIRSTS.stop}")
        _PORTS.write(file, {**owners, str(git_dir): port})
    return port


def _is_unused(port: int) -> bool:
    try:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", port))
    except PermissionError:
        return True  # An agent's sandbox may forbid sockets.
    except OSError:
        return False
    return True
