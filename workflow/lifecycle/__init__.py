"""The steps of a task: pick, claim, preflight, approve, land, archive, abort and recover."""
