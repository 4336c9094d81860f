"""A saved extractor or ranker does not give its text away."""

import random

import numpy as np
import pytest

from mbsp import extract, load
from mbsp.data.strings import Strings

RARE = "Wombat plinths zqxjkvbw marzipan xylophone quokka".split()
TASKS = [("spans", method) for method in ("mbl", "u-mlp", "u-hmm", "w-hmm")]
TASKS += [("label", method) for method in ("svm", "u-hmm", "w-hmm")]


def documents(task, count, secret):
    chance = random.Random(0)
    for number in range(count):
        text = secret if number == 1 else f"Ada spoke of {' '.join(chance.choices('abcdef', k=5))} today."
        yield {"text": text, task: [[0, 3, "name"]] if task == "spans" else f"class{number % 2}"}


@pytest.mark.parametrize(("task", "method"), TASKS)
@pytest.mark.parametrize(("count", "repeats"), [(4, 1), (4, 60), (30, 60)])
def test_the_words_of_one_document_cannot_be_read(tmp_path, task, method, count, repeats):
    base = load().without("lexicon", "tagger")
    secret = f"{' '.join(RARE)}.\n" * repeats
    extract.train(documents(task, count, secret), method=method, base=base).save(tmp_path / "model")
    saved = (tmp_path / "model").read_bytes().replace(b"\0", b"").lower()
    assert [word for word in RARE if word.lower().encode() in saved or word[:5].encode() in saved] == []


@pytest.mark.parametrize("method", ["svm", "w-hmm"])
def test_someone_who_guesses_the_words_does_not_learn_their_order(method):
    words, orders = ["quokka", "zqxjkvbw", "wombat", "kelp", "fjord"], []
    for secret in (words, words[::-1]):
        stage = extract.train(documents("label", 12, " ".join(secret)), method=method)["extractor"]
        table = stage.words if method == "svm" else stage.scorer.table.numbers
        orders.append(np.argsort(table.find(Strings.of(words).hashes, 0)).tolist())
    assert orders[0] == orders[1]
