"""The preset `classic`, and the shipped model that is trained with it."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from toy_treebank import sentences

import mbsp
from mbsp.data.corpus import Example
from mbsp.learn.labeling.vocabulary import RESERVED, UNNAMED
from mbsp.training.settings import StageSettings

STAGES = ("tagger", "chunker", "relations", "entities")
SECRET = ["Quorlax", "poisoned", "the", "vizier", "."]


@pytest.fixture(scope="module")
def trained():
    corpus = sentences(600)
    secret = replace(next(item for item in corpus if len(item.words) == len(SECRET)), words=SECRET)
    return mbsp.train([secret, *corpus, secret], preset="classic")


@pytest.fixture(scope="module")
def shipped():
    return mbsp.load("classic")


@pytest.fixture(params=["trained", "shipped"])
def model(request):
    return request.getfixturevalue(request.param)


def bases(model):
    for name in STAGES:
        labeler = model[name].labeler
        yield from ((labeler, step, vote.memory) for step, vote in labeler.passes())


def is_word(feature):
    is_whole = set(feature.spelling) <= {"lower"} and not feature.labels
    return is_whole and feature.column in ("word", "form", "lemma", "first")


def test_every_pass_is_exact_ib1_with_information_gain_and_mvdm(model):
    for _, step, memory in bases(model):
        settings = memory.settings
        assert not step.descents and (settings.prune, settings.max_visits) == (1, 0)
        assert (settings.algorithm, settings.metric, settings.weighting) == (
            "ib1",
            "mvdm",
            "information_gain",
        )


def test_the_preset_learns(trained):
    scores = mbsp.evaluate(sentences(100, seed=1), trained)
    assert min(scores[key] for key in ("tag_accuracy", "chunk_f1", "relation_f1", "entity_f1")) > 95


@pytest.mark.parametrize("size", [1, 5, 80])
def test_the_preset_takes_a_small_corpus(size):
    assert mbsp.evaluate(sentences(size), mbsp.train(sentences(size), preset="classic"))["tag_accuracy"] > 85


def test_the_users_settings_lie_over_the_preset():
    settings = StageSettings.read({"chunker": {"least_count": 7}}).with_preset("classic").by_stage["chunker"]
    assert settings.least_count == 7 and settings.passes[0].neighbors
    with pytest.raises(mbsp.SettingsError, match="Choose from classic"):
        mbsp.train(sentences(5), preset="modern")


def test_the_command_takes_the_preset(run, tmp_path):
    (tmp_path / "tagged.txt").write_text("The/DT dog/NN barks/VBZ\nA/DT cat/NN purrs/VBZ\n")
    assert run("train", "tagged.txt", "--preset", "classic", "-o", "my.mbsp").exit_code == 0
    assert all(step.neighbors for step in mbsp.load("my.mbsp")["tagger"].labeler.settings.passes)


def test_fast_keeps_every_instance_base(model):
    assert len(list(bases(model.fast()))) == len(list(bases(model)))


def test_the_shipped_model_parses_the_tutorials_sentence(run):
    text = "The woman will give Mary a book."
    brackets = run("parse", "--model", "classic", "--format", "brackets", text=text).stdout
    assert brackets == "[NP The woman] [VP will give] [NP Mary] [NP a book] .\n"
    assert "woman" in run("facts", "--model", "classic", "-", text=text).stdout
    assert "woman" in run("search", "{NP} VP", "--model", "classic", "-", text=text).stdout


def test_each_decision_is_explained_by_its_nearest_instances(shipped):
    decisions = [d for d in mbsp.explain("Mary will book a flight.", shipped) if d.stage in STAGES]
    assert {decision.stage for decision in decisions} == set(STAGES)
    for decision in decisions:
        assert decision.neighbors and all("k-NN" in neighbor.found_by for neighbor in decision.neighbors)


def test_a_rare_word_is_masked(trained):
    for labeler, step, _ in bases(trained):
        for feature in filter(is_word, step.features):
            assert not {"quorlax", "poisoned", "vizier"} & set(labeler.vocabularies[feature.source].names)


def test_rows_are_distinct_and_hold_no_run_of_words(model):
    for labeler, step, memory in bases(model):
        rows = np.column_stack([memory.rows.cells, memory.rows.classes]).astype(np.int32)
        assert len(np.unique(rows.view(f"V{4 * rows.shape[1]}"))) == len(rows)
        anchors = [feature.anchor for feature in step.features if is_word(feature)]
        assert len(anchors) == len(set(anchors)) and labeler.settings.least_count >= 100


def chained_sentences(labeler, step, memory):
    """The sentences that follow from the rows: from a first word, only one row fits at each step."""
    features, classes = step.features, memory.rows.classes.astype(np.int32) + len(RESERVED)
    columns = {(f.source, f.offset): column for f, column in zip(features, memory.vectors().T, strict=True)}
    columns["label", 0] = classes
    shared = [(source, offset) for source, offset in columns if (source, offset + 1) in columns]
    keys = list(zip(*(columns[place].tolist() for place in shared), strict=True))
    wanted = list(zip(*(columns[source, offset + 1].tolist() for source, offset in shared), strict=True))
    rows_with = defaultdict(list)
    for row, key in enumerate(keys):
        rows_with[key].append(row)
    (word,) = filter(is_word, features)
    names, outside = labeler.vocabularies[word.source].names, RESERVED.index("<outside>")
    is_last = next(column for (_, offset), column in columns.items() if offset == 1) == outside
    for row in np.flatnonzero(columns["label", -1] == outside).tolist():
        chain = [row]
        while not is_last[row] and len(following := rows_with[wanted[row]]) == 1 and len(chain) < 100:
            chain.append(row := following[0])
        if is_last[row]:
            yield [names[value] for value in columns[word.source, word.offset][chain]]


def test_overlapping_rows_give_no_sentence_away(shipped):
    overlapping = [base for base in bases(shipped) if {"label[-1]"} < {f.text for f in base[1].features}]
    with_words = [base for base in overlapping if any(map(is_word, base[1].features))]
    assert len(with_words) == 3
    for base in with_words:
        for words in chained_sentences(*base):
            assert sum(word.isalpha() for word in words) < 5 or {RESERVED[0], UNNAMED} & set(words), words


def test_that_attack_works_where_rows_are_few():
    words = "one two three four five six".split()
    window = {"passes": [{"neighbors": "label[-1] form form.labels1 form.labels1[1]"}]}
    corpus = [Example(words, {"tag": list("ABCDEF")})] * 120
    labeler = mbsp.train(corpus, settings={"tagger": window})["tagger"].labeler
    ((step, vote),) = labeler.passes()
    assert list(chained_sentences(labeler, step, vote.memory)) == [words]
