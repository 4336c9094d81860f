"""Memory-based learning on integer matrices; nothing here knows of language."""
