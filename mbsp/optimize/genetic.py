"""The joint search: a (mu + lambda) genetic algorithm over feature and parameter genes."""

import random
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from deap import algorithms, base, tools

from mbsp.optimize.problem import Gene, Genome, default_genome
from mbsp.optimize.trials import Trial, Trials

PARENTS, CHILDREN, TOURNAMENT = 8, 8, 3
CROSSOVER = 0.3  # the share of children that have two parents; the others are mutants
FEATURE_MUTATIONS = 0.6  # the share of mutations that change a feature's gene
FURTHER_MUTATION = 0.45  # the chance of each mutation after a child's first
MOST_LITTERS = 50  # With no new child in this many, the neighbourhood is used up.

_GLOBAL_RANDOM = threading.Lock()


class Loss(base.Fitness):
    weights = (-1.0,)


class Individual(list[Any]):
    """The genes' values, as DEAP's operators want them."""

    def __init__(self, values: Sequence[Any], loss: tuple[float, ...] = ()) -> None:
        super().__init__(values)
        self.fitness = Loss(loss)


def evolve(trials: Trials, chance: random.Random) -> None:
    genes, default = trials.problem.genes, default_genome(trials.problem)
    seeds = [default, *(default | dict(changes) for changes in trials.problem.seeds())]
    # One round of each seed comes first, so that even the shortest budget has a winner.
    glimpses = sorted(trials.run(seeds, None, n_rounds=1), key=lambda trial: trial.loss)
    population = trials.run([glimpses[0].genome], None)
    population += trials.run([trial.genome for trial in glimpses[1:]], trials.leader)
    while trials.leader and trials.leader.loss:
        population = sorted(population, key=lambda trial: trial.loss)[:PARENTS]
        with _seeded(chance.random()):
            children = list(islice(filter(trials.is_new, _offspring(genes, population)), CHILDREN))
        if not children:
            return
        population += trials.run(children, trials.leader)


def _offspring(genes: Sequence[Gene], population: Sequence[Trial]) -> Iterator[Genome]:
    names = [gene.name for gene in genes]
    individuals = [Individual([trial.genome[name] for name in names], (trial.loss,)) for trial in population]
    toolbox = base.Toolbox()
    toolbox.register("clone", Individual)
    toolbox.register("mate", tools.cxUniform, indpb=0.5)
    toolbox.register("mutate", _mutate, genes=genes)
    for _ in range(MOST_LITTERS):
        parents = tools.selTournament(individuals, PARENTS, TOURNAMENT)
        for child in algorithms.varOr(parents, toolbox, CHILDREN, CROSSOVER, 1 - CROSSOVER):
            yield dict(zip(names, child, strict=True))


def _mutate(individual: Individual, genes: Sequence[Gene]) -> tuple[Individual]:
    """Parameters get their share of mutations however many features there are."""
    while True:
        selects = random.random() < FEATURE_MUTATIONS
        place = random.choice([place for place, gene in enumerate(genes) if gene.selects == selects])
        individual[place] = _changed(genes[place], individual[place])
        if random.random() >= FURTHER_MUTATION:
            return (individual,)


def _changed(gene: Gene, value: Any) -> Any:
    others = [other for other in gene.values if other != value]
    if gene.ordered:
        place = gene.values.index(value)
        others = others[max(place - 2, 0) : place + 2]
    return random.choice(others or [value])


@contextmanager
def _seeded(seed: float) -> Iterator[None]:
    """DEAP draws from the global generator, whose state belongs to the caller."""
    with _GLOBAL_RANDOM:
        state = random.getstate()
        random.seed(seed)
        try:
            yield
        finally:
            random.setstate(state)
