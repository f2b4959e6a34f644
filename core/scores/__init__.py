"""Score tables: all that the rest of Wundt sees of a backbone."""
