"""How well a model reproduces an annotated corpus."""
