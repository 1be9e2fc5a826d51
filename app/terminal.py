"""Making sure that every frame reaches the terminal whole."""

import sys


def buffer_frames() -> None:
    """Give Textual a buffered stream to draw on.

    With PYTHONUNBUFFERED set, Python drops the rest of a write that a signal cuts short, as the end of a git process
    can. The rows of that frame would stay out of date.
    """
    stream = open(2, "w", buffering=1, encoding=sys.stderr.encoding, errors="backslashreplace", closefd=False)  # noqa: SIM115
    sys.__stderr__ = stream  # pyright: ignore[reportAttributeAccessIssue]
