"""Premise, admission and standing conclusions: gather facts, then decide in a pure function."""

from ..store import moved_names as moved_names
