"""The stylesheets and themes."""

from pathlib import Path


def stylesheet(name: str) -> Path:
    """Return the path of `name`.tcss in this folder, for the `CSS_PATH` of the app or of a screen."""
    return Path(__file__).with_name(f"{name}.tcss")
