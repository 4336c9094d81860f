import json
import random
from dataclasses import dataclass, replace

import pytest
import toy_treebank as toy
from click.testing import CliRunner

import mbsp
from mbsp.cli import main
from mbsp.data.corpus import Example, Link
from mbsp.data.strings import Column

TRAIN, TEST = toy.sentences(150), toy.sentences(30, seed=1)


@pytest.fixture(scope="module")
def model():
    return mbsp.train(TRAIN)


@dataclass
class Fixed:
    """A stage that gives these labels, whatever the words."""

    layer: str
    labels: list
    name, requires, optional = "fixed", ("word",), False

    @property
    def provides(self):
        return (self.layer,)

    def __call__(self, batch):
        batch.tokens.labels[self.layer] = Column.of(label for each in self.labels for label in each)


def random_case(seed):
    rng = random.Random(seed)
    tags = ["O", "O", *(f"{prefix}-{kind}" for prefix in ("BI", "BIES")[seed % 2] for kind in ("NP", "VP"))]
    gold = [rng.choices(tags, k=rng.randint(1, 9)) for _ in range(40)]
    found = [[tag if rng.random() < 0.8 else rng.choice(tags) for tag in each] for each in gold]
    corpus = [[("word", tag) for tag in each] for each in gold]
    return gold, found, mbsp.evaluate(corpus, mbsp.Pipeline([Fixed("chunk", found)]), columns="word,chunk")


def conlleval_spans(sentences):
    spans = []
    for number, tags in enumerate(sentences):
        for at, (before, tag) in enumerate(zip(["O", *tags], tags, strict=False)):
            if tag[0] in "IE" and before[0] in "BI" and before[2:] == tag[2:]:
                spans[-1] = (*spans[-1][:3], at)
            elif tag != "O":
                spans.append((tag[2:], number, at, at))
    return set(spans)


@pytest.mark.parametrize("seed", range(10))
def test_span_scores_follow_conllevals_rules(seed):
    gold, found, scores = random_case(seed)
    wanted, guessed = conlleval_spans(gold), conlleval_spans(found)
    assert scores["chunk_precision"] == pytest.approx(100 * len(wanted & guessed) / len(guessed), abs=0.006)
    assert scores["chunk_recall"] == pytest.approx(100 * len(wanted & guessed) / len(wanted), abs=0.006)


@pytest.mark.parametrize("seed", range(6))
def test_span_scores_by_type_agree_with_seqeval(seed):
    metrics = pytest.importorskip("seqeval.metrics", reason="seqeval is an optional peer")
    gold, found, scores = random_case(seed)
    expected = metrics.classification_report(gold, found, output_dict=True)
    assert scores["chunk_f1"] == pytest.approx(100 * expected["micro avg"]["f1-score"], abs=0.006)
    for kind in ("NP", "VP"):
        row = expected[kind]
        wanted = {"precision": row["precision"], "recall": row["recall"], "f1": row["f1-score"]}
        wanted = {key: 100 * value for key, value in wanted.items()} | {"gold": row["support"]}
        assert scores["chunk_types"][kind] == pytest.approx(wanted, abs=0.006)


def test_known_and_unknown_words_are_scored_apart(model):
    words, tags = "the zebra liked a yak".split(), "DT NN VBD DT ODD".split()
    scores = mbsp.evaluate([Example(words, {"tag": tags})], model)
    assert (scores["tag_accuracy"], scores["unknown_words"]) == (80, 40)
    assert (scores["known_tag_accuracy"], scores["unknown_tag_accuracy"]) == (100, 50)
    assert scores["tag_confusions"] == [{"gold": "ODD", "predicted": "NN", "count": 1}]
    assert "chunk_f1" not in scores


def test_relations_count_only_where_the_corpus_has_them(model):
    subject, (verb, noun, _) = TEST[0].links["relation"]
    changed = replace(TEST[0], links={"relation": [subject, Link(verb, noun, "PRD")]})
    scores = mbsp.evaluate([changed, replace(TEST[1], links={})], model)
    assert (scores["relation_f1"], scores["relation_types"]["SBJ"]["f1"]) == (50, 100)
    assert scores["relation_confusions"] == [{"gold": "PRD", "predicted": "OBJ", "count": 1}]


def test_given_tags_reach_the_later_stages():
    model = mbsp.train(
        TRAIN, stages="chunker", settings={"chunker": {"passes": [{"descents": ["tag tag[-1] tag[1]"]}]}}
    )
    scrambled = [replace(each, words=["dog"] * len(each.words)) for each in TEST]
    assert mbsp.evaluate(scrambled, model, given_tags=True)["chunk_f1"] == 100
    assert mbsp.evaluate(scrambled, model)["chunk_f1"] < 50


def test_entity_types_may_go_by_another_name():
    corpus = [[("Ann", "B-PER"), ("left", "O"), ("today", "O")]]
    scores = mbsp.evaluate(corpus, mbsp.Pipeline([Fixed("entity", [["B-PERSON", "O", "B-DATE"]])]))
    assert scores["entity_f1"] == 100
    assert (scores["entity_types_renamed"], scores["entity_types_ignored"]) == ({"PERSON": "PER"}, ["DATE"])


def test_the_command_prints_json_or_tables(model, tmp_path):
    def run(text, *options):
        arguments = ["evaluate", "-", "--model", str(tmp_path / "model"), *options]
        return CliRunner().invoke(main, arguments, input=text, catch_exceptions=False)

    model.without("entities").save(tmp_path / "model")
    text = toy.columns(TEST, "tag", "chunk")
    assert json.loads(run(text, "--json").stdout) == mbsp.evaluate(toy.rows(TEST, "tag", "chunk"), model)
    assert ["all", "100.00", "100.00", "100.00"] in [
        line.split()[:4] for line in run(text).stdout.splitlines()
    ]
    refused = run(toy.columns(TEST, "entity"))
    assert refused.exit_code == 1 and "nothing to score" in refused.stderr
