import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest
from nltk import Tree
from nltk.chunk import ChunkParserI, tree2conlltags
from nltk.tag import TaggerI
from toy_stages import TOY

import mbsp
from mbsp.nltk import ChunkParser, Tagger
from mbsp.pandas import COLUMNS
from mbsp.tags import LABELS

TEXT = "Mary ate the pizza with a fork. Al/Bo ate"


def test_the_nltk_tagger():
    tagger = Tagger(TOY)
    assert isinstance(tagger, TaggerI)
    assert tagger.pipeline.names == ("tagger",)
    assert tagger.tag_sents([["the", "New York"], [], ("ate",)]) == [
        [("the", "DT"), ("New York", "NN")], [], [("ate", "VBD")],
    ]  # fmt: skip
    assert tagger.accuracy([[("the", "DT"), ("pie", "JJ")]]) == 0.5
    assert tagger.tag([]) == []
    with pytest.raises(TypeError, match="not a string"):
        tagger.tag("the pie")


def test_the_nltk_chunk_parser_keeps_given_tags():
    parser = ChunkParser(TOY)
    tree = Tree("S", [Tree("NP", [("this", "DT"), ("ate", "NN")]), ("!", ".")])
    assert isinstance(parser, ChunkParserI)
    assert list(parser.parse_sents([[], tree.leaves()])) == [Tree("S", []), tree]
    assert parser.accuracy([tree]).f_measure() == 1
    assert parser.parse(["ate"]) == Tree("S", [Tree("VP", [("ate", "VBD")])])
    with pytest.raises(mbsp.InputError, match="every word"):
        parser.parse(["a", ("pie", "NN")])


def test_the_english_model_chunks_tagged_words():
    tagged = [("The", "DT"), ("dog", "NN"), ("chased", "VBD"), ("a", "DT"), ("cat", "NN"), (".", ".")]
    assert [chunk for *_, chunk in tree2conlltags(ChunkParser().parse(tagged))] == (
        ["B-NP", "I-NP", "B-VP", "B-NP", "I-NP", "O"]
    )


def test_a_tree_agrees_with_the_chunk_tags():
    for sentence in TOY(TEXT).sentences:
        assert tree2conlltags(sentence.to_tree()) == [(t.text, t.tag, t.chunk) for t in sentence]


def test_tables():
    docs = list(TOY.parse_many(["", TEXT]))
    tokens = mbsp.to_pandas(docs)
    assert tokens.iloc[-1].tolist() == [1, 1, "ate", 38, 41, "VBD", "ate", "B-VP", "O", 0.5]
    assert docs[1].to_pandas("relations").argument.tolist() == ["Mary", "the pizza", "with a fork", "Al/Bo"]
    assert docs[1].to_pandas("triples").object.isna().tolist() == [False, True]
    for table in COLUMNS:
        assert len(full := mbsp.to_pandas(docs, table)) == len(getattr(docs[1], table))
        assert mbsp.to_pandas([], table).dtypes.equals(full.dtypes)


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(mbsp.MbspError, match=r'pip install "\.\[pandas\]"'):
        TOY("a").to_pandas()


def test_shortcuts():
    text = "The pie. Al/Bo ate with it"
    assert mbsp.tokenize(text) == "The pie .\nAl/Bo ate with it"
    assert mbsp.lemmatize(text, model=TOY) == "the pie .\nal/bo ate with it"
    assert mbsp.tag(text, model=TOY) == "The/DT pie/NN ./.\nAl&slash;Bo/NN ate/VBD with/IN it/NN"
    assert mbsp.chunk("with it.", tokenized=True, model=TOY) == "with/IN/B-PP/B-PNP it./NN/B-NP/I-PNP"
    assert mbsp.chunk(" ", model=TOY) == ""
    with pytest.raises(mbsp.SettingsError, match="each word a chunk"):
        mbsp.chunk(text, model=TOY.without("chunker"))


def test_every_label_of_the_english_model_is_described():
    english = mbsp.load()
    for stage, kind in [("tagger", "tag"), ("chunker", "chunk"), ("entities", "entity")]:
        labels = {label if kind == "tag" else label[2:] for label in english[stage].labels}
        assert labels - {""} <= set(LABELS[kind])
    assert mbsp.taginfo("b-np").description == "noun phrase"
    assert mbsp.taginfo("PRP") != mbsp.taginfo("PRP", "relation")
    with pytest.raises(mbsp.SettingsError, match="no description"):
        mbsp.taginfo("NP", "tag")


def test_pipelines_and_docs_survive_multiprocessing():
    english = mbsp.load()
    expected = english(TEXT)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(english, TEXT).result().format("jsonl") == expected.format("jsonl")
        assert pool.submit(repr, expected.triples).result() == repr(expected.triples)
