import json
import multiprocessing
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor

import pandas as pd
import pytest
from nltk import Tree
from nltk.chunk import ChunkParserI, tree2conlltags
from nltk.tag import BigramTagger, TaggerI, UnigramTagger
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


def test_the_nltk_tagger_is_a_backoff():
    unigrams = UnigramTagger([[("pie", "FOOD"), ("ate", "VBD")]], backoff=Tagger(TOY))
    assert unigrams.size() == 1
    tagger = BigramTagger([[("a", "LETTER")]], backoff=unigrams)
    assert tagger.tag(["the", "pie", "ate"]) == [("the", "DT"), ("pie", "FOOD"), ("ate", "VBD")]
    assert tagger.tag(["a", "with", "a"]) == [("a", "LETTER"), ("with", "IN"), ("a", "DT")]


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
    assert tokens.iloc[-1, :11].tolist() == [1, 1, "ate", 38, 41, "VBD", "ate", "B-VP", "O", 0.5, "VERB"]
    assert docs[1].to_pandas("relations").argument.tolist() == ["Mary", "the pizza", "with a fork", "Al/Bo"]
    assert docs[1].to_pandas("triples").object.isna().tolist() == [False, True]
    for table in COLUMNS:
        assert len(full := mbsp.to_pandas(docs, table)) == len(getattr(docs[1], table))
        assert mbsp.to_pandas([], table).dtypes.equals(full.dtypes)


NEWS = [
    "Google bought YouTube in 2006. The deal, which was large, was not opposed by Mary.",
    "",
    "On Monday the old firm sold 😀 two boats to Acme Corp. in Ghent.",
]


def described(view, detail):
    """What a table's column says of a token or chunk, from the views."""
    if view is None:
        return None
    phrase = getattr(view, "phrase", view)
    if detail in ("", "start", "end"):
        return getattr(phrase, detail or "text")
    head = getattr(getattr(phrase, "chunks", [phrase])[-1], "head", view)
    return head.lemma if detail == "lemma" else head.entity_span and head.entity_span.type


def cell(row, name):
    link, _, detail = name.partition("_")
    if name in ("chunk_start", "entity_start"):
        span = getattr(getattr(row, "tokens", [row])[-1], f"{link}_span")
        return span and span.start
    value = getattr(row, link)
    return described(value, detail) if detail or hasattr(value, "text") else value


@pytest.mark.parametrize("table", [table for table in COLUMNS if table != "facts"])
def test_tables_say_what_the_views_say(table):
    together = list(mbsp.parse_many(NEWS))
    docs = [together[2], together[0], mbsp.parse(NEWS[0]), *together]
    frame = mbsp.to_pandas(docs, table)
    rows = [
        (number, place, row)
        for number, doc in enumerate(docs)
        for place, sentence in enumerate(doc.sentences)
        for row in ([sentence] if table == "sentences" else getattr(sentence, table))
    ]
    assert list(zip(frame.doc, frame.sentence, strict=True)) == [row[:2] for row in rows]
    for name in set(COLUMNS[table]) - {"confidence" if table == "triples" else ""}:
        found = [None if pd.isna(value) else value for value in frame[name]]
        assert found == [cell(row, name) for *_, row in rows], name


def test_a_series_keeps_its_index_and_tables_join():
    texts = pd.Series([None, "Mary ate the pizza.", float("nan"), "Al gave Mary"], index=list("wxyz"))
    triples, entities = (
        mbsp.to_pandas(texts.fillna(""), name, model=TOY) for name in ("triples", "entities")
    )
    assert triples.index.tolist() == ["x", "z"]
    assert triples.confidence.tolist() == [0.75, 0.75]
    joined = triples.merge(entities, left_on=["doc", "object_start"], right_on=["doc", "start"])
    assert joined[["subject", "text", "type"]].to_numpy().tolist() == [["Al", "Mary", "PERSON"]]
    assert mbsp.to_pandas(texts, "triples", model=TOY).equals(triples)
    assert mbsp.to_pandas(texts.map(TOY, na_action="ignore"), "triples").equals(triples)
    with pytest.raises(TypeError, match="one column"):
        mbsp.to_pandas(texts.to_frame())
    with pytest.raises(TypeError, match="found a int"):
        mbsp.to_pandas([1])


def test_a_slice_is_a_list_with_text():
    doc = list(TOY.parse_many(["a pie", "Mary  ate the pizza. Al ate"]))[1]
    assert doc[:2] == doc.tokens[:2]
    assert (doc[:2].text, str(doc[1:4][1:]), doc[2:4].start, doc[2:4].end) == (
        "Mary  ate",
        "the pizza",
        10,
        19,
    )
    assert (doc.sentences[1][-1:].text, doc[3:1].text, doc[3:1].start) == ("ate", "", None)
    assert doc[::-2] == doc.tokens[::-2]
    assert pickle.loads(pickle.dumps(doc[2:4])).text == "the pizza"


def test_a_token_knows_what_it_is_in():
    doc = list(TOY.parse_many(["Mary", "Al ate the pizza. Mary ate"]))[1]
    assert [token.chunk_span and token.chunk_span.text for token in doc] == (
        ["Al", "ate", "the pizza", "the pizza", None, "Mary", "ate"]
    )
    assert [token.entity_span for token in doc] == [None] * 5 + [doc.entities[0], None]
    assert [token.sentence.index for token in doc] == [0] * 5 + [1] * 2
    assert [token.pos for token in doc[:3]] == ["NOUN", "VERB", "DET"]
    bare = TOY.without("tagger", "entities")("Mary")[0]
    assert (bare.pos, bare.chunk_span, bare.entity_span) == (None, None, None)


def test_a_doc_as_a_dict():
    doc = list(TOY.parse_many(["a pie", TEXT]))[1]
    whole = json.loads(json.dumps(doc.to_dict()))
    assert whole["text"] == TEXT
    assert [sentence.pop("text") for sentence in whole["sentences"]] == [s.text for s in doc.sentences]
    for sentence, line in zip(whole["sentences"], doc.format("jsonl").splitlines(), strict=True):
        assert sentence.items() > json.loads(line).items()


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
