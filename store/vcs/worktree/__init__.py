"""These modules find, read, fill and remove checkouts."""
