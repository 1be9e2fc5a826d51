"""One local index of files, commits and tasks, and the three questions that it answers."""
