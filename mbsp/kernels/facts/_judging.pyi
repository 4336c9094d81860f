"""Whether each clause holds, and whose it is, found by walking down from the verbs that govern it."""
