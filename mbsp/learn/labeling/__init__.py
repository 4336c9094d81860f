"""Windows over columns feed memory-based classifiers: what every learned stage is made of."""
