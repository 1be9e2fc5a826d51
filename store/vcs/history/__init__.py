"""These modules read what commits hold and what they changed. They move no ref and touch no checkout."""
