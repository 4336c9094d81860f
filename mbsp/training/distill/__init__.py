"""Copy a spaCy pipeline into a memory-based model."""
