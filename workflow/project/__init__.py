"""These commands act on the project as a whole: they set it up, check it, and sync it with its remote."""
