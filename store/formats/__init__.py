"""The files that users keep: tasks, plans, conclusions, settings and profiles."""
