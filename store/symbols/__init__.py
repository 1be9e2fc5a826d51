"""The symbol index says what a file defines, and parses each version of a file only once."""
