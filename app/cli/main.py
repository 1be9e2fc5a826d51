"""The `aitboard` program starts here."""

import gc
import os
import sys

from ...store.errors import explain
from ...store.text import visible


def main() -> None:
    # Thousands of long-lived tasks and results would otherwise be searched for cycles again and again.
    gc.set_threshold(50_000, 20, 100)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    try:
        _run()
    except Exception as error:
        if os.environ.get("AITBOARD_DEBUG"):
            raise
        sys.exit(f"aitboard: {visible(explain(error))}")


def _run() -> None:
    if sys.argv[1:] or "_AITBOARD_COMPLETE" in os.environ or not (sys.stdin.isatty() and sys.stdout.isatty()):
        from .commands import aitboard

        aitboard(prog_name="aitboard")
    else:  # With nothing to parse, the board's first frame need not wait for the parser to load.
        gc.disable()  # Starting up makes no garbage, and the board turns the collector on again.
        from ..board import open_board

        open_board(".", os.environ.get("AITBOARD_PROFILE") or None)
