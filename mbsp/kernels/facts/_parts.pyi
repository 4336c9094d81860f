"""The parts of the fact that a verb states: its subjects, its relation, its objects and its extras."""
