"""Each reader here turns another tool's backlog into incoming tasks, which an import then writes as task files."""
