"""The joint search: a (mu + lambda) genetic algorithm over feature and parameter genes."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from mbsp.optimize.problem import Gene, Genome, default_genome
from mbsp.optimize.trials import Trial, Trials

PARENTS, CHILDREN, TOURNAMENT = 8, 8, 3
CROSSOVER = 0.3  # the share of children that have two parents; the others are mutants
FEATURE_MUTATIONS = 0.6  # the share of mutations that change a feature's gene
FURTHER_MUTATION = 0.45  # the chance of each mutation after a child's first
MOST_LITTERS = 50  # With no new child in this many, the neighbourhood is used up.


def evolve(trials: Trials, chance: random.Random) -> None:
    genes, default = trials.problem.genes, default_genome(trials.problem)
    seeds = [default, *(default | dict(changes) for changes in trials.problem.seeds())]
    # One round of each seed comes first, so that even the shortest budget has a winner.
    glimpses = sorted(trials.run(seeds, None, n_rounds=1), key=lambda trial: trial.loss)
    population = trials.run([glimpses[0].genome], None)
    population += trials.run([trial.genome for trial in glimpses[1:]], trials.leader)
    while trials.leader and trials.leader.loss:
        population = sorted(population, key=lambda trial: trial.loss)[:PARENTS]
        offspring = _offspring(genes, population, random.Random(chance.random()))
        children = list(islice(filter(trials.is_new, offspring), CHILDREN))
        if not children:
            return
        population += trials.run(children, trials.leader)


def _offspring(genes: Sequence[Gene], population: Sequence[Trial], chance: random.Random) -> Iterator[Genome]:
    """A checkpoint resumes by replaying these draws, so a change in their order wastes saved losses."""
    for _ in range(MOST_LITTERS):
        parents = [_tournament(population, chance) for _ in range(PARENTS)]
        for _ in range(CHILDREN):
            if chance.random() < CROSSOVER:
                mother, father = chance.sample(parents, 2)
                yield _crossed(genes, mother, father, chance)
            else:
                yield _mutated(genes, chance.choice(parents), chance)


def _tournament(population: Sequence[Trial], chance: random.Random) -> Genome:
    return min((chance.choice(population) for _ in range(TOURNAMENT)), key=lambda trial: trial.loss).genome


def _crossed(genes: Sequence[Gene], mother: Genome, father: Genome, chance: random.Random) -> Genome:
    return {gene.name: (father if chance.random() < 0.5 else mother)[gene.name] for gene in genes}


def _mutated(genes: Sequence[Gene], parent: Genome, chance: random.Random) -> Genome:
    """Parameters get their share of mutations however many features there are."""
    child = dict(parent)
    while True:
        selects = chance.random() < FEATURE_MUTATIONS
        gene = chance.choice([gene for gene in genes if gene.selects == selects])
        child[gene.name] = _changed(gene, child[gene.name], chance)
        if chance.random() >= FURTHER_MUTATION:
            return child


def _changed(gene: Gene, value: Any, chance: random.Random) -> Any:
    others = [other for other in gene.values if other != value]
    if gene.ordered:
        place = gene.values.index(value)
        others = others[max(place - 2, 0) : place + 2]
    return chance.choice(others or [value])
