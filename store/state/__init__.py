"""aitboard records the work under way here: runs, locks, reviews, the queue and trusted commands."""
