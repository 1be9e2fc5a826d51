"""What aitboard records about work under way: runs, locks, processes, caches and trusted commands."""
