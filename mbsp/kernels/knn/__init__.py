"""The k-NN engine."""
