"""Lanes, cards, panels and modals: they take values, post messages and do no I/O."""
