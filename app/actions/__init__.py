"""What each key does: a workflow run as a job, or a screen opened."""
