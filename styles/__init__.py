"""The stylesheet and the themes."""
