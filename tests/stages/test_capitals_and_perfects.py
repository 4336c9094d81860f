"""Features from capital letters, the lemma of a contraction, and votes too large for a byte."""

import random
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

from mbsp.data.corpus import Corpus, Example
from mbsp.data.strings import Column
from mbsp.learn.labeling.features import Frame
from mbsp.learn.labeling.settings import LabelerSettings, Pass
from mbsp.learn.labeling.training import train_labeler
from mbsp.stages import EntityTagger, Lemmatizer, Tagger
from mbsp.stages.lemmatizer import Perfect


def tagged(*sentences):
    pairs = [[item.split("/") for item in sentence.split()] for sentence in sentences]
    corpus = Corpus.of(Example([w for w, _ in items], {"tag": [t for _, t in items]}) for items in pairs)
    batch = corpus.batch()
    batch.tokens.labels["tag"] = corpus.labels["tag"]
    return batch


@pytest.mark.parametrize(
    ("text", "style"),
    [
        ("Prices rose in Oslo", "plain"),
        ("Prices Rise in Oslo", "title"),
        ("PRICES RISE IN ÅRHUS", "upper"),
        ("prices rose in oslo", "lower"),
        ("Hello !", "plain"),
    ],
)
def test_the_style_is_the_letter_case_of_the_sentence(text, style):
    batch = Corpus.of([Example(["Some", "other", "words"]), Example(text.split())]).batch()
    assert Tagger.frame(batch).own["style"].tolist() == ["plain"] * 3 + [style] * len(text.split())


@pytest.mark.parametrize("seed", range(5))
def test_the_anchors_of_an_entity_are_the_ends_of_its_capitalised_words(seed):
    chance = random.Random(seed)
    items = ["Ana/NNP", "Émile/NNP", "The/DT", "of/IN", "7/CD"]
    sentences = [chance.choices(items, k=chance.randint(1, 7)) for _ in range(30)]
    wanted = []
    for sentence in sentences:
        alone = len(sentence) > 1 and sentence[0].split("/")[1] != sentence[1].split("/")[1]
        keys = [(n,) if not w[0].isupper() or (alone and n == 0) else () for n, w in enumerate(sentence)]
        for _, run in groupby(keys):
            size = len(list(run))
            wanted += [(len(wanted), len(wanted) + size - 1)] * size
    frame = EntityTagger.frame(tagged(*map(" ".join, sentences)))
    assert list(zip(frame.anchors["first"].tolist(), frame.anchors["last"].tolist(), strict=True)) == wanted


def test_each_word_knows_its_place_in_a_run_of_capitalised_words():
    frame = EntityTagger.frame(tagged("In/IN New/NNP South/NNP Wales/NNP today/NN"))
    assert frame.own["place"].tolist() == ["only", "first", "inside", "last", "none"]


@pytest.mark.parametrize(
    ("sentence", "lemma"),
    [
        ("It/PRP 's/VBZ eaten/VBN the/DT hay/NN", "have"),
        ("It/PRP 's/VBZ just/RB been/VBN", "have"),
        ("It/PRP 's/VBZ eaten/VBN", "be"),
        ("It/PRP 's/VBZ called/VBN a/DT yak/NN", "be"),
        ("It/PRP 's/VBZ", "be"),
        ("Jo/NNP 's/POS stolen/VBN hay/NN", "'s"),
    ],
)
def test_a_contraction_is_a_perfect_before_a_participle_with_an_object(sentence, lemma):
    perfect = Perfect("have", ("'s",), ("VBZ",), ("RB",), ("VBN",), ("DT", "NN"), ("been",), ("called",))
    stage = replace(Lemmatizer.of({("'s", "VBZ"): "be", ("'s", "POS"): "'s"}), perfect=perfect)
    batch = tagged(sentence, "the/DT end/NN")
    Lemmatizer.from_state(stage.state())(batch)
    assert batch.tokens.labels["lemma"].tolist()[1] == lemma


def test_large_counts_keep_their_proportions_in_a_stored_trie():
    values = ["a"] * 100_000 + ["b"] * 10_000
    labels = ["X"] * 100_000 + ["Y", "Y", "Y", "Z"] * 2500
    order = np.random.default_rng(0).permutation(len(values))
    frame = Frame.over({"form": Column.of(values).take(order)}, np.arange(len(values) + 1, dtype=np.int32))
    settings = LabelerSettings((Pass(descents=("form",), smoothing=0.5),))
    everything = np.ones(len(values), bool), np.zeros(len(values), np.int32)
    labeler, held_out = train_labeler(settings, frame, Column.of(labels).take(order), *everything)
    assert np.abs(labeler(frame).confidence - held_out.confidence).max() < 0.04
