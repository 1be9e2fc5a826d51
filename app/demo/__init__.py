"""A small made-up project with scripted agents."""
