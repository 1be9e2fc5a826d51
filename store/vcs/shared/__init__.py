"""These modules work on what a team shares through its remote: the branches of locks, ids and task data."""
