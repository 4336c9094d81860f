"""Classifying tables of texts and numbers, on top of mbsp.learn."""
