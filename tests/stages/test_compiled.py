"""The cascade in one call gives what its parts give one at a time, whatever it has parsed before."""

import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mbsp
from mbsp import formats
from mbsp.data.strings import Column
from mbsp.kernels.cascade import _votes
from mbsp.stages.learned import LearnedStage
from mbsp.tokenizer import tokenize

TESTS = Path(__file__).parents[1]
TEXT = (TESTS.parent / "docs" / "examples" / "inventions.txt").read_text("utf-8")


class Calling:
    """A stage in Python."""

    name, requires, provides, optional = "mine", ("word",), (), False

    def __init__(self, function):
        self.function = function

    def __call__(self, batch):
        self.function(batch)


@pytest.fixture(scope="module")
def model():
    return mbsp.load().enable("senses", "roles")


@pytest.fixture(scope="module")
def expected(model):
    return model(TEXT).format("jsonl")


def with_stage(model, place, function):
    stages = [*model.active[:place], Calling(function), *model.active[place:]]
    return mbsp.Pipeline(stages, enable=model.names, profile=model.profile)


def test_training_and_explaining_see_what_a_parse_does(model, expected):
    batch = tokenize(TEXT)
    for stage in model.active:
        if isinstance(stage, LearnedStage):
            frame = stage.instances(batch)
            stage.apply(batch, frame, stage.guess(batch, frame))
        else:
            stage(batch)
    assert formats.render(batch, "jsonl").data.decode() == expected


def test_a_stage_in_python_can_stand_anywhere(model, expected):
    for place in range(len(model.active) + 1):
        seen = []
        assert with_stage(model, place, seen.append)(TEXT).format("jsonl") == expected
        assert len(seen) == 1


def test_text_goes_straight_to_every_format(model):
    for name, format in formats.FORMATS.items():
        assert format.whole(model.render(TEXT, name).data.decode()) == model(TEXT).format(name)


def test_earlier_texts_change_nothing_and_stay_out_of_the_result(model, expected):
    chance = random.Random(0)
    for _ in range(3):  # more new words than a plan remembers
        model(" ".join("".join(chance.choices("abcdefgh", k=7)) for _ in range(9000)))
        assert model(TEXT).format("jsonl") == expected
    assert model("Cats purr").batch.tokens.labels["word"].names.items == ["Cats", "purr"]


def test_the_portable_loops_give_the_same_bits(model):
    wide = model(TEXT).batch
    _votes.allow_wide_vectors(False)
    try:
        portable = model(TEXT).batch
    finally:
        _votes.allow_wide_vectors(True)
    assert np.array_equal(wide.tokens.scores["tag"], portable.tokens.scores["tag"])
    assert np.array_equal(wide.relations.scores["confidence"], portable.relations.scores["confidence"])


def test_fuzzed_columns_from_a_stage_in_python_crash_no_kernel(model, effort):
    refused, pipeline = 0, model.with_facts()
    for seed in range(60 * effort):
        chance = random.Random(seed)

        def damage(batch, chance=chance):
            table = chance.choice([batch.tokens, batch.chunks, batch.chunks, batch.relations, batch.entities])
            columns = chance.choice([table.ints, table.ints, table.labels])
            if not columns:
                return
            name = chance.choice(sorted(columns))
            old = columns.pop(name)
            values = (old.codes if isinstance(old, Column) else old).copy()
            if len(values) and chance.random() < 0.9:
                values[chance.randrange(len(values))] = chance.choice([-2, -1, 0, 1, 3, 8, 10**6])
                columns[name] = Column(values, old.names) if isinstance(old, Column) else values

        try:
            broken = with_stage(pipeline, chance.randrange(len(pipeline.active) + 1), damage)
            broken.render(TEXT[:200], chance.choice(list(formats.FORMATS)))
        except ValueError:
            refused += 1
    assert 0 < refused < 60 * effort


def test_a_model_of_format_version_1_gives_the_labels_that_it_gave():
    saved = TESTS / "data" / "version-1"
    model = mbsp.load(saved / "cascade.mbsp").without("entities", "triples")
    model = model.enable(*(stage.name for stage in model.stages))
    for line in (saved / "cascade.parsed.jsonl").read_text("utf-8").splitlines():
        old = json.loads(line)
        assert (
            json.loads(model.parse_words([[token["text"] for token in old["tokens"]]]).format("jsonl")) == old
        )


def test_a_parse_imports_no_training_code_and_no_click():
    script = "import sys, mbsp; mbsp.parse('Cats purr.').facts; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    unwanted = ("click", "sklearn", "nltk", "scipy", "training", "counting", "mbsp.corpus")
    assert [module for module in modules.split() if any(part in module for part in unwanted)] == []
