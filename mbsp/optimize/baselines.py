"""The searches that change only the parameters, or only the features."""

import math
import random
from itertools import islice

from mbsp.optimize.problem import Genome, default_genome
from mbsp.optimize.trials import Trial, Trials

BATCH = 8
MOST_GRID_POINTS = 100_000


def grid(trials: Trials, chance: random.Random) -> None:
    """Try each combination of parameters, in random order so that a short budget samples the whole grid."""
    genes, default = [gene for gene in trials.problem.genes if gene.grid], default_genome(trials.problem)
    size = math.prod(len(gene.grid) for gene in genes)

    def point(number: int) -> Genome:
        genome = dict(default)
        for gene in genes:
            number, place = divmod(number, len(gene.grid))
            genome[gene.name] = gene.grid[place]
        return genome

    if size <= MOST_GRID_POINTS:
        numbers = chance.sample(range(size), size)
    else:
        numbers = [chance.randrange(size) for _ in range(MOST_GRID_POINTS)]
    trials.run([default], None)
    points = filter(trials.is_new, map(point, numbers))
    while batch := list(islice(points, BATCH)):
        trials.run(batch, trials.leader)


def forward(trials: Trials, chance: random.Random) -> None:
    """Start from no features, and add the most helpful one for as long as any helps."""
    unused = [gene for gene in trials.problem.genes if gene.off is not None]
    genome = default_genome(trials.problem) | {gene.name: gene.off for gene in unused}
    trials.run([default_genome(trials.problem)], None)  # Stopping early must not lose to all features.
    chosen: Trial | None = None
    while unused:
        best = chosen
        for start in range(0, len(unused), BATCH):
            batch = (genome | {gene.name: gene.default} for gene in unused[start : start + BATCH])
            for trial in trials.run(batch, best):
                if best is None or trial.loss < best.loss:
                    best = trial
        if best is None or best is chosen:
            return
        chosen, genome = best, best.genome
        unused = [gene for gene in unused if genome[gene.name] == gene.off]
