"""See why a model decides as it does, and correct it."""
