"""From annotated sentences to a model, and how well it does."""
