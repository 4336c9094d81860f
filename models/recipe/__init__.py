"""How the English model is built; see models/english.md."""
