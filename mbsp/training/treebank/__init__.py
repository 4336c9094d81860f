"""What only a treebank teaches: a tokenizer, morphology, and the profile of its language."""
