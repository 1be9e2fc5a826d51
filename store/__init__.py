"""Tasks, plans, settings, locks and git history: the only code that knows the formats."""
