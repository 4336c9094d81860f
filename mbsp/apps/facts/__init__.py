"""Facts from many documents: chosen, listed, counted and drawn as a graph."""
