import json
import random
import tomllib
from dataclasses import replace

import pytest
import tomli_w

from mbsp.optimize.problem import default_genome
from mbsp.optimize.stage_space import StageSpace
from mbsp.training.settings import StageSettings

NEIGHBORS = {"neighbors": "form form[-1] form[1]", "learner": {"k": 2, "feature_metrics": [[1, "mvdm"]]}}
# The word before decides the tag of "w", and this start does not look at it.
BLIND = {"tagger": {"least_count": 1, "transition_weight": 0.0, "passes": [{"descents": ["form form[-2]"]}]}}
SIGHTED = {
    "tagger": {"least_count": 1, "transition_weight": 0.0, "passes": [{"descents": ["form form[-1]"]}]}
}


@pytest.fixture
def corpus(tmp_path):
    chance, phrases = random.Random(0), ["a/D w/N", "to/T w/V", "so/R"]
    lines = (" ".join(chance.choices(phrases, k=4)) for _ in range(120))
    (tmp_path / "corpus.txt").write_text("\n".join(lines) + "\n")
    for name, tables in (("blind", BLIND), ("sighted", SIGHTED)):
        (tmp_path / f"{name}.toml").write_text(tomli_w.dumps(tables))
    return tmp_path / "corpus.txt"


@pytest.mark.parametrize("kind", list(StageSettings.read().by_stage))
@pytest.mark.parametrize("changes", [{}, {"passes": [NEIGHBORS]}])
def test_the_default_genome_is_the_start_and_any_other_is_valid(kind, changes):
    start, chance = StageSettings.read({kind: changes}).by_stage[kind], random.Random(0)
    space = StageSpace(kind, start, labels_sequences=True)

    def read(genome):
        return StageSettings.read(tomllib.loads(space.candidate(genome).settings)).by_stage[kind]

    passes = tuple(replace(step, neighbors=" ".join(step.neighbors.split())) for step in start.passes)
    start = replace(start, passes=passes)
    assert read(default_genome(space)) == start
    mutated = {gene.name: chance.choice(gene.values) for gene in space.genes if "form" not in gene.name}
    assert read(default_genome(space) | mutated) != start


def test_mbsp_train_takes_the_printed_settings_and_gains(run, corpus):
    blind, tuned, model = (corpus.with_name(name) for name in ("blind.toml", "tuned.toml", "model"))
    result = run("optimize", corpus, "--stage", "tagger", "--settings", blind, "--evaluations", 30)
    assert "best 100.00" in result.stdout and "default 100.00" not in result.stdout
    tuned.write_text(result.stdout)
    run("train", corpus, "-o", model, "--settings", tuned)
    assert json.loads(run("evaluate", corpus, "--model", model, "--json").stdout)["tag_accuracy"] == 100


def test_two_settings_of_a_stage_are_compared(run, corpus):
    systems = ["-a", corpus.with_name("blind.toml"), "-b", corpus.with_name("sighted.toml")]
    report = json.loads(run("compare", corpus, "--stage", "tagger", *systems, "--folds", 3, "--json").stdout)
    assert report["systems"][1]["folds"] == [100] * 3 and report["mcnemar"]["p"] < 0.001


def test_a_stage_needs_its_layer(run, corpus):
    assert "needs a corpus with 'chunk'" in run("optimize", corpus, "--stage", "chunker").stderr
