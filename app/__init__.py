"""The Textual app, its screens and the command line: wiring, no rules."""

from ..store import moved_names as moved_names
