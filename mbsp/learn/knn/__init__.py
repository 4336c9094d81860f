"""The parts of the k-NN engine behind `mbsp.learn.memory`."""
