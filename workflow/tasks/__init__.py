"""This package works on the backlog itself: it makes, imports, changes and brings back tasks, and keeps conclusions."""
