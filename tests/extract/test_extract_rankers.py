"""The default ranker, beside scikit-learn and on awkward training sets."""

import json
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import mbsp
from mbsp import extract
from mbsp.data.strings import Strings
from mbsp.extract.bags import Words
from mbsp.extract.running import labels_of
from mbsp.tokenizer import tokenize


def topical(count, n_classes, seed):
    """Words follow Zipf's law and come in bursts, and each class favours some of them."""
    chance, words = random.Random(seed), [f"w{rank}" for rank in range(1, 1500)]
    weights = [
        [(8 if rank > 30 and rank % 23 == label else 1) / rank for rank in range(1, 1500)]
        for label in range(n_classes)
    ]
    for number in range(count):
        label = number % n_classes
        drawn = chance.choices(words, weights[label], k=40)
        yield {"text": " ".join(drawn + drawn[:2] * 4), "label": f"class{label}"}


def guesses(model, texts):
    return [labels_of(model)[number] for number in extract.class_scores(model, texts).argmax(axis=1)]


@pytest.mark.parametrize(("count", "n_classes"), [(60, 2), (100, 10), (600, 6)])
def test_the_default_is_as_accurate_as_tf_idf_with_a_linear_svm(count, n_classes):
    known, asked = list(topical(count, n_classes, 0)), list(topical(400, n_classes, 1))
    texts, answers = [post["text"] for post in asked], np.array([post["label"] for post in asked])
    peer = make_pipeline(TfidfVectorizer(), LinearSVC(random_state=0))
    peer.fit([post["text"] for post in known], [post["label"] for post in known])
    assert np.mean(guesses(extract.train(known), texts) == answers) >= peer.score(texts, answers)


def test_scores_agree_with_a_plain_sum_over_the_words():
    model = extract.train(topical(90, 3, 0))
    stage, texts = model["extractor"], [post["text"] for post in topical(5, 3, 1)]
    for text, scores in zip(texts, extract.class_scores(model, texts), strict=True):
        counts = Counter(text.split())
        rows = stage.words.find(Strings.of(counts).hashes, 0)
        values = (1 + np.log(list(counts.values()))) * stage.importance[rows]
        odds = np.exp(stage.scale * (values / np.linalg.norm(values) @ stage.weights[rows] + stage.biases))
        assert np.exp(scores) == pytest.approx(odds / odds.sum(), abs=1e-6)


def test_words_are_runs_of_letters_and_digits_and_single_marks():
    text = "Mail Ada@NASA.gov (re: x_25), or Łódź's 3.5% --- now!"
    assert Words.of(tokenize(text)).column.tolist() == re.findall(r"[^\W_]+|\S", text.lower())


@pytest.mark.parametrize("texts", [("cats purr", "dogs bark"), ("!", "?"), ("猫", "犬")])
def test_one_document_for_each_class_is_enough(texts):
    model = extract.train({"text": text, "label": text} for text in texts)
    assert guesses(model, texts) == list(texts)
    assert np.exp(extract.class_scores(model, ["", "unseen", "\ud800\0"])).sum(axis=1) == pytest.approx(1)


def test_a_method_for_the_other_task_is_refused():
    with pytest.raises(mbsp.SettingsError, match="svm learns classes"):
        extract.train([{"text": "Ada spoke.", "spans": [[0, 3, "name"]]}], method="svm")


def test_ranking_imports_neither_scikit_learn_nor_scipy(tmp_path):
    extract.train(topical(20, 2, 0)).save(tmp_path / "model")
    command = [sys.executable, "-X", "importtime", "-m", "mbsp", "rank", "--highlight"]
    done = subprocess.run(
        [*command, "--model", tmp_path / "model"], input="w1 w46", capture_output=True, text=True, check=True
    )
    assert json.loads(done.stdout)["text"] == "w1 w46"
    assert "sklearn" not in done.stderr and "scipy" not in done.stderr


def test_a_model_of_classes_is_evaluated_by_accuracy_and_f1(run):
    extract.train([{"text": "purr", "label": "cat"}, {"text": "bark", "label": "dog"}]).save("model")
    rows = [("purr", "cat"), ("bark", "dog"), ("bark", "dog"), ("purr", "dog")]
    Path("test.jsonl").write_text("".join(f"{json.dumps({'text': t, 'label': c})}\n" for t, c in rows))
    scores = json.loads(run("extract", "evaluate", "test.jsonl", "--model", "model", "--json").stdout)
    assert (scores["accuracy"], scores["f1"]) == (75, pytest.approx(73.33, abs=0.02))
    assert scores["labels"]["cat"] == {"f1": 66.67, "precision": 50, "recall": 100, "documents": 1}
    assert "accuracy 75.0" in run("extract", "evaluate", "test.jsonl", "--model", "model").stdout
    unlabelled = run("extract", "evaluate", "--model", "model", text="purr")
    assert unlabelled.exit_code == 1 and 'no document has a "label"' in unlabelled.stderr
