"""These modules merge work away from every checkout, move branches to the result, and save work that is removed."""
