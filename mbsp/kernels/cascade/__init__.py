"""The stages, and the instance bases that they consult."""
