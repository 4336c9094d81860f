"""The random choices of the generators."""

import random


class Chance(random.Random):
    def odds(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, *options: str) -> str:
        return self.choice(options)
