"""A model with a valid checksum and wrong contents is refused, or else parses; it never crashes."""

import random

import numpy as np
import pytest

import mbsp
from mbsp.io import modelfile
from mbsp.pipeline import MODEL_KIND

TEXT = "The man who sold the car gave Mary a zolpa in Oslo. Dogs bark at night, and cats do not."


def leaves(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict) or (isinstance(value, list) and value and isinstance(value[0], dict)):
            yield from leaves(value)


def forged(value, chance):
    if isinstance(value, np.ndarray) and value.size and chance.random() < 0.9:
        changed = value.copy()
        if chance.random() < 0.3:
            return changed[: chance.randrange(len(changed))] if changed.ndim else changed[None]
        raw = changed.reshape(-1).view(np.uint8)
        raw[[chance.randrange(len(raw)) for _ in range(chance.choice([1, 30]))]] = chance.choice(
            [1, 127, 255]
        )
        return changed
    if isinstance(value, list) and value and chance.random() < 0.7:
        return chance.choice([value[1:], value * 2, value[::-1], value[:1]])
    return chance.choice([None, -1, 0, 2**40, 1e30, float("nan"), "", "guess[99]", "head:tag", [], {}, True])


@pytest.fixture(scope="module")
def small_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forged")
    (folder / "corpus").write_text(mbsp.parse(TEXT).format("jsonl") * 4)
    window = [{"descents": ["form form.labels2[-1]"]}, {"neighbors": "guess form.shape", "learner": {"k": 2}}]
    model = mbsp.train(folder / "corpus", settings={"tagger": {"passes": window}})
    model = mbsp.Pipeline([mbsp.stages.Lexicon.of({"wordnet": {"man": "NN"}}), *model.stages])
    mbsp.adapt(model, corpus=folder / "corpus", lexicon={"zolpa": "NN"}, terms={"the car": "CAR"}).save(
        folder / "model"
    )
    return folder / "model"


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_forged_models_are_refused_or_parse(small_model, tmp_path, effort):
    rounds = 150 * effort
    refused = 0
    for seed in range(rounds):
        chance, state = random.Random(seed), modelfile.load(small_model, MODEL_KIND)
        places = list(leaves(state))
        arrays = [(node, key) for node, key in places if isinstance(node[key], np.ndarray)]
        node, key = chance.choice(arrays if seed % 2 else places)
        node[key] = forged(node[key], chance)
        modelfile.save(tmp_path / "forged", MODEL_KIND, state)
        try:
            assert mbsp.load(tmp_path / "forged")(TEXT).format("jsonl").count("\n") == 2
        except mbsp.MbspError:
            refused += 1
        except Exception as error:
            raise AssertionError(f"seed {seed}, at {key!r}") from error
    assert rounds // 5 < refused < rounds
