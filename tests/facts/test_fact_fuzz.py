"""The kernels on parses that no model would give."""

import random

import numpy as np
import pytest

import mbsp
from mbsp.data.batch import Table
from mbsp.data.strings import Column
from mbsp.kernels.facts._outline import LINK_TYPES
from mbsp.stages.facts import FactFinder, LinkFinder
from mbsp.stages.triples import TripleFinder

MODEL = mbsp.load()
WORDS = """
    the the firm firm Acme Okoro Paris May 3 , , , . ; " " ( ) ? and and or nor but not no never if that that
    who which whose to to of of by in from without as is was has did will may said says denied failed
    bought buying sold sell managed unable claim there up off Inc. President according
    almost before it nobody
""".split()


def soup(chance):
    return [chance.choices(WORDS, k=chance.choice([1, 2, 5, 12, 30, 80])) for _ in range(150)]


def check(batch):
    facts, extras, bounds = batch.facts.ints, batch.extras.ints, batch.sentence_bounds
    sentences = np.searchsorted(bounds, facts["token"], "right")
    assert len(sentences) > 0
    assert np.all(np.diff(facts["token"]) >= 0)
    spans = [
        (facts[f"{slot}_start"], facts[f"{slot}_end"], sentences) for slot in ("subject", "object", "source")
    ]
    for starts, ends, owners in [*spans, (extras["start"], extras["end"], sentences[extras["fact"]])]:
        inside = (bounds[owners - 1] <= starts) & (starts < ends) & (ends <= bounds[owners])
        assert np.all(inside | ((starts == -1) & (ends == -1)))
    assert np.all((batch.facts.scores["confidence"] > 0) & (batch.facts.scores["confidence"] < 1))


@pytest.mark.parametrize("seed", range(4))
def test_facts_of_random_words_stay_in_their_sentence(seed, effort):
    chance, model = random.Random(seed), MODEL.with_facts()
    for _ in range(effort):
        check(model.parse_words(soup(chance)).batch)


@pytest.mark.parametrize("seed", range(6))
def test_random_links_with_cycles_do_no_harm(seed, effort):
    chance, rng = random.Random(seed), np.random.default_rng(seed)
    for _ in range(effort):
        batch = MODEL.parse_words(soup(chance)).batch
        count = len(batch.chunks.ints["start"])

        def nearby(rows, count=count):
            return np.clip(rows + rng.integers(-5, 6, len(rows)), 0, count - 1).astype(np.int32)

        for name in ("governor", "anchor", "antecedent", "modifies"):
            batch.chunks.ints[name] = np.where(
                rng.random(count) < 0.6, nearby(np.arange(count)), np.int32(-1)
            )
        batch.chunks.labels["link"] = Column.of(chance.choices(LINK_TYPES, k=count))
        batch.chunks.scores["link"] = rng.random(count, np.float32)
        verbs = np.sort(rng.integers(0, count, count)).astype(np.int32)
        types = Column.of(chance.choices(["SBJ", "SBJ", "OBJ", "IOBJ", "PRD", "LGS", "TMP", ""], k=count))
        batch.relations = Table({"verb": verbs, "argument": nearby(verbs)}, {"type": types})
        TripleFinder()(batch)
        LinkFinder.frame(batch)
        FactFinder()(batch)
        check(batch)


def test_a_long_list_gives_a_bounded_number_of_facts():
    names = " , ".join(f"the firm{n}" for n in range(150)).split()
    doc = MODEL.parse_words([[*names, "and", "Acme", "bought", *names, "and", "the", "mine", "."]])
    assert len(doc.facts) <= 12 * 12 + 300
