"""Premise, admission and standing conclusions: gather facts, then decide in a pure function."""
