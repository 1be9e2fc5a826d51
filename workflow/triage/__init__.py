"""Triage decides what becomes of stale tasks, and can ask an agent for its opinion."""
