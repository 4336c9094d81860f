"""The k-NN learner on its own: as an estimator, on tables, and in the place of TiMBL."""
