"""The queue: which task starts next, the runner that sees each one through, and its report."""
