"""The staleness check finds out whether something that a task relies on has changed since it was written."""
