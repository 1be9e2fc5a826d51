"""A user keeps the backlog here: tasks are made, edited, imported and brought back, and edits are undone."""
